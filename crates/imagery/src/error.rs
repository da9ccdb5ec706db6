//! What can be wrong with an input.

use std::path::{Path, PathBuf};

/// The largest image that is decoded.
pub const MAX_PIXELS: u64 = 250_000_000;
/// Enough for that many pixels of four floats.
pub(crate) const MAX_DECODED_BYTES: u64 = 16 * MAX_PIXELS;

/// A problem, with the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// Why an input cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("not a readable PNG, JPEG or TIFF image: {0}")]
    Image(#[from] image::ImageError),
    #[error("not a readable TIFF image: {0}")]
    Tiff(String),
    #[error("{0} files are not read: {1}")]
    OtherFormat(String, &'static str),
    #[error("{width} x {height} pixels is over the limit of {} megapixels", MAX_PIXELS / 1_000_000)]
    TooLarge { width: u32, height: u32 },
    #[error("the mask is {} x {} pixels, but the image is {} x {}", mask.1, mask.0, image.1, image.0)]
    MaskSize {
        mask: (usize, usize),
        image: (usize, usize),
    },
    #[error("the mask is all black, which leaves nothing to search")]
    EmptyMask,
    #[error("line {line}: {reason}")]
    Label { line: usize, reason: String },
    #[error(
        "cannot tell whether the labels are polygons or boxes with key points: \
         give each as `class cx cy w h`"
    )]
    AmbiguousLabels,
    #[error("not a readable XTF file: {0}")]
    Xtf(String),
    #[error("the folder holds no PNG, JPEG, TIFF or XTF file")]
    NoInputs,
    #[error("expected a folder that holds images/ and labels/, with a NAME.txt for each image")]
    NoLabels,
}

impl Problem {
    /// Names the file that has this problem.
    pub fn at(self, path: &Path) -> Error {
        Error {
            path: path.to_owned(),
            problem: self,
        }
    }

    pub(crate) fn check_size((width, height): (u32, u32)) -> Result<(), Self> {
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Self::TooLarge { width, height });
        }
        Ok(())
    }
}

impl From<tiff::TiffError> for Problem {
    fn from(error: tiff::TiffError) -> Self {
        Self::Tiff(error.to_string())
    }
}
