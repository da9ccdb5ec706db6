//! The algorithms on a spectrogram, with the paper's oracles.

use garchkit_estimators::{
    Algorithm, Composition, Error, Knowledge, ParameterSource, estimate, oracle,
    parts::{noise, presence},
    trace,
};
use garchkit_garch_model::spectral::{Parameters, Region};
use garchkit_stft::{Framing, Window};
use ndarray::{Axis, s};

use crate::{
    direct::{self, Cell, enhance_bin},
    scene::{Scene, scene, widen},
    signals::{RATE_HZ, SECOND, white},
};

#[test]
fn every_algorithm_matches_its_direct_form() {
    let Scene {
        framing,
        noisy,
        presence,
        noise_variance,
        ..
    } = scene();
    let (frames, floor) = (noisy.nrows(), f64::from(noise_variance[20]));
    let region = |frames, bins, lambda_min, mu: &[f64], delta: &[f64]| Region {
        frames,
        bins,
        parameters: Parameters {
            lambda_min,
            mu: mu.to_vec(),
            delta: delta.to_vec(),
        },
    };
    let regions = [
        region(0..frames, 0..100, 0.3 * floor, &[0.9], &[0.05]),
        region(0..30, 100..257, 2.0 * floor, &[0.5, 0.2], &[0.1, 0.15]),
        region(30..frames, 100..257, 0.05 * floor, &[0.8], &[]),
    ];
    for algorithm in direct::algorithms() {
        let algorithm = algorithm
            .with_noise(&noise::oracle::PART)
            .with_presence(&presence::oracle::PART);
        let knowledge = Knowledge {
            presence: Some(presence.view()),
            noise_variance: Some(noise_variance.view().insert_axis(Axis(0))),
            parameters: match algorithm.speech_variance.is_fitted {
                true => ParameterSource::Fitted(&regions),
                false => ParameterSource::Stated,
            },
            ..Knowledge::default()
        };
        let ours = estimate(algorithm, noisy.view(), &framing, RATE_HZ, &knowledge).unwrap();
        for bin in [0, 7, 15, 16, 99, 100, 180, 256] {
            let cells = (0..frames).map(|frame| Cell {
                noisy: widen(noisy[[frame, bin]]),
                present: presence[[frame, bin]],
                parameters: &regions
                    .iter()
                    .find(|it| it.frames.contains(&frame) && it.bins.contains(&bin))
                    .unwrap()
                    .parameters,
            });
            let variance = f64::from(noise_variance[bin]);
            for (frame, direct) in enhance_bin(algorithm, variance, cells)
                .into_iter()
                .enumerate()
            {
                // A kernel is good to 1e-4, and the recursion carries that over about ten frames.
                let (error, allowed) = (
                    (widen(ours[[frame, bin]]) - direct).norm(),
                    1e-3 * direct.norm() + 1e-5 * variance.sqrt(),
                );
                assert!(
                    error < allowed,
                    "{algorithm}, frame {frame}, bin {bin}: {} is not {direct}",
                    ours[[frame, bin]]
                );
            }
        }
    }
}

#[test]
fn the_special_case_of_garch_is_decision_directed_with_a_varying_weight() {
    let Scene {
        framing,
        noisy,
        noise_variance,
        ..
    } = scene();
    let knowledge = Knowledge {
        noise_variance: Some(noise_variance.view().insert_axis(Axis(0))),
        parameters: ParameterSource::Stated,
        ..Knowledge::default()
    };
    let ours = trace(
        Composition::GARCH_LSA
            .with_noise(&noise::oracle::PART)
            .with_presence(&presence::everywhere::PART),
        noisy.view(),
        &framing,
        RATE_HZ,
        &knowledge,
    )
    .unwrap();
    let weights = ours.decision_weight();
    for (bin, &variance) in noise_variance.iter().enumerate() {
        let mut xi = 0_f64;
        for frame in 0..noisy.nrows() {
            let previous = xi.max(10_f64.powf(-1.5));
            let alpha = 1.0 - (previous / (1.0 + previous)).powi(2);
            xi = alpha * previous
                + (1.0 - alpha) * (f64::from(noisy[[frame, bin]].norm_sqr() / variance) - 1.0);
            // Only f32 rounding lies between the two.
            assert!(
                (f64::from(ours.speech_variance[[frame, bin]] / variance) / xi - 1.0).abs() < 1e-4
            );
            assert!((f64::from(weights[[frame, bin]]) - alpha).abs() < 1e-4);
        }
    }
}

#[test]
fn the_tracker_finds_the_noise_and_follows_a_rise() {
    let framing = Framing::new(Window::SqrtHann, 512, 256).unwrap();
    let mut noise = white(12 * SECOND, 2);
    noise[6 * SECOND..]
        .iter_mut()
        .for_each(|sample| *sample *= 4.0);
    let noise = framing.analyze(&noise);
    let knowledge = Knowledge {
        parameters: ParameterSource::Stated,
        ..Knowledge::default()
    };
    let tracked = trace(
        Composition::DD_LSA,
        noise.view(),
        &framing,
        RATE_HZ,
        &knowledge,
    )
    .unwrap()
    .noise_variance;
    for frames in [0..90, 250..370, 620..740] {
        let truth = oracle::noise_variance(noise.slice(s![frames.clone(), ..]))
            .mean()
            .unwrap();
        let error_db =
            10.0 * (tracked.slice(s![frames.clone(), ..]).mean().unwrap() / truth).log10();
        assert!(error_db.abs() < 1.5, "{error_db} dB in frames {frames:?}");
    }
}

#[test]
fn an_oracle_of_the_wrong_shape_is_refused() {
    let Scene {
        framing,
        noisy,
        presence,
        ..
    } = scene();
    let knowledge = Knowledge {
        presence: Some(presence.slice(s![1.., ..])),
        ..Knowledge::default()
    };
    let outcome = estimate(
        Composition::GARCH_LSA,
        noisy.view(),
        &framing,
        RATE_HZ,
        &knowledge,
    );
    assert!(matches!(
        outcome,
        Err(Error::Shape {
            what: "presence mask",
            ..
        })
    ));
}

#[test]
fn names_parse_back_and_a_wrong_one_gets_the_choices() {
    let chosen = Composition::DD_LSA
        .with_presence(&presence::everywhere::PART)
        .with_noise(&noise::gerkmann_hendriks::PART);
    assert_eq!(
        chosen.to_string(),
        "dd-gaussian-lsa+gerkmann-hendriks+everywhere"
    );
    assert_eq!(
        "dd-gaussian-lsa+everywhere+gerkmann-hendriks".parse(),
        Ok(Algorithm::from(chosen))
    );
    for wrong in ["+oracle", "+everywhere+logistic", "+"] {
        assert!(
            format!("dd-gaussian-lsa{wrong}")
                .parse::<Algorithm>()
                .is_err()
        );
    }
    for algorithm in Algorithm::all() {
        assert_eq!(algorithm.to_string().parse(), Ok(algorithm));
    }
    let message = "garch-gamma-lsa"
        .parse::<Algorithm>()
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("only for the gaussian prior") && message.contains("gamma-mmse"),
        "{message}"
    );
}
