//! The time of a fit.

use criterion::Criterion;
use garchkit_garch_model::spectral::{self, FitSettings, Likelihood, Parameters, Prior};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Three seconds of 512-sample frames at 16 kHz, with the fit on the cap, as it is for speech.
fn utterance(criterion: &mut Criterion) {
    let parameters = Parameters {
        lambda_min: 1.0,
        mu: vec![0.95],
        delta: vec![0.05],
    };
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let spectrum = spectral::simulate(&parameters, Prior::Laplacian, (188, 257), &mut rng)
        .expect("the parameters are valid");
    let presence = spectrum.mapv(|x| x.norm_sqr() > 1.0);
    for likelihood in [
        Likelihood::Gaussian,
        Likelihood::Gamma,
        Likelihood::Laplacian,
        Likelihood::StudentT,
    ] {
        let settings = FitSettings {
            likelihood,
            ..FitSettings::default()
        };
        criterion.bench_function(&format!("fit/utterance/{likelihood:?}"), |bencher| {
            bencher.iter(|| spectral::fit(spectrum.view(), presence.view(), &settings));
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    utterance(&mut criterion);
    criterion.final_summary();
}
