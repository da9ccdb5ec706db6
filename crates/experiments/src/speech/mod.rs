//! The `speech` kind of experiment: enhancement algorithms scored over a grid of conditions.

mod config;
mod corpus;
mod design;
mod evaluate;
pub mod examples;
mod external;
mod grid;
mod journal;
mod level;
pub mod method;
mod parameters;
mod plan;
mod published;
mod reach;
mod record;
mod rows;
mod shards;
mod speakers;
mod view;

use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use self::config::Config;
pub use self::journal::Shard;
use self::method::Method;
use self::plan::Plan;
pub use self::shards::{merge, run_shard};
use crate::experiment::Experiment;
use crate::own::OwnAlgorithm;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

impl Experiment for Config {
    type Plan = Plan;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = Some(folder);
    }

    fn set_own_algorithms(&mut self, algorithms: &[OwnAlgorithm]) -> Result<()> {
        for own in algorithms {
            let is_new = self.methods().iter().all(|method| method.id() != own.id);
            // Saved results still open once a later release has taken the id.
            let hides_another = own.composition.is_some() && own.id.parse::<Method>().is_ok();
            ensure!(
                is_new && !hides_another,
                "another algorithm has the id `{}`; give your part one of its own",
                own.id
            );
            self.own.push(
                own.composition
                    .map_or_else(|| Method::Recorded(own.clone()), Method::Composed),
            );
        }
        Ok(())
    }

    fn plan(&self, source: &Source) -> Result<Plan> {
        Plan::new(self, source)
    }

    fn compute(&self, plan: Plan, run: &Run) -> Result<()> {
        let records = shards::compute(self, &plan, Shard::WHOLE, run)?;
        run.remove_once_published(Shard::WHOLE.folder(run.out()));
        shards::save(self, records, Shard::WHOLE.count, run)
    }

    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()> {
        view::draw(self, saved, report)
    }

    fn adopt_presentation(&mut self, edited: Self, source: &Source) -> Result<()> {
        self.report = edited.report;
        self.validate_presentation(source)
    }
}
