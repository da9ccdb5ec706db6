//! Tests of the `experiments` command and its library, as users run them.

mod analyses;
mod anomaly;
mod corpora;
#[cfg(unix)]
mod external;
mod fits;
mod library;
mod model_order;
mod noises;
mod parts;
mod refusals;
mod released;
mod replacing;
mod reports;
#[cfg(feature = "pesq")]
mod reproduction;
mod scale;
mod support;
mod sweeps;
