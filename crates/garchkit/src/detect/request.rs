//! What to search, and how.

use std::path::PathBuf;

use garchkit_anomaly::Options;

/// The choices of `garchkit detect`, with its defaults.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Images, XTF files, or folders of them.
    pub images: Vec<PathBuf>,
    /// The detector.
    pub options: Options,
    /// A folder to learn from, which holds `images/` and YOLO `labels/`.
    pub examples: Option<PathBuf>,
    /// The classes of those labels that are neither target nor clutter.
    pub ignored_classes: Vec<u32>,
    /// An image that is black where not to search, or a folder with one for each input.
    pub mask: Option<PathBuf>,
    /// Which port and starboard pair of an XTF file, from 0.
    pub channel_pair: usize,
    /// The folder for each image with its detections drawn in.
    pub overlay: Option<PathBuf>,
    /// The folder for each image's scores.
    pub score_map: Option<PathBuf>,
    /// Whether an output may replace a file. It never replaces an input.
    pub may_replace: bool,
}
