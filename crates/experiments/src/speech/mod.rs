//! The `speech` kind of experiment: enhancement algorithms scored over a grid of conditions.

mod config;
mod corpus;
mod design;
mod evaluate;
pub mod examples;
mod external;
mod grid;
mod journal;
pub mod method;
#[cfg(feature = "parquet")]
mod parquet;
mod plan;
mod published;
mod reach;
mod record;
mod rows;
mod shards;
mod view;

use std::path::PathBuf;

use anyhow::Result;

pub use self::config::Config;
pub use self::journal::Shard;
use self::plan::Plan;
pub use self::shards::{merge, run_shard};
use crate::experiment::Experiment;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

impl Experiment for Config {
    type Plan = Plan;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = Some(folder);
    }

    fn plan(&self, source: &Source) -> Result<Plan> {
        Plan::new(self, source)
    }

    fn compute(&self, plan: Plan, run: &Run) -> Result<()> {
        let records = shards::compute(self, &plan, Shard::WHOLE, run)?;
        run.remove_once_published(Shard::WHOLE.folder(run.out()));
        shards::save(self, &records, Shard::WHOLE.count, run)
    }

    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()> {
        view::draw(self, saved, report)
    }

    fn adopt_presentation(&mut self, edited: Self, source: &Source) -> Result<()> {
        self.report = edited.report;
        self.validate_presentation(source)
    }
}
