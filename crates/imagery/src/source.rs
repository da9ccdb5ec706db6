//! One type for every file that can be searched.

use std::fs::File;
use std::path::Path;
use std::{io, iter};

use garchkit_anomaly::Raster;

use crate::format::Format;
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
        match Format::of(path) {
            Some(Format::Xtf) => File::open(path)
                .map_err(Problem::from)
                .and_then(|file| Swath::new(file, channel_pair))
                .map(Self::Swath)
                .map_err(|problem| problem.at(path)),
            Some(Format::Other(problem)) => Err(problem.at(path)),
            Some(Format::Picture) | None => Picture::open(path).map(Self::Picture),
        }
    }

    /// As [`open`](Self::open), but yields every page of a TIFF, each decoded when it is asked for.
    pub fn open_pages(
        path: &Path,
        channel_pair: usize,
    ) -> Box<dyn Iterator<Item = Result<Self, Error>> + '_> {
        if !matches!(Format::of(path), Some(Format::Picture)) {
            return Box::new(iter::once(Self::open(path, channel_pair)));
        }
        match Picture::open_pages(path) {
            Ok(pages) => Box::new(
                pages.map(|page| page.map(Self::Picture).map_err(|problem| problem.at(path))),
            ),
            Err(problem) => Box::new(iter::once(Err(problem.at(path)))),
        }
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
