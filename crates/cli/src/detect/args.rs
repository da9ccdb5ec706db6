//! The command line of `garchkit detect`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use garchkit::anomaly::{Intensity, Interference, Method, Options};
use garchkit::detect::Request;

const EXAMPLES: &str = "\
Examples:
  garchkit detect tile.png
  garchkit detect survey.xtf --target-size 30 --overlay pictures --out contacts.csv
  garchkit detect tiles/ --examples labelled/ --false-alarms 0.5 --out detections.json
  garchkit detect tiles/ --examples labelled/ --all-peaks --out peaks.csv";

/// Find targets in sonar images and defects on surfaces
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PNG, JPEG or TIFF images, XTF side-scan files, or folders of them
    #[arg(required = true)]
    images: Vec<PathBuf>,

    /// Learn from this folder, which holds images/ and YOLO labels/
    #[arg(long, value_name = "DIR")]
    examples: Option<PathBuf>,

    /// A class of the labels that is neither target nor clutter. Repeat it for several
    #[arg(long, value_name = "N", value_delimiter = ',')]
    ignore_class: Vec<u32>,

    /// default, paper, gmrf, rx or cfar
    #[arg(long, value_name = "M", default_value_t = Method::Default)]
    method: Method,

    /// The side of a square as large as a target [default: from the examples, or 40]
    #[arg(long, value_name = "PIXELS")]
    target_size: Option<f64>,

    /// Set the threshold for this many false alarms a megapixel
    #[arg(long, value_name = "RATE", default_value_t = Options::DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL)]
    false_alarms: f64,

    /// Write every peak, with no threshold
    #[arg(long, conflicts_with = "false_alarms")]
    all_peaks: bool,

    /// An image that is black where not to search, or a folder with one for each input
    #[arg(long, value_name = "PATH")]
    mask: Option<PathBuf>,

    /// Write the detections here, as JSON if it ends in .json [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write JSON instead of CSV
    #[arg(long)]
    json: bool,

    /// Draw each image with its detections, as DIR/NAME.overlay.png
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,

    /// Write each image's scores as floats, in DIR/NAME.scores.tif
    #[arg(long, value_name = "DIR")]
    score_map: Option<PathBuf>,

    /// Replace output files that exist
    #[arg(long, short)]
    force: bool,

    /// linear or log [default: from the examples, or linear]
    #[arg(long, value_name = "SCALE")]
    intensity: Option<Intensity>,

    /// Background shapes that paper and gmrf ignore: none, constant or plane
    #[arg(long, value_name = "SHAPE", default_value_t = Interference::None)]
    interference: Interference,

    /// Which port and starboard pair of an XTF file with several frequencies
    #[arg(long, value_name = "N", default_value = "1")]
    channel_pair: NonZeroUsize,

    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) threads: Option<u16>,
}

impl Args {
    pub(super) fn request(&self) -> Request {
        Request {
            images: self.images.clone(),
            options: self.options(),
            examples: self.examples.clone(),
            ignored_classes: self.ignore_class.clone(),
            mask: self.mask.clone(),
            channel_pair: self.channel_pair.get() - 1,
            overlay: self.overlay.clone(),
            score_map: self.score_map.clone(),
            may_replace: self.force,
        }
    }

    fn options(&self) -> Options {
        Options {
            method: self.method,
            target_size_px: self.target_size,
            intensity: self.intensity,
            interference: self.interference,
            false_alarms_per_megapixel: (!self.all_peaks).then_some(self.false_alarms),
        }
    }

    /// `None` for standard output.
    pub(super) fn out_file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub(super) fn writes_json(&self) -> bool {
        let extension = self.out_file().and_then(Path::extension);
        self.json || extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }
}
