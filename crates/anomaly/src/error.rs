//! Why detection cannot go on.

/// An error of the detector.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Error {
    #[error("{name} must be {expected}, not {value}")]
    Setting {
        name: &'static str,
        expected: &'static str,
        value: String,
    },
    #[error("unknown {what} `{value}`; the choices are {choices}")]
    Choice {
        what: &'static str,
        value: String,
        choices: String,
    },
    #[error(
        "the examples hold no target to learn from (ignored boxes and masked or blank areas do not count)"
    )]
    NoTargets,
    #[error("linear algebra failed: {0}")]
    LinearAlgebra(String),
    #[error(transparent)]
    Read(#[from] std::io::Error),
}

impl Error {
    /// Refuses `value` unless it `is_valid`.
    pub(crate) fn require(
        is_valid: bool,
        name: &'static str,
        expected: &'static str,
        value: impl ToString,
    ) -> Result<(), Self> {
        is_valid.then_some(()).ok_or_else(|| Self::Setting {
            name,
            expected,
            value: value.to_string(),
        })
    }
}
