//! The time of a fit.

use criterion::Criterion;
use garchkit_garch_model::series::{self, Innovations, Specification};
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

fn series(criterion: &mut Criterion) {
    let parameters = series::Parameters {
        mu: 0.05,
        omega: 0.02,
        alpha: vec![0.08],
        beta: vec![0.9],
        nu: None,
    };
    let model =
        series::Model::new(parameters, Innovations::Gaussian).expect("the parameters are valid");
    for length in [2_000, 100_000, 1_000_000] {
        let returns = model.simulate(length, &mut ChaCha8Rng::seed_from_u64(0));
        criterion.bench_function(&format!("fit/series/{length}"), |bencher| {
            bencher.iter(|| series::fit(&returns, &Specification::default()));
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    utterance(&mut criterion);
    series(&mut criterion);
    criterion.final_summary();
}
