//! The readers, on files as users bring them.

mod folders;
mod labels;
mod pictures;
mod tiffs;
mod xtf;

use garchkit_anomaly::Raster;
use ndarray::Array2;

fn pixels(raster: &impl Raster) -> Array2<f32> {
    let mut pixels = Array2::zeros(raster.size());
    for (index, mut row) in pixels.rows_mut().into_iter().enumerate() {
        raster
            .read_row(index, 0, row.as_slice_mut().unwrap())
            .unwrap();
    }
    pixels
}
