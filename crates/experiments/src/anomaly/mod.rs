//! The `anomaly` kind of experiment: every detector on simulated clutter or on labelled images.

mod config;
mod evaluation;
mod figures;
mod folder;
mod report;
mod saved;
mod simulation;

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;

pub use config::Config;

use self::saved::{RESULTS_VERSION, Results};
use crate::experiment::Experiment;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

const RESULTS_FILE: &str = "detection.json";

pub enum Plan {
    Simulation(simulation::Plan),
    Folder(folder::Plan),
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simulation(plan) => plan.fmt(formatter),
            Self::Folder(plan) => plan.fmt(formatter),
        }
    }
}

impl Experiment for Config {
    type Plan = Plan;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = Some(folder);
    }

    fn plan(&self, source: &Source) -> Result<Plan> {
        self.validate(source)?;
        match (&self.corpus, &self.simulation) {
            (None, Some(simulation)) => {
                simulation::Plan::new(simulation, source).map(Plan::Simulation)
            }
            (Some(corpus), None) => {
                folder::Plan::new(self, &source.resolve(corpus), source).map(Plan::Folder)
            }
            (Some(_), Some(_)) => Err(source.invalid("simulation", "a simulation takes no corpus")),
            (None, None) => Err(source.invalid(
                "corpus",
                "name a folder that holds images/ and labels/, here or with --corpus",
            )),
        }
    }

    fn compute(&self, plan: Plan, run: &Run) -> Result<()> {
        let results = match plan {
            Plan::Simulation(plan) => plan.compute(self, run)?,
            Plan::Folder(plan) => plan.compute(self, run)?,
        };
        run.save_json(RESULTS_FILE, &results)
    }

    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()> {
        let results: Results = saved.load_json(RESULTS_FILE)?;
        anyhow::ensure!(
            results.version == RESULTS_VERSION,
            "{RESULTS_FILE} has version {}, and this program reads version {RESULTS_VERSION}",
            results.version
        );
        report::draw(&results, report)
    }
}
