//! The `analysis` kind of experiment: looks at speech and at the estimators, beyond mean scores.
//!
//! Each analysis has a table in the TOML file, and runs if that table is there.

mod common;
mod decision_weight;
mod example;
mod phone_classes;
mod priors;
mod spectral;

use std::path::PathBuf;

use anyhow::Result;
use garchkit_estimators::{Algorithm, Composition};
use serde::{Deserialize, Serialize};

use self::common::{Analysis, Common};
use crate::experiment::Experiment;
use crate::inputs::Inputs;
use crate::protocol::Protocol;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;
use crate::statistics::Bootstrap;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    corpus: Option<PathBuf>,
    utterance: Option<String>,
    algorithm: Algorithm,
    baseline: Algorithm,
    bootstrap_resamples: usize,
    bootstrap_seed: u64,
    protocol: Protocol,
    example: Option<example::Settings>,
    phone_classes: Option<phone_classes::Settings>,
    spectral: Option<spectral::Settings>,
    priors: Option<priors::Settings>,
    decision_weight: Option<decision_weight::Settings>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            corpus: None,
            utterance: None,
            algorithm: Composition::GARCH_LSA.into(),
            baseline: Composition::DD_LSA.into(),
            bootstrap_resamples: 2000,
            bootstrap_seed: 0,
            protocol: Protocol::default(),
            example: None,
            phone_classes: None,
            spectral: None,
            priors: None,
            decision_weight: None,
        }
    }
}

impl Config {
    fn analyses(&self) -> impl Iterator<Item = &dyn Analysis> {
        fn erased(settings: &Option<impl Analysis>) -> Option<&dyn Analysis> {
            settings.as_ref().map(|settings| settings as _)
        }
        let all = [
            erased(&self.example),
            erased(&self.phone_classes),
            erased(&self.spectral),
            erased(&self.priors),
            erased(&self.decision_weight),
        ];
        all.into_iter().flatten()
    }

    fn common(&self) -> Common {
        Common {
            algorithm: self.algorithm,
            baseline: self.baseline,
            bootstrap: Bootstrap {
                resamples: self.bootstrap_resamples,
                seed: self.bootstrap_seed,
            },
            protocol: self.protocol.clone(),
        }
    }
}

impl Experiment for Config {
    type Plan = Inputs;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = Some(folder);
    }

    fn plan(&self, source: &Source) -> Result<Inputs> {
        if self.analyses().next().is_none() {
            let tables = "[example], [phone_classes], [spectral], [priors] or [decision_weight]";
            return Err(source.invalid("kind", format!("add a table: {tables}")));
        }
        let key = if matches!(self.baseline, Algorithm::Named(_)) {
            "baseline"
        } else {
            "algorithm"
        };
        self.common()
            .contenders()
            .map_err(|cause| source.invalid(key, cause))?;
        source.check_range(
            "bootstrap_resamples",
            self.bootstrap_resamples,
            Bootstrap::RESAMPLE_LIMITS,
        )?;
        self.protocol.validate(source)?;
        let inputs = Inputs::find(
            self.corpus.as_deref(),
            self.utterance.as_deref(),
            &self.protocol,
            source,
        )?;
        self.analyses()
            .try_for_each(|analysis| analysis.validate(&self.common(), &inputs, source))?;
        Ok(inputs)
    }

    fn compute(&self, inputs: Inputs, run: &Run) -> Result<()> {
        self.analyses()
            .try_for_each(|analysis| analysis.compute(&self.common(), &inputs, run))
    }

    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()> {
        self.analyses()
            .try_for_each(|analysis| analysis.report(&self.common(), saved, report))
    }
}
