//! What a run, a merge or a redrawing gives back.

use crate::rows::Rows;

/// What came of an experiment. Its files are in the folder of results.
#[derive(Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The main tables, as text for a terminal. A shard has none.
    pub tables: String,
    /// The rows of `scores.csv`, from a run or a merge of a speech experiment.
    pub scores: Option<Box<dyn Rows>>,
    /// What was amiss, but left the results whole. Sorted, and each once.
    pub warnings: Vec<String>,
    /// What failed in this call without stopping it. With any of these, the results are incomplete.
    pub problems: Vec<String>,
}
