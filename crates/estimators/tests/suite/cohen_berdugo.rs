//! Cohen and Berdugo's presence against its direct form.

use std::f64::consts::PI;

use garchkit_estimators::{
    Composition, Knowledge, ParameterSource, fast_framing, parts::presence::cohen_berdugo, trace,
};
use garchkit_stft::Window;

use crate::{
    scene::{is_close, widen},
    signals::{noisy, speech},
};

fn likelihood(zeta: f64) -> f64 {
    match 10.0 * zeta.log10() {
        ..=-10.0 => 0.0,
        -5.0.. => 1.0,
        db => (db + 10.0) / 5.0,
    }
}

/// The mean around `bin` under a Hann window that is zero `reach` bins away. Edges repeat.
fn hann_mean(values: &[f64], bin: usize, reach: f64) -> f64 {
    let (mut sum, mut weights) = (0.0, 0.0);
    for offset in -reach as isize..=reach as isize {
        let weight = (0.5 * PI * offset as f64 / reach).cos().powi(2);
        sum += weight * values[bin.saturating_add_signed(offset).min(values.len() - 1)];
        weights += weight;
    }
    sum / weights
}

#[test]
fn the_presence_matches_its_direct_form_at_any_rate_and_hop() {
    let composition = Composition::DD_LSA.with_presence(&cohen_berdugo::PART);
    let knowledge = Knowledge {
        parameters: ParameterSource::Stated,
        ..Knowledge::default()
    };
    for (rate_hz, hops_per_frame) in [(16_000, 4), (22_050, 2)] {
        let framing = fast_framing(rate_hz, Window::Hamming, hops_per_frame).unwrap();
        let spectrogram = framing.analyze(&noisy(&speech()));
        let ours = trace(
            composition,
            spectrogram.view(),
            &framing,
            rate_hz,
            &knowledge,
        )
        .unwrap();
        let xis = (&ours.speech_variance / &ours.noise_variance).mapv(f64::from);
        let bin_hz = f64::from(rate_hz) / framing.frame_len() as f64;
        let beta = 0.7_f64.powf(framing.hop() as f64 / f64::from(rate_hz) / 0.008);

        let (mut zeta, mut last_frame_zeta, mut peak) = (vec![0.0; framing.bins()], 0.0, 1.0);
        for (frame, xi) in xis.rows().into_iter().enumerate() {
            for (zeta, xi) in zeta.iter_mut().zip(xi) {
                *zeta = beta * *zeta + (1.0 - beta) * xi;
            }
            let band = &zeta[2..=(8_000.0 / bin_hz).round() as usize];
            let frame_zeta = band.iter().sum::<f64>() / band.len() as f64;
            let in_frame = if frame_zeta <= 0.1 {
                0.0
            } else if frame_zeta > last_frame_zeta {
                peak = frame_zeta.clamp(1.0, 10.0);
                1.0
            } else {
                likelihood(frame_zeta / peak)
            };
            last_frame_zeta = frame_zeta;
            for (bin, xi) in xi.iter().enumerate() {
                let [local, global] =
                    [62.5, 500.0].map(|hz| likelihood(hann_mean(&zeta, bin, hz / bin_hz)));
                let absence = (1.0 - local * global * in_frame).min(0.95);
                let gamma = widen(spectrogram[[frame, bin]]).norm_sqr()
                    / f64::from(ours.noise_variance[[frame, bin]]);
                let direct = 1.0
                    / (1.0
                        + absence / (1.0 - absence)
                            * (1.0 + xi)
                            * (-gamma * xi / (1.0 + xi)).exp());
                // q is good to a few times 1e-7. Where it is small, p magnifies that by up to 1 + ξ.
                let ours = ours.presence[[frame, bin]];
                assert!(
                    is_close(ours, direct, 0.0, 1e-5 + 1e-6 * xi),
                    "{rate_hz} Hz, frame {frame}, bin {bin}: {ours} is not {direct}"
                );
            }
        }
    }
}
