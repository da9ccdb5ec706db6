//! Finds targets in sonar images and defects on surfaces.
//!
//! Clutter is a GARCH random field, a target lies in a subspace, and a matched subspace detector
//! tells them apart, after Noiboar and Cohen (2007). Images are indexed `[row, column]`;
//! detections and boxes are in `x`, `y` from the top left corner.
//!
//! ```
//! use garchkit_anomaly::{Options, detect};
//! use ndarray::{Array2, s};
//!
//! let mut seabed = Array2::from_shape_fn((256, 256), |(row, column)| {
//!     ((row * row * 7 + column * column * 13 + row * column) % 101) as f32
//! });
//! seabed.slice_mut(s![90..110, 150..170]).fill(255.0);
//!
//! let found = detect(seabed.view(), &[], None, &Options::default())?;
//! assert!((found[0].x - 160.0).hypot(found[0].y - 100.0) < 15.0);
//! # Ok::<(), garchkit_anomaly::Error>(())
//! ```

mod calibration;
mod clutter;
mod correlate;
mod detection;
mod detector;
mod error;
mod learn;
mod linalg;
mod options;
mod peaks;
mod plane;
mod projector;
mod quadratic;
mod ranker;
mod raster;
mod recipe;
mod roc;
mod screen;
pub mod simulate;
mod subspace;
mod sweep;
mod tile;
mod wavelet;

pub use detection::Detection;
pub use detector::{Detector, Summary, detect};
pub use error::Error;
pub use options::{Intensity, Interference, Method, Options};
pub use raster::{Example, Raster, Target};
pub use roc::{Outcome, Roc};
pub use screen::matched_subspace_statistic;
