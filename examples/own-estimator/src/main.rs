//! Runs Table 1's protocol with a speech variance estimator of its own, beside the paper's two.
//!
//! ```sh
//! cargo run --release --bin own-estimator    # fills results/own-estimator
//! ```
//!
//! The estimator smooths the noisy power over time, and takes the noise variance off it:
//!
//! ```text
//! P(t) = β·P(t−1) + (1 − β)·|Y(t)|²
//! ξ(t) = max{P(t)/σ² − 1, ξmin}
//! ```

use garchkit::estimators::parts::{
    Estimates, Gain, SpeechVariance, SpeechVariancePart, gain, presence,
};
use garchkit::estimators::{About, Composition, Frame, Setting};
use garchkit::experiments::{Harness, Result, Source};

/// β for a hop of 16 ms.
const RETENTION: f32 = 0.6;

static SMOOTHED_POWER: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "smoothed",
        label: "Smoothed power",
        citation: "garchkit's example",
    },
    // With `true`, `setup.knowledge.parameters` would hold the fitted λmin, μ and δ.
    is_fitted: false,
    // A sweep of a setting that is not listed here runs the estimator only once.
    settings: |_| &[Setting::XiMin],
    coefficients: &[],
    recipe: None,
    // It serves where the protocol withholds the presence oracle.
    presence: &presence::logistic::PART,
    build: &|setup| {
        Ok(Box::new(SmoothedPower {
            retention: setup.grid.retention(RETENTION),
            xi_min: setup.knowledge.settings.xi_min(),
            power: vec![0.0; setup.grid.bins],
        }))
    },
};

#[derive(Clone)]
struct SmoothedPower {
    retention: f32,
    xi_min: f32,
    /// P, for each bin.
    power: Vec<f32>,
}

impl SpeechVariance for SmoothedPower {
    fn estimate(&mut self, frame: &Frame, _: &dyn Gain, estimates: &mut Estimates) {
        for (bin, power) in self.power.iter_mut().enumerate() {
            *power = self.retention * *power + (1.0 - self.retention) * frame.power[bin];
            let xi = (*power / estimates.noise[bin] - 1.0).max(self.xi_min);
            estimates.xi[bin] = xi;
            estimates.predicted_xi[bin] = xi;
        }
    }

    /// An estimator that feeds on its own output would read `estimates.gains` here.
    fn remember(&mut self, _: &Frame, _: &Estimates) {}

    fn reset(&mut self) {
        self.power.fill(0.0);
    }
}

fn main() -> Result<()> {
    let table1 = Source::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../experiments/table1.toml"
    ))?;
    let harness = Harness {
        algorithms: vec![Composition::new(&SMOOTHED_POWER, &gain::lsa::PART)],
        ..Harness::default()
    };
    let outcome = harness.run(&table1, "results/own-estimator")?;
    print!("{}", outcome.tables);
    for message in outcome.warnings.iter().chain(&outcome.problems) {
        eprintln!("warning: {message}");
    }
    Ok(())
}
