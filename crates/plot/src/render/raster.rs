//! The pixels of a heat map or a colour bar.

use ndarray::Array2;

use super::png;
use crate::ColorMap;

/// A picture whose pixels are steps along a colour map.
pub(super) struct Raster {
    pub indices: Array2<u8>,
    pub map: ColorMap,
}

impl Raster {
    pub const HIGHEST: u8 = 254;
    pub const MISSING: u8 = 255;

    pub fn to_png(&self) -> Vec<u8> {
        let palette = (0..=Self::HIGHEST)
            .map(|index| self.map.rgb(f64::from(index) / f64::from(Self::HIGHEST)))
            .chain([[222, 226, 232]]);
        let (height, width) = self.indices.dim();
        let rows = self.indices.outer_iter().map(|row| row.to_vec());
        png::encode(
            (width as u32, height as u32),
            rows,
            Some(palette.flatten().collect()),
        )
    }
}
