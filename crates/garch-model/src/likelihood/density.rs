//! The densities of an observation given its variance h, and their derivatives.

use std::f64::consts::PI;

use fearless_simd::{f64x8, prelude::*};

/// The range of Student's 1/ν: ν from 500, as good as Gaussian, to 2.05, where variance barely exists.
pub(crate) const TAIL_BOUNDS: (f64, f64) = (1.0 / 500.0, 1.0 / 2.05);

/// A negative log-density: `log_weight`·ln h + a term of the `family` + `constant`.
#[derive(Clone, Copy)]
pub(crate) struct Density {
    pub(super) family: Family,
    pub(super) log_weight: f64,
    pub(super) constant: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Family {
    /// `log_weight`·power/h.
    Gaussian,
    /// `rate`·magnitude/√h.
    Exponential { rate: f64 },
    /// `exponent`·ln(1 + power/(`spread`·h)).
    Student {
        freedom: f64,
        exponent: f64,
        spread: f64,
        constant_slope: f64,
        constant_bend: f64,
    },
}

/// One observation's share of the cost. `d_dx` and `d2_dx_dy` are its derivatives with respect to
/// u = ln h, the mean m and the degrees of freedom ν.
pub(super) struct Terms<S: Simd> {
    /// The family's term; for Student's, the argument of its logarithm.
    pub value: f64x8<S>,
    pub d_du: f64x8<S>,
    pub d2_du_du: f64x8<S>,
    pub d_dm: f64x8<S>,
    pub d2_du_dm: f64x8<S>,
    pub d2_dm_dm: f64x8<S>,
    /// Without the ½·ln(`value`), which is cheaper to sum as a product.
    pub d_dnu: f64x8<S>,
    pub d2_du_dnu: f64x8<S>,
    pub d2_dm_dnu: f64x8<S>,
    pub d2_dnu_dnu: f64x8<S>,
}

impl Density {
    /// The Gaussian density of a real (one part) or circular complex (two parts) observation.
    pub fn gaussian(parts: u8) -> Self {
        let log_weight = 0.5 * f64::from(parts);
        Self {
            family: Family::Gaussian,
            log_weight,
            constant: log_weight * (PI / log_weight).ln(),
        }
    }

    /// Independent Laplacian parts that share the variance equally.
    pub fn laplacian(parts: u8) -> Self {
        let parts = f64::from(parts);
        let rate = (2.0 * parts).sqrt();
        let family = Family::Exponential { rate };
        Self {
            family,
            log_weight: 0.5 * parts,
            constant: parts * (2.0 / rate).ln(),
        }
    }

    /// Two independent Gamma parts, without the ½·ln|Re X·Im X| that no parameter affects.
    pub fn complex_gamma() -> Self {
        let rate = 1.5_f64.sqrt();
        let family = Family::Exponential { rate };
        Self {
            family,
            log_weight: 0.5,
            constant: (4.0 * PI / rate).ln(),
        }
    }

    /// Student's t, real or circular complex, scaled so that its variance is h.
    pub fn student(parts: u8, freedom: f64) -> Self {
        let log_weight = 0.5 * f64::from(parts);
        let spread = (freedom - 2.0) / f64::from(parts);
        let half = 0.5 * freedom;
        // ln Γ(ν/2 + parts/2) − ln Γ(ν/2), and its derivatives by ν/2.
        let [ratio, slope, bend] = match parts {
            1 => ln_gamma_half_step(half),
            _ => [half.ln(), half.recip(), -half.powi(-2)],
        };
        let family = Family::Student {
            freedom,
            exponent: half + log_weight,
            spread,
            constant_slope: log_weight / (freedom - 2.0) - 0.5 * slope,
            constant_bend: -log_weight / (freedom - 2.0).powi(2) - 0.25 * bend,
        };
        Self {
            family,
            log_weight,
            constant: log_weight * (PI * spread).ln() - ratio,
        }
    }

    pub fn degrees_of_freedom(&self) -> Option<f64> {
        match self.family {
            Family::Student { freedom, .. } => Some(freedom),
            _ => None,
        }
    }

    /// The terms of eight observations. `signed` is a series' residual, or a coefficient's magnitude.
    #[inline(always)]
    pub(super) fn terms<S: Simd>(
        &self,
        simd: S,
        power: f64x8<S>,
        signed: f64x8<S>,
        precision: f64x8<S>,
    ) -> Terms<S> {
        let zero = f64x8::splat(simd, 0.0);
        let one = f64x8::splat(simd, 1.0);
        let mut terms = Terms {
            value: zero,
            d_du: f64x8::splat(simd, self.log_weight),
            d2_du_du: zero,
            d_dm: zero,
            d2_du_dm: zero,
            d2_dm_dm: zero,
            d_dnu: zero,
            d2_du_dnu: zero,
            d2_dm_dnu: zero,
            d2_dnu_dnu: zero,
        };
        match self.family {
            Family::Gaussian => {
                terms.value = power * precision * self.log_weight;
                terms.d_du -= terms.value;
                terms.d2_du_du = terms.value;
                terms.d2_dm_dm = precision * (2.0 * self.log_weight);
                terms.d2_du_dm = signed * terms.d2_dm_dm;
                terms.d_dm = -terms.d2_du_dm;
            }
            Family::Exponential { rate } => {
                let steepness = precision.sqrt() * rate;
                terms.value = signed.abs() * steepness;
                terms.d_du -= terms.value * 0.5;
                terms.d2_du_du = terms.value * 0.25;
                terms.d_dm = -steepness.copysign(signed);
                terms.d2_du_dm = terms.d_dm * -0.5;
                // All the curvature of |ε| lies in its kink, so its expectation stands in.
                terms.d2_dm_dm = steepness * steepness;
            }
            Family::Student {
                freedom,
                exponent,
                spread,
                constant_slope,
                constant_bend,
            } => {
                let scale = precision * spread.recip();
                terms.value = power.mul_add(scale, one);
                let rest = one / terms.value;
                let reach = scale * rest;
                let share = power * reach;
                let per_freedom = (freedom - 2.0).recip();
                let pull = exponent * per_freedom;
                terms.d_du -= share * exponent;
                terms.d2_du_du = share * rest * exponent;
                terms.d_dm = signed * reach * (-2.0 * exponent);
                terms.d2_du_dm = -terms.d_dm * rest;
                terms.d2_dm_dm = reach * (rest - share) * (2.0 * exponent);
                terms.d_dnu = share * -pull + constant_slope;
                terms.d2_du_dnu = share * (rest * pull - 0.5);
                terms.d2_dm_dnu = signed * reach * (rest * (2.0 * pull) - 1.0);
                terms.d2_dnu_dnu =
                    share * ((rest + 1.0) * pull - 1.0) * per_freedom + constant_bend;
            }
        }
        terms
    }
}

/// ln Γ(x + ½) − ln Γ(x) and its first two derivatives.
///
/// Subtracting two values of ln Γ would lose three digits at large x, and stall the solver.
fn ln_gamma_half_step(mut x: f64) -> [f64; 3] {
    const ASYMPTOTIC_SERIES: [(f64, i32); 5] = [
        (-1.0 / 8.0, 1),
        (1.0 / 192.0, 3),
        (-1.0 / 640.0, 5),
        (17.0 / 14336.0, 7),
        (-31.0 / 18432.0, 9),
    ];
    let (mut product, mut slope, mut bend) = (1.0, 0.0, 0.0);
    while x < 16.0 {
        product *= x / (x + 0.5);
        slope += x.recip() - (x + 0.5).recip();
        bend -= x.powi(-2) - (x + 0.5).powi(-2);
        x += 1.0;
    }
    let mut sums = [
        (product * x.sqrt()).ln(),
        slope + 0.5 / x,
        bend - 0.5 / (x * x),
    ];
    for (coefficient, degree) in ASYMPTOTIC_SERIES {
        let term = coefficient * x.powi(-degree);
        sums[0] += term;
        sums[1] -= term * f64::from(degree) / x;
        sums[2] += term * f64::from(degree * (degree + 1)) / (x * x);
    }
    sums
}
