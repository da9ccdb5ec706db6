//! The default's score for large targets: subspace energy over a GARCH variance read from outside.
//!
//! A large bright target inflates the conditional variance that it is judged by. So the recursion
//! runs from each of the four corners, and is read before it reaches the window.

use garchkit_garch_model::field::{FieldModel, Lag};
use ndarray::Axis;

use super::appearance::Appearance;
use super::{Scan, Screen};
use crate::plane::{Edge, MIRRORS, Plane, around, box_mean, mirror, shifted};
use crate::projector::{Projection, Projector};
use crate::tile::Tile;
use crate::{Error, Interference, subspace, wavelet};

pub(crate) const WINDOW: usize = 15;
const LEVELS: usize = 2;
/// The rank in each layer. The diagonal details hold the least of a target.
const RANKS: [usize; 2 * LEVELS + 1] = [6, 3, 9, 6, 9];
/// Sides of the squares that give a layer's local level, its regional power, and a steady reading.
const LEVEL_SIDE: usize = 33;
const REGION_SIDE: usize = 64;
const READING_SIDE: usize = 9;
/// The weight of the regional power in `V`. Without it, readings in quiet areas make scores explode.
const REGIONAL_WEIGHT: f32 = 1.2;
/// In units of the tile's variance. It only matters where the image is flat.
const LEAST_VARIANCE: f32 = 1e-6;

/// `Σ |U′e|² / V` over the wavelet layers.
pub(crate) struct Guarded {
    /// For each layer `U`, an orthonormal basis that is blind to offsets and slopes.
    subspaces: Vec<Projector>,
    clutter: FieldModel,
    /// Given examples, peaks get features for a ranker.
    appearance: Option<Appearance>,
}

/// One wavelet layer's share of the statistic.
struct Layer {
    centred: Plane,
    /// The projection on the first basis vector.
    leading: Plane,
    /// `|U′e|² / V`.
    statistic: Plane,
    /// `V`.
    variance: Plane,
    /// The part of `V` that is not the GARCH reading.
    floor: Plane,
}

impl Guarded {
    pub fn learn(chips: &[Plane], generic_chips: &[Plane]) -> Result<Self, Error> {
        /// The generic shapes weigh this share of the examples, and at least as much as one. They
        /// fill the subspace when examples are few, and keep it open to poses that none shows.
        const GENERIC_SHARE: f32 = 0.1;
        let energy = |chips: &[Plane]| chips.iter().map(|chip| chip.var(0.0)).sum::<f32>();
        let gain = match chips {
            [] => 1.0,
            _ => {
                let share = GENERIC_SHARE.max(1.0 / chips.len() as f32);
                (share * energy(chips) / energy(generic_chips)).sqrt()
            }
        };
        let mut all = chips.to_vec();
        all.extend(generic_chips.iter().map(|chip| chip * gain));
        let bases = subspace::learn(&all, &MIRRORS, &RANKS, Interference::Plane)?;
        Ok(Self {
            subspaces: bases
                .iter()
                .map(|basis| Projector::new(basis, WINDOW))
                .collect(),
            // Fixed, not fitted: a fit would learn to follow the targets. The tiny ω keeps the
            // recursion from decaying into denormal numbers.
            clutter: FieldModel::isotropic(1e-9, 0.1, 0.375, &Lag::AXIAL)
                .expect("a stationary model"),
            appearance: (!chips.is_empty()).then(Appearance::new),
        })
    }

    /// The greatest of the conditional variances just outside the window's four corners.
    fn guard_reading(&self, power: &Plane, border: f32) -> Plane {
        const REACH: isize = WINDOW as isize / 2 + 1;
        // The recursion is linear in e², so one average before it stands for four after.
        let mut amplitude = box_mean(power, READING_SIDE).mapv_into(|power| power.max(0.0).sqrt());
        let mut greatest = Plane::zeros(power.dim());
        // Mirroring the columns and the rows in turn visits each corner, and ends upright.
        for axis in [1, 0, 1, 0].map(Axis) {
            let variances = self
                .clutter
                .filter(amplitude.view().insert_axis(Axis(0)), border);
            let reading = shifted(
                &variances.remove_axis(Axis(0)),
                (-REACH, -REACH),
                Edge::Reflect,
            );
            greatest.zip_mut_with(&reading, |greatest, &reading| {
                *greatest = greatest.max(reading)
            });
            mirror(&mut amplitude, axis);
            mirror(&mut greatest, axis);
        }
        greatest
    }

    fn score_layer(&self, layer: Plane, subspace: &Projector, tile: &Tile) -> Layer {
        let level = tile.local_mean(&layer, LEVEL_SIDE);
        let centred = layer - level;
        let power = centred.pow2();
        let regional = tile.local_mean(&power, REGION_SIDE);
        let floor = regional.mapv_into(|power| (REGIONAL_WEIGHT * power).max(LEAST_VARIANCE));
        let variance = self.guard_reading(&power, tile.mean(&power)) + &floor;
        let Projection { leading, energy } = subspace.project(&centred);
        let statistic = energy / &variance;
        Layer {
            leading,
            centred,
            statistic,
            variance,
            floor,
        }
    }
}

impl Layer {
    /// The layer's score, the sign and size of its leading shape, the window's energy and the
    /// subspace's share of it, and how far the clutter outside exceeds the region's.
    fn features(&self, at: (usize, usize)) -> [f32; 5] {
        let window = around(&self.centred, at, WINDOW / 2, Edge::Reflect);
        let energy =
            window.flatten().dot(&window.flatten()) - window.sum().powi(2) / window.len() as f32;
        let energy = energy.max(0.0) / self.variance[at];
        [
            self.statistic[at].ln_1p(),
            (self.leading[at] / self.variance[at].sqrt()).asinh(),
            energy.ln_1p(),
            ((self.statistic[at] + 1e-3) / (energy + 1e-2)).ln(),
            (self.variance[at] / self.floor[at]).ln(),
        ]
    }
}

impl Screen for Guarded {
    fn scan(&self, tile: &Tile) -> Result<Scan, Error> {
        let layers: Vec<Layer> = (wavelet::layers(&tile.values, LEVELS)
            .into_iter()
            .zip(&self.subspaces))
        .map(|(layer, subspace)| self.score_layer(layer, subspace, tile))
        .collect();
        let total = layers
            .iter()
            .fold(Plane::zeros(tile.values.dim()), |sum, layer| {
                sum + &layer.statistic
            });
        let mut scan = Scan::new(total, tile);
        if let Some(appearance) = &self.appearance {
            let approximation = &layers[2 * LEVELS];
            for peak in &mut scan.peaks {
                peak.features = appearance.features(
                    &tile.values,
                    peak.at,
                    approximation.variance[peak.at].sqrt(),
                );
                peak.features
                    .extend(layers.iter().flat_map(|layer| layer.features(peak.at)));
            }
        }
        Ok(scan)
    }
}
