//! Simulated clutter with planted targets.

use garchkit_garch_model::field::FieldModel;
use ndarray::{Array2, Axis, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Error, Example, Target};

/// The side of a planted target.
pub const TARGET_SIDE_PX: usize = 7;
/// Rows and columns that are drawn and dropped, so that the field forgets its border.
const RUN_IN_PX: usize = 32;

/// A highlight and its shadow, of unit norm: Gaussians `exp(−d²/3)` three pixels apart.
pub fn target_shape() -> Array2<f32> {
    let shape = Array2::from_shape_fn((TARGET_SIDE_PX, TARGET_SIDE_PX), |(row, column)| {
        let blob = |centre: f32| {
            (-((row as f32 - 3.0).powi(2) + (column as f32 - centre).powi(2)) / 3.0).exp()
        };
        blob(1.5) - blob(4.5)
    });
    &shape / shape.pow2().sum().sqrt()
}

/// A kind of simulated image: a square of GARCH clutter, with a target in each quarter.
#[derive(Debug, Clone)]
pub struct Scenery {
    clutter: FieldModel,
    side_px: usize,
    target_norm: f32,
}

/// One simulated image.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The image with its targets.
    pub example: Example<Array2<f32>>,
    /// The clutter alone.
    pub innovations: Array2<f32>,
    /// The clutter's true conditional variances.
    pub variances: Array2<f32>,
}

impl Scenery {
    /// `target_norm` is the root of a target's summed squares.
    pub fn new(clutter: FieldModel, side_px: usize, target_norm: f64) -> Result<Self, Error> {
        Error::require(
            (48..=4096).contains(&side_px),
            "the field's side",
            "from 48 to 4096 pixels",
            side_px,
        )?;
        let is_valid = target_norm > 0.0 && target_norm < 1e9;
        Error::require(
            is_valid,
            "the target's norm",
            "positive and below 1e9",
            target_norm,
        )?;
        Ok(Self {
            clutter,
            side_px,
            target_norm: target_norm as f32,
        })
    }

    /// Draws image number `index` of the series that `seed` names.
    pub fn draw(&self, seed: u64, index: u64) -> Scene {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(index);
        let side = self.side_px + RUN_IN_PX;
        let field = self.clutter.simulate((1, side, side), &mut rng);
        let [innovations, variances] = [field.innovations, field.variances].map(|layers| {
            let layer = layers.remove_axis(Axis(0));
            layer
                .slice(s![RUN_IN_PX.., RUN_IN_PX..])
                .mapv(|value| value as f32)
        });

        let mut image = innovations.clone();
        let half = self.side_px / 2;
        let targets = [(0, 0), (0, half), (half, 0), (half, half)].map(|(top, left)| {
            let mut offset = || rng.random_range(TARGET_SIDE_PX..=half - 2 * TARGET_SIDE_PX);
            let (top, left) = (top + offset(), left + offset());
            let (bottom, right) = (top + TARGET_SIDE_PX, left + TARGET_SIDE_PX);
            image
                .slice_mut(s![top..bottom, left..right])
                .scaled_add(self.target_norm, &target_shape());
            Target {
                left: left as f64,
                top: top as f64,
                right: right as f64,
                bottom: bottom as f64,
                is_ignored: false,
            }
        });
        Scene {
            example: Example {
                image,
                targets: targets.into(),
            },
            innovations,
            variances,
        }
    }
}
