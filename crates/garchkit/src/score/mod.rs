//! Scoring processed recordings against their clean originals: two files, or two folder trees.

mod folders;
mod pair;

pub use folders::{Folders, Mean};
pub use pair::Outcome;
