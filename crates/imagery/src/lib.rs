//! Reads the inputs of garchkit's detector: images, masks, YOLO labels and XTF side-scan files.
//!
//! ```
//! use garchkit_anomaly::Raster;
//! use garchkit_imagery::{Picture, parse_labels};
//!
//! let picture = Picture::from(image::DynamicImage::new_luma8(200, 100));
//! let targets = parse_labels("0 0.5 0.5 0.25 0.5\n", picture.size(), &[])?;
//! assert_eq!((targets[0].left, targets[0].bottom), (75.0, 75.0));
//! # Ok::<(), garchkit_imagery::Problem>(())
//! ```

mod error;
mod folder;
mod format;
mod labelled;
mod labels;
mod mask;
mod picture;
pub mod render;
mod source;
pub mod xtf;

pub use error::{Error, MAX_PIXELS, Problem};
pub use folder::{Contents, Drawing};
pub use format::has_input_extension;
pub use labelled::LabelledFolder;
pub use labels::parse_labels;
pub use mask::{Mask, Masked};
pub use picture::Picture;
pub use source::Source;
