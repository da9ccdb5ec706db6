//! Tests of the `experiments` command, as users run it.

mod analyses;
mod anomaly;
mod corpora;
#[cfg(unix)]
mod external;
mod model_order;
mod refusals;
mod released;
mod replacing;
mod reports;
#[cfg(feature = "pesq")]
mod reproduction;
mod scale;
mod support;
mod sweeps;
