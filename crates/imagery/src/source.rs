//! One type for every file that can be searched.

use std::fs::File;
use std::io;
use std::path::Path;

use garchkit_anomaly::Raster;

use crate::xtf::Swath;
use crate::{Error, Picture, Problem};

/// An image or a side-scan swath.
#[derive(Debug)]
pub enum Source {
    /// A PNG, JPEG or TIFF image.
    Picture(Picture),
    /// An XTF file.
    Swath(Swath<File>),
}

impl Source {
    /// Opens a file. `channel_pair` counts from 0 and picks the frequency of an XTF file.
    pub fn open(path: &Path, channel_pair: usize) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default();
        if !extension.eq_ignore_ascii_case("xtf") {
            return Picture::open(path).map(Self::Picture);
        }
        File::open(path)
            .map_err(Problem::from)
            .and_then(|file| Swath::new(file, channel_pair))
            .map(Self::Swath)
            .map_err(|problem| problem.at(path))
    }

    /// What was wrong with the file but did not stop it being read.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Picture(picture) => picture.warnings(),
            Self::Swath(swath) => swath.warnings(),
        }
    }

    fn raster(&self) -> &dyn Raster {
        match self {
            Self::Picture(picture) => picture,
            Self::Swath(swath) => swath,
        }
    }
}

impl Raster for Source {
    fn size(&self) -> (usize, usize) {
        self.raster().size()
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        self.raster().read_row(row, first_column, out)
    }
}
