//! The time for one 512-sample frame: of each algorithm with the paper's oracles, apart from the
//! FFT, and of the whole blind enhancer, with it.

use std::time::Instant;

use criterion::Criterion;
use garchkit_audio::{Noise, mix, read};
use garchkit_estimators::{
    Algorithm, Composition, Enhancer, Knowledge, Options, ParameterSource, estimate, oracle,
    parts::{noise, presence},
};
use garchkit_garch_model::spectral::{Parameters, Region};
use garchkit_stft::{Framing, Window};

const RATE_HZ: u32 = 16_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut criterion = Criterion::default().configure_from_args();
    let clean = read("../../data/timit/dr1-fvmh0/si1466.sph")?.into_mono();
    let noisy = mix(
        &clean,
        &Noise::White.generate(clean.len(), RATE_HZ, 1)?,
        5.0,
    )?
    .noisy;

    let framing = Framing::new(Window::Hamming, 512, 256)?;
    let [clean_spectra, spectra] = [&clean, &noisy].map(|signal| framing.analyze(signal));
    let presence = oracle::presence(clean_spectra.view(), 50.0);
    let noise_variance = oracle::noise_variance((&spectra - &clean_spectra).view());
    let parameters = Parameters {
        lambda_min: noise_variance[20].into(),
        mu: vec![0.9],
        delta: vec![0.05],
    };
    let regions = [Region {
        frames: 0..spectra.nrows(),
        bins: 0..spectra.ncols(),
        parameters,
    }];
    let knowledge = Knowledge {
        presence: Some(presence.view()),
        noise_variance: Some(noise_variance.view().insert_axis(ndarray::Axis(0))),
        parameters: ParameterSource::Fitted(&regions),
        ..Knowledge::default()
    };
    for algorithm in Composition::all() {
        let name = format!("oracles/{algorithm}");
        let algorithm = algorithm
            .with_noise(&noise::oracle::PART)
            .with_presence(&presence::oracle::PART);
        criterion.bench_function(&name, |bencher| {
            bencher.iter_custom(|frames| {
                let (sentences, start) = (frames.div_ceil(spectra.nrows() as u64), Instant::now());
                for _ in 0..sentences {
                    std::hint::black_box(
                        estimate(algorithm, spectra.view(), &framing, RATE_HZ, &knowledge).ok(),
                    );
                }
                start
                    .elapsed()
                    .mul_f64(frames as f64 / (sentences as f64 * spectra.nrows() as f64))
            });
        });
    }

    for algorithm in Algorithm::all() {
        let mut enhancer = Enhancer::new(
            RATE_HZ,
            1,
            &Options {
                algorithm,
                ..Options::default()
            },
        )?;
        let mut hops = noisy.as_chunks::<256>().0.iter().copied().cycle();
        criterion.bench_function(&format!("enhancer/{algorithm}"), |bencher| {
            bencher.iter(|| hops.next().map(|mut hop| enhancer.process(&mut hop)));
        });
    }
    criterion.final_summary();
    Ok(())
}
