//! `garchkit._native`. The Python package around it shapes the arrays and holds the documentation.

mod arguments;
mod detect;
mod enhance;
mod fit;
mod pool;
mod sample;
mod score;
mod spectrum;

use arguments::{choice, natural, refusal};
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        detect::Detector,
        enhance::{Enhancer, algorithms, enhance},
        fit::Fit,
        score::score,
        spectrum::{Framing, trace},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CHANNELS: usize = garchkit_estimators::MAX_CHANNELS;
    #[pymodule_export]
    const MAX_MODEL_FILE_LEN: usize = garchkit_estimators::Model::MAX_FILE_LEN;
    #[pymodule_export]
    const DEFAULT_MAX_ATTENUATION_DB: f32 = garchkit_estimators::DEFAULT_MAX_ATTENUATION_DB;
    #[pymodule_export]
    const DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL: f64 =
        garchkit_anomaly::Options::DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL;
    #[pymodule_export]
    const DEFAULT_TEST_LAGS: usize = garchkit_garch_model::series::Diagnostics::DEFAULT_LAGS;
}
