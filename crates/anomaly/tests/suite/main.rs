//! The detectors, through the public interface.

mod awkward;
mod regimes;
mod statistic;

use garchkit_anomaly::simulate::Scenery;
use garchkit_anomaly::{Example, Method, Options, Target};
use garchkit_garch_model::field::{FieldModel, Lag};
use ndarray::{Array2, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn all_peaks(method: Method) -> Options {
    Options {
        method,
        false_alarms_per_megapixel: None,
        ..Options::default()
    }
}

fn strong_clutter(target_norm: f64) -> Scenery {
    let clutter = FieldModel::isotropic(0.02, 0.25, 0.24, &Lag::AXIAL).unwrap();
    Scenery::new(clutter, 128, target_norm).unwrap()
}

/// Rayleigh speckle with a bright bar and its shadow around each of `centres` (row, column).
fn seabed(shape: (usize, usize), centres: &[(usize, usize)], seed: u64) -> Example<Array2<f32>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut image =
        Array2::from_shape_simple_fn(shape, || 40.0 * (-(1.0 - rng.random::<f32>()).ln()).sqrt());
    let plant = |&(row, column): &(usize, usize)| {
        image
            .slice_mut(s![row - 14..row + 14, column - 8..column + 4])
            .mapv_inplace(|value| 3.0 * value);
        image
            .slice_mut(s![row - 14..row + 14, column + 4..column + 20])
            .mapv_inplace(|value| 0.3 * value);
        let (x, y) = (column as f64, row as f64);
        Target {
            left: x - 20.0,
            top: y - 18.0,
            right: x + 20.0,
            bottom: y + 18.0,
            is_ignored: false,
        }
    };
    let targets = centres.iter().map(plant).collect();
    Example { image, targets }
}
