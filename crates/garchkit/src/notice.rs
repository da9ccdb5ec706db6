//! What a user is told while work goes on.

/// A message, by how much it matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// What was done.
    Note(String),
    /// Something that may make a result other than the user expects.
    Warning(String),
    /// A part of the work that could not be done.
    Failure(String),
}
