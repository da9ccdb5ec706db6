//! The tuned coefficients of a blind algorithm, each a smooth function of frequency.

use std::collections::BTreeMap;

use garchkit_simd::{Aligned, blocks, dispatch, exp, level, ln, load, padded, sigmoid, store};
use serde::{Deserialize, Serialize};

use crate::{
    bands::{BandMatrix, Bands},
    grid::{Grid, NOMINAL_HOP_SECONDS},
};

/// The frequencies at which a coefficient is stated. They are evenly spaced on the scale of
/// [`warp`], from 0 to 8 kHz.
pub const KNOTS: usize = 6;
const WARP_CORNER_HZ: f32 = 312.0;
const TOP_KNOT_HZ: f32 = 8_000.0;
const FORMAT_VERSION: u32 = 1;
/// The bound on a stored value, under which every formula stays finite.
pub const MAX_MAGNITUDE: f32 = 20.0;

/// A roughly auditory frequency scale, ln(1 + f/312 Hz), on which 8 kHz is 1.
pub fn warp(frequency_hz: f32) -> f32 {
    (frequency_hz / WARP_CORNER_HZ).ln_1p() / (TOP_KNOT_HZ / WARP_CORNER_HZ).ln_1p()
}

/// The triangles that interpolate from the knots to the bins of `grid`, padding included.
pub fn knot_bands(grid: Grid) -> Bands {
    let knot_bins: [f32; KNOTS] = std::array::from_fn(|knot| {
        let warped = knot as f32 / (KNOTS - 1) as f32 * (TOP_KNOT_HZ / WARP_CORNER_HZ).ln_1p();
        warped.exp_m1() * WARP_CORNER_HZ / grid.bin_hz
    });
    Bands::new(&knot_bins, grid.bins.next_multiple_of(garchkit_simd::LANES))
}

/// How a stored number, which may be any real one, becomes a coefficient.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// As it is.
    Linear,
    /// It is the logarithm of a positive coefficient.
    Log,
    /// It is the logit of a share.
    Logit,
    /// It is the logit of the share of a running mean that survives 16 ms.
    Retention,
}

/// A number that a part takes from its [`Recipe`].
#[derive(Clone, Copy, Debug)]
pub struct Coefficient {
    /// Its key in the recipe's file.
    pub name: &'static str,
    /// How it is stored.
    pub scale: Scale,
    /// The stored value from which tuning starts, and which holds where a recipe has none.
    pub start: f32,
    /// Whether it is one number for all frequencies, so that its knots are equal.
    pub is_broadband: bool,
}

impl Coefficient {
    /// A coefficient that varies with frequency.
    pub const fn new(name: &'static str, scale: Scale, start: f32) -> Self {
        Self {
            name,
            scale,
            start,
            is_broadband: false,
        }
    }

    /// One number for all frequencies.
    pub const fn broadband(name: &'static str, scale: Scale, start: f32) -> Self {
        Self {
            is_broadband: true,
            ..Self::new(name, scale, start)
        }
    }
}

/// Why some text is not a [`Recipe`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not a usable recipe: {0}")]
pub struct RecipeError(String);

/// The coefficients that were tuned for one speech variance estimator and its presence estimator.
/// As a file it is JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    /// The id of the speech variance estimator.
    pub speech_variance: String,
    /// The stored value of each coefficient at each knot.
    pub coefficients: BTreeMap<String, [f32; KNOTS]>,
}

impl Recipe {
    /// A recipe in which every coefficient has its starting value.
    pub fn untuned(speech_variance: &str) -> Self {
        Self {
            version: FORMAT_VERSION,
            speech_variance: speech_variance.to_owned(),
            coefficients: BTreeMap::new(),
        }
    }

    /// Reads the contents of a file.
    pub fn from_json(json: &[u8]) -> Result<Self, RecipeError> {
        let recipe: Self =
            serde_json::from_slice(json).map_err(|cause| RecipeError(cause.to_string()))?;
        if recipe.version != FORMAT_VERSION {
            return Err(RecipeError(format!(
                "it has format version {}, but this release reads version {FORMAT_VERSION}",
                recipe.version
            )));
        }
        let is_wild = |knots: &[f32; KNOTS]| knots.iter().any(|knot| knot.abs() > MAX_MAGNITUDE);
        match recipe.coefficients.iter().find(|(_, knots)| is_wild(knots)) {
            Some((name, _)) => Err(RecipeError(format!(
                "`{name}` must lie within ±{MAX_MAGNITUDE}"
            ))),
            None => Ok(recipe),
        }
    }

    /// The contents of a file: a line for each coefficient, to three decimals.
    pub fn to_json(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let lines: Vec<String> = (self.coefficients.iter())
            .map(|(name, knots)| format!("    {:32} {knots:6.3?}", quoted(name) + ":"))
            .collect();
        format!(
            "{{\n  \"version\": {FORMAT_VERSION},\n  \"speech_variance\": {},\n  \"coefficients\": {{\n{}\n  }}\n}}\n",
            quoted(&self.speech_variance),
            lines.join(",\n")
        )
    }

    /// The stored values of a coefficient.
    pub fn knots(&self, coefficient: Coefficient) -> [f32; KNOTS] {
        let stored = self.coefficients.get(coefficient.name);
        stored.copied().unwrap_or([coefficient.start; KNOTS])
    }
}

/// A [`Recipe`] on a grid.
pub struct Curves<'a> {
    recipe: &'a Recipe,
    grid: Grid,
    spread: BandMatrix,
}

impl<'a> Curves<'a> {
    /// Prepares to interpolate `recipe`.
    pub fn new(recipe: &'a Recipe, grid: Grid) -> Self {
        Self {
            recipe,
            grid,
            spread: knot_bands(grid).spread(),
        }
    }

    /// A coefficient in each bin.
    pub fn of(&self, coefficient: Coefficient) -> Aligned<f32> {
        let (knots, mut values) = (self.recipe.knots(coefficient), padded(self.grid.bins));
        let hops = self.grid.hop_seconds / NOMINAL_HOP_SECONDS;
        dispatch!(level(), simd => {
            self.spread.apply(simd, &knots, &mut values);
            for at in blocks(values.len()) {
                let stored = load(simd, &values, at);
                let value = match coefficient.scale {
                    Scale::Linear => stored,
                    Scale::Log => exp(stored),
                    Scale::Logit => sigmoid(stored),
                    Scale::Retention => exp(ln(sigmoid(stored)) * hops),
                };
                store(value, &mut values, at);
            }
        });
        values
    }
}
