//! Target subspaces, from chips: squares of working pixels centred on a target.

use std::f32::consts::PI;

use ndarray::{Array2, ArrayView2, s};

use crate::plane::{Plane, mirrored};
use crate::{Error, Interference, linalg, wavelet};

/// Pixels that a chip holds beyond the window, for the wavelet and whitening filters to read.
pub(crate) const CHIP_MARGIN: usize = wavelet::REACH + 1;

/// For each wavelet layer, the leading singular vectors of the chips and their `mirrors`.
///
/// `ranks` says how many for each layer. The part that `interference` spans is removed first. The
/// vectors are orthonormal, and the first points the way of the mean chip.
pub(crate) fn learn(
    chips: &[Plane],
    mirrors: &[(isize, isize)],
    ranks: &[usize],
    interference: Interference,
) -> Result<Vec<Vec<Plane>>, Error> {
    let levels = ranks.len() / 2;
    let mut windows = vec![Vec::new(); ranks.len()];
    for chip in chips {
        for &mirror in mirrors {
            let layers = wavelet::layers(&mirrored(chip.view(), mirror).to_owned(), levels);
            for (windows, layer) in windows.iter_mut().zip(layers) {
                windows.push(trimmed(&layer, CHIP_MARGIN));
            }
        }
    }
    let learn_layer = |(windows, &rank): (&Vec<Plane>, &usize)| {
        let side = windows.first().ok_or(Error::NoTargets)?.nrows();
        let mut samples = to_rows(windows, side);
        let ignored = to_rows(&interference_basis(interference, side), side);
        samples -= &samples.dot(&ignored.t()).dot(&ignored);
        let mut directions = linalg::principal_directions(samples.view(), rank)?;
        for mut direction in directions.rows_mut() {
            direction *= samples.dot(&direction).sum().signum();
        }
        Ok(to_planes(directions.view(), side))
    };
    windows.iter().zip(ranks).map(learn_layer).collect()
}

/// A square without its outer `margin`.
pub(crate) fn trimmed(square: &Plane, margin: usize) -> Plane {
    let end = square.nrows() - margin;
    square.slice(s![margin..end, margin..end]).to_owned()
}

/// An orthonormal basis of the interference subspace in a window of `side`.
pub(crate) fn interference_basis(interference: Interference, side: usize) -> Vec<Plane> {
    let mut shapes = vec![
        Plane::ones((side, side)),
        Plane::from_shape_fn((side, side), |(_, column)| column as f32),
        Plane::from_shape_fn((side, side), |(row, _)| row as f32),
    ];
    shapes.truncate(match interference {
        Interference::None => 0,
        Interference::Constant => 1,
        Interference::Plane => 3,
    });
    orthonormal(&shapes, side)
}

/// An orthonormal basis of the same span, built in order.
pub(crate) fn orthonormal(shapes: &[Plane], side: usize) -> Vec<Plane> {
    to_planes(
        linalg::orthonormal_rows(to_rows(shapes, side).view()).view(),
        side,
    )
}

pub(crate) fn to_rows(squares: &[Plane], side: usize) -> Array2<f64> {
    let values = squares.iter().flatten().map(|&value| f64::from(value));
    Array2::from_shape_vec((squares.len(), side * side), values.collect()).expect("equal squares")
}

pub(crate) fn to_planes(rows: ArrayView2<f64>, side: usize) -> Vec<Plane> {
    let to_plane = |row: ndarray::ArrayView1<f64>| {
        Plane::from_shape_fn((side, side), |(r, c)| row[r * side + c] as f32)
    };
    rows.rows().into_iter().map(to_plane).collect()
}

/// Stand-ins for examples: round and long highlights of about `size` working pixels at several
/// angles, alone and with a shadow to either side.
pub(crate) fn generic_chips(size: f32, window: usize) -> Vec<Plane> {
    let side = window + 2 * CHIP_MARGIN;
    let middle = (side / 2) as f32;
    let mut chips = Vec::new();
    for (length, width) in [(0.17, 0.17), (0.3, 0.12)] {
        for angle in (0..6).map(|step| step as f32 * PI / 6.0) {
            let blob = |x: f32, y: f32| {
                let (sin, cos) = angle.sin_cos();
                let along = (x * cos + y * sin) / (length * size).max(0.5);
                let across = (y * cos - x * sin) / (width * size).max(0.5);
                (-0.5 * (along * along + across * across)).exp()
            };
            for shadow in [-0.4, 0.0, 0.4] {
                chips.push(Plane::from_shape_fn((side, side), |(row, column)| {
                    let (x, y) = (column as f32 - middle, row as f32 - middle);
                    blob(x, y) - f32::abs(shadow) * blob(x - shadow * size, y)
                }));
            }
        }
    }
    chips
}
