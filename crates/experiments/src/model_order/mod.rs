//! The `model-order` kind of experiment: the paper's model against its own proposed extensions.

mod candidate;
mod config;
mod measure;
mod view;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use self::config::Config;
use self::measure::{Findings, Training};
use crate::experiment::Experiment;
use crate::inputs::{Inputs, Row};
use crate::protocol::{Fixable, Protocol, check_list};
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;
use crate::statistics::Bootstrap;

/// Holds a `Row<Vec<Findings>>` for each utterance, with findings in the order of the models.
const FINDINGS_FILE: &str = "findings.json";

pub struct Plan {
    inputs: Inputs,
    model_count: usize,
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "Models: {}. Utterances: {}.",
            self.model_count,
            self.inputs.utterances.len()
        )
    }
}

impl Experiment for Config {
    type Plan = Plan;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = Some(folder);
    }

    fn plan(&self, source: &Source) -> Result<Plan> {
        self.protocol.validate(source)?;
        let Protocol {
            lambda_min_db,
            mu,
            delta,
            degrees_of_freedom,
            ..
        } = self.protocol;
        if [lambda_min_db, mu, delta, degrees_of_freedom] != [Fixable::FITTED; 4] {
            let cause = "a comparison of models fits every parameter; leave `lambda_min_db`, `mu`, `delta` and \
                         `degrees_of_freedom` out";
            return Err(source.invalid("protocol", cause));
        }
        source.check_range("training_utterances", self.training_utterances, 1..=1000)?;
        source.check_range(
            "bootstrap_resamples",
            self.bootstrap_resamples,
            Bootstrap::RESAMPLE_LIMITS,
        )?;
        let bin_count = self.protocol.framing()?.bins();
        for (index, model) in self.models.iter().enumerate() {
            (model.validate(&self.protocol, bin_count))
                .map_err(|cause| source.invalid(&format!("models.{index}"), cause))?;
        }
        check_list(&self.fit_settings()).map_err(|cause| source.invalid("models", cause))?;
        let inputs = Inputs::find(self.corpus.as_deref(), None, &self.protocol, source)?;
        ensure!(
            inputs.utterances.len() > 1,
            source.invalid("corpus", "holding an utterance out takes at least two")
        );
        Ok(Plan {
            inputs,
            model_count: self.models.len(),
        })
    }

    fn compute(&self, Plan { inputs, .. }: Plan, run: &Run) -> Result<()> {
        let training = Training::new(self, &inputs, run);
        let rows = inputs.with_each(run, |utterance, samples| {
            measure::utterance(self, &inputs.noise, &training, utterance, samples, run)
        })?;
        run.save_json(FINDINGS_FILE, &rows)?;
        Ok(std::fs::write(
            run.path("scores.csv")?,
            view::scores(self, &rows).to_csv(),
        )?)
    }

    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()> {
        let rows: Vec<Row<Vec<Findings>>> = saved.load_json(FINDINGS_FILE)?;
        view::draw(self, &rows, report)
    }
}
