//! Which reader a file needs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use crate::Problem;

const PICTURE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "tif", "tiff"];
const OTHER_PICTURE_EXTENSIONS: [&str; 16] = [
    "avif", "bmp", "dcm", "ecw", "exr", "gif", "heic", "heif", "j2k", "jp2", "jxl", "pbm", "pgm",
    "pnm", "ppm", "webp",
];
const OTHER_SONAR_EXTENSIONS: [&str; 22] = [
    "81s", "872", "all", "aris", "ddf", "gcf", "hsx", "jsf", "kmall", "mst", "rsd", "s7k", "sdf",
    "sds", "segy", "sgy", "sl2", "sl3", "slg", "son", "svlog", "xse",
];
/// The overviews and masks that GDAL keeps beside an image are TIFFs, but no images of their own.
const SIDECAR_EXTENSIONS: [&str; 2] = ["ovr", "msk"];
/// The XTF mark, and the only system type that the format defines.
const XTF_START: [u8; 2] = [0x7B, 1];

pub(crate) enum Format {
    Picture,
    Xtf,
    /// An image or a sonar recording for which there is no reader.
    Other(Problem),
}

impl Format {
    /// Goes by the file's first bytes, and else by its name. `None` for any other kind of file.
    pub fn of(path: &Path) -> Option<Self> {
        if has_extension(path, &SIDECAR_EXTENSIONS) {
            return None;
        }
        Self::by_content(path).or_else(|| Self::by_name(path))
    }

    fn by_content(path: &Path) -> Option<Self> {
        let mut start = [0; 8];
        // Opening a named pipe would wait for a writer.
        let mut file = path.is_file().then(|| File::open(path))?.ok()?;
        file.read_exact(&mut start).ok()?;
        match image::guess_format(&start) {
            Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Tiff) => Some(Self::Picture),
            _ => start.starts_with(&XTF_START).then_some(Self::Xtf),
        }
    }

    fn by_name(path: &Path) -> Option<Self> {
        let advice = if has_extension(path, &PICTURE_EXTENSIONS) {
            return Some(Self::Picture);
        } else if has_extension(path, &["xtf"]) {
            return Some(Self::Xtf);
        } else if has_extension(path, &OTHER_PICTURE_EXTENSIONS) {
            "convert the image to PNG or TIFF"
        } else if has_extension(path, &OTHER_SONAR_EXTENSIONS) {
            "export the recording as XTF"
        } else {
            return None;
        };
        let name = path.extension()?.to_string_lossy().to_uppercase();
        Some(Self::Other(Problem::OtherFormat(name, advice)))
    }
}

/// Whether the name ends as that of a PNG, JPEG, TIFF or XTF file does.
pub fn has_input_extension(path: &Path) -> bool {
    matches!(Format::by_name(path), Some(Format::Picture | Format::Xtf))
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
