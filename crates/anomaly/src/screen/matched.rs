//! The multiscale matched subspace detector, in GARCH clutter or with a constant variance.

use garchkit_garch_model::field::Lag;
use ndarray::{Array2, ArrayView2};

use super::{Scan, Screen};
use crate::clutter::{Volatility, Whitener};
use crate::correlate::correlate;
use crate::plane::{Edge, MIRRORS, Plane};
use crate::quadratic::{add_form, lower_triangle};
use crate::tile::Tile;
use crate::{Error, Interference, subspace, wavelet};

const RANK: usize = 3;

/// `paper` and `gmrf`.
pub(crate) struct Matched {
    /// For each layer, the target subspace `H`.
    targets: Vec<Vec<Plane>>,
    /// `S`.
    interference: Vec<Plane>,
    window: usize,
    is_garch: bool,
}

impl Matched {
    pub fn learn(
        chips: &[Plane],
        window: usize,
        levels: usize,
        interference: Interference,
        is_garch: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            targets: subspace::learn(
                chips,
                &MIRRORS[..2],
                &vec![RANK; 2 * levels + 1],
                Interference::None,
            )?,
            interference: subspace::interference_basis(interference, window),
            window,
            is_garch,
        })
    }
}

impl Screen for Matched {
    fn scan(&self, tile: &Tile) -> Result<Scan, Error> {
        let (whiteners, innovations): (Vec<_>, Vec<_>) =
            wavelet::layers(&tile.values, self.targets.len() / 2)
                .iter()
                .map(|layer| Whitener::fit(&(layer - tile.mean(layer)), &tile.searched, tile))
                .collect::<Result<_, _>>()?;
        let lags = if innovations.len() > 1 {
            &Lag::CUBE[..]
        } else {
            &Lag::CUBE[..3]
        };
        let volatility = self
            .is_garch
            .then(|| Volatility::fit(&innovations, lags, tile))
            .flatten();

        let mut statistic = Plane::zeros(tile.values.dim());
        for (layer, whitener) in whiteners.iter().enumerate() {
            let weights = match &volatility {
                Some(volatility) => &tile.searched / &volatility.variances[layer],
                None => tile.searched.clone(),
            };
            let whitened = |shapes: &[Plane]| -> Vec<Plane> {
                shapes.iter().map(|shape| whitener.apply(shape)).collect()
            };
            let interference = subspace::orthonormal(&whitened(&self.interference), self.window);
            let both = [interference.clone(), whitened(&self.targets[layer])].concat();
            let basis = subspace::orthonormal(&both, self.window);
            add_statistic(
                &mut statistic,
                &innovations[layer],
                &weights,
                &basis,
                interference.len(),
            );
        }
        Ok(Scan::new(statistic, tile))
    }
}

/// Adds `Q([S H]) − Q(S)` to `total`, where `Q(B) = e′WB (B′WB)⁻¹ B′We` over the window at each
/// pixel, and `S` is the first `interference_rank` shapes of `basis`.
pub(super) fn add_statistic(
    total: &mut Plane,
    innovations: &Plane,
    weights: &Plane,
    basis: &[Plane],
    interference_rank: usize,
) {
    let products: Vec<Plane> = lower_triangle(basis.len())
        .map(|(i, j)| &basis[i] * &basis[j])
        .collect();
    // A weight of zero outside the image leaves the statistic exact on what is seen.
    let gram = correlate(weights, &products, Edge::Constant(0.0));
    let projections = correlate(&(innovations * weights), basis, Edge::Constant(0.0));
    add_form(total, gram, projections, interference_rank);
}

/// The statistic of `paper` for one layer whose conditional variances are known.
///
/// Without a target it is χ², with as many degrees of freedom as `targets` adds to the span of
/// `interference`. All shapes are squares of one odd side.
pub fn matched_subspace_statistic(
    innovations: ArrayView2<f32>,
    variances: ArrayView2<f32>,
    targets: &[Array2<f32>],
    interference: &[Array2<f32>],
) -> Result<Array2<f32>, Error> {
    let side = targets.first().ok_or(Error::NoTargets)?.nrows();
    let basis = [interference, targets].concat();
    for shape in &basis {
        let is_valid = side % 2 == 1 && shape.dim() == (side, side);
        Error::require(
            is_valid,
            "each shape",
            "a square of one odd side",
            format!("{:?}", shape.dim()),
        )?;
    }
    let is_valid = variances.dim() == innovations.dim() && !variances.is_empty();
    Error::require(
        is_valid,
        "the variances",
        "one for each innovation",
        format!("{:?}", variances.dim()),
    )?;
    let mut statistic = Plane::zeros(innovations.dim());
    add_statistic(
        &mut statistic,
        &innovations.to_owned(),
        &variances.recip(),
        &basis,
        interference.len(),
    );
    Ok(statistic)
}
