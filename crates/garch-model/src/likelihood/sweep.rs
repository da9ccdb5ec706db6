//! One pass of the recursion over consecutive observations.

#![allow(
    clippy::needless_range_loop,
    clippy::manual_memcpy,
    reason = "counted loops unroll, which keeps the jets in registers"
)]

use fearless_simd::{dispatch, f64x8, mask64x8, prelude::*, u64x8};

use super::density::{Family, Terms};
use super::{LANES, Layout, Model, Observations, Row, Sums};
use crate::Order;

/// What a sweep adds up as it goes.
pub(crate) enum Task<'a> {
    /// Nothing: it only moves the state on.
    Advance,
    /// The cost, its gradient and its Hessian.
    Derivatives(&'a mut Sums),
    /// The outer products of each observation's gradient, in the Hessian's place.
    Scores(&'a mut Sums),
}

const FIRST_ORDER: Order = Order {
    innovation_lags: 1,
    variance_lags: 1,
};
const SERIES: Layout = Layout {
    order: FIRST_ORDER,
    has_mean: true,
};
const SPECTRUM: Layout = Layout {
    order: FIRST_ORDER,
    has_mean: false,
};

/// Runs `observations` through the recursion, from `state` (see [`Layout`]), and updates it.
pub(crate) fn sweep(model: &Model, observations: Observations, state: &mut [Row], task: Task) {
    dispatch!(garchkit_simd::level(), simd => specialise(simd, model, observations, state, task));
}

/// Gives GARCH(1,1) copies of the code in which every index is a constant, so that the jets live in
/// registers.
#[inline(always)]
fn specialise<S: Simd>(
    simd: S,
    model: &Model,
    observations: Observations,
    state: &mut [Row],
    task: Task,
) {
    let zero = f64x8::splat(simd, 0.0);
    let layout = model.layout;
    match task {
        Task::Advance if layout == SERIES => {
            let scratch = &mut [zero; scratch_len(SERIES)];
            run(
                simd,
                SERIES,
                scratch,
                model,
                observations,
                state,
                Task::Advance,
            );
        }
        Task::Derivatives(sums) if layout == SERIES => {
            let scratch = &mut [zero; scratch_len(SERIES)];
            run(
                simd,
                SERIES,
                scratch,
                model,
                observations,
                state,
                Task::Derivatives(sums),
            );
        }
        Task::Derivatives(sums) if layout == SPECTRUM => {
            let scratch = &mut [zero; scratch_len(SPECTRUM)];
            run(
                simd,
                SPECTRUM,
                scratch,
                model,
                observations,
                state,
                Task::Derivatives(sums),
            );
        }
        task => {
            let scratch = &mut vec![zero; scratch_len(layout)];
            run(simd, layout, scratch, model, observations, state, task);
        }
    }
}

const fn scratch_len(layout: Layout) -> usize {
    let size = layout.size() + 1;
    layout.state_len() + layout.jet_len() + size + size * size
}

#[inline(always)]
fn run<S: Simd>(
    simd: S,
    layout: Layout,
    scratch: &mut [f64x8<S>],
    model: &Model,
    observations: Observations,
    state: &mut [Row],
    task: Task,
) {
    let (past, scratch) = scratch.split_at_mut(layout.state_len());
    let (variance, scratch) = scratch.split_at_mut(layout.jet_len());
    let (gradient, matrix) = scratch.split_at_mut(layout.size() + 1);
    let state = &mut state[..layout.state_len()];
    for index in 0..layout.state_len() {
        past[index] = f64x8::load_array(simd, state[index]);
    }
    let mut recursion = Recursion {
        simd,
        layout,
        point: &model.point[..layout.size()],
        intercept: &model.intercept[..layout.jet_len()],
        past,
        variance,
    };
    let mut totals = Totals {
        layout,
        gradient,
        matrix,
    };
    let density = model.density;
    let is_student = density.degrees_of_freedom().is_some();
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let (mut log_variances, mut log_tails) = (LogSum::new(simd), LogSum::new(simd));
    let (mut count, mut cost) = (zero, zero);

    for (time, (&row, &counted)) in observations
        .values
        .iter()
        .zip(observations.counted)
        .enumerate()
    {
        let value = f64x8::load_array(simd, row);
        let (power, signed) = if layout.has_mean {
            let residual = value - recursion.point[layout.mean()];
            (residual * residual, residual)
        } else if let Some(&magnitudes) = observations.magnitudes.get(time) {
            (value, f64x8::load_array(simd, magnitudes))
        } else {
            (value, zero)
        };
        recursion.predict();
        if !matches!(task, Task::Advance) {
            let variance = &*recursion.variance;
            let counted = mask64x8::from_bitmask(simd, counted.into());
            let weight = counted.select(one, zero);
            let precision = one / variance[0];
            let terms = density.terms(simd, power, signed, precision);
            count += weight;
            log_variances.add(counted.select(variance[0], one));
            if is_student {
                log_tails.add(counted.select(terms.value, one));
            } else {
                cost = terms.value.mul_add(weight, cost);
            }
            if matches!(task, Task::Scores(_)) {
                totals.add_scores(simd, variance, precision, weight, &terms, is_student);
            } else {
                totals.add_derivatives(variance, precision, weight, &terms, is_student);
            }
        }
        recursion.push(power, signed);
    }

    for index in 0..layout.state_len() {
        state[index] = recursion.past[index].to_array();
    }
    if let Task::Derivatives(sums) | Task::Scores(sums) = task {
        let count = count.reduce_sum();
        sums.count += count;
        sums.cost += cost.reduce_sum()
            + density.log_weight * log_variances.total()
            + density.constant * count;
        if let Family::Student { exponent, .. } = density.family {
            sums.cost += exponent * log_tails.total();
            sums.gradient[layout.size()] += 0.5 * log_tails.total();
        }
        totals.add_to(sums);
    }
}

struct Recursion<'a, S: Simd> {
    simd: S,
    layout: Layout,
    point: &'a [f64],
    intercept: &'a [f64],
    past: &'a mut [f64x8<S>],
    /// The jet of the current variance.
    variance: &'a mut [f64x8<S>],
}

impl<S: Simd> Recursion<'_, S> {
    /// Equation 5, differentiated twice by the product rule.
    #[inline(always)]
    fn predict(&mut self) {
        let layout = self.layout;
        let jet = &mut *self.variance;
        for index in 0..layout.jet_len() {
            jet[index] = f64x8::splat(self.simd, self.intercept[index]);
        }
        for lag in 0..layout.order.innovation_lags {
            let (own, mean) = (layout.power_weight(lag), layout.mean());
            let (weight, power) = (self.point[own], &self.past[layout.past_power(lag)..][..3]);
            jet[0] = power[0].mul_add(weight, jet[0]);
            jet[layout.first(own)] += power[0];
            if layout.has_mean {
                jet[layout.first(mean)] += power[1] * weight;
                jet[layout.second(mean, own)] += power[1];
                jet[layout.second(mean, mean)] += power[2] * weight;
            }
        }
        for lag in 0..layout.order.variance_lags {
            let own = layout.variance_weight(lag);
            let earlier = &self.past[layout.past_variance(lag)..][..layout.jet_len()];
            jet[layout.first(own)] += earlier[0];
            jet[layout.second(own, own)] += earlier[layout.first(own)];
            for other in 0..layout.size() {
                jet[layout.second(own, other)] += earlier[layout.first(other)];
            }
            for index in 0..layout.jet_len() {
                jet[index] = earlier[index].mul_add(self.point[own], jet[index]);
            }
        }
    }

    /// Makes the current variance and observation the latest of the past.
    #[inline(always)]
    fn push(&mut self, power: f64x8<S>, residual: f64x8<S>) {
        let (variances, powers) = self.past.split_at_mut(self.layout.past_power(0));
        push_front(variances, self.variance);
        push_front(
            powers,
            &[power, residual * -2.0, f64x8::splat(self.simd, 2.0)],
        );
    }
}

#[inline(always)]
fn push_front<T: Copy>(queue: &mut [T], newest: &[T]) {
    for index in (newest.len()..queue.len()).rev() {
        queue[index] = queue[index - newest.len()];
    }
    for index in 0..newest.len().min(queue.len()) {
        queue[index] = newest[index];
    }
}

/// The gradient and matrix of [`Sums`], lane by lane.
struct Totals<'a, S: Simd> {
    layout: Layout,
    gradient: &'a mut [f64x8<S>],
    matrix: &'a mut [f64x8<S>],
}

impl<S: Simd> Totals<'_, S> {
    /// The chain rule, from derivatives by ln h to derivatives by the parameters.
    #[inline(always)]
    fn add_derivatives(
        &mut self,
        variance: &[f64x8<S>],
        precision: f64x8<S>,
        weight: f64x8<S>,
        terms: &Terms<S>,
        is_student: bool,
    ) {
        let Self {
            layout,
            gradient,
            matrix,
        } = self;
        let (mean, freedom, stride) = (layout.mean(), layout.size(), layout.size() + 1);
        let per_variance = precision * weight;
        let d_dh = terms.d_du * per_variance;
        let d2_dh_dh = (terms.d2_du_du - terms.d_du) * per_variance * precision;
        for i in 0..layout.size() {
            let slope = variance[layout.first(i)];
            gradient[i] = d_dh.mul_add(slope, gradient[i]);
            for j in 0..layout.size() {
                if j <= i {
                    let sum = d_dh.mul_add(variance[layout.second(i, j)], matrix[i * stride + j]);
                    matrix[i * stride + j] =
                        (d2_dh_dh * slope).mul_add(variance[layout.first(j)], sum);
                }
            }
        }
        if layout.has_mean {
            let d2_dh_dm = terms.d2_du_dm * per_variance;
            gradient[mean] += terms.d_dm * weight;
            matrix[mean * stride + mean] +=
                d2_dh_dm.mul_add(variance[layout.first(mean)], terms.d2_dm_dm * weight);
            for j in 0..layout.size() {
                let entry = &mut matrix[mean * stride + j];
                *entry = d2_dh_dm.mul_add(variance[layout.first(j)], *entry);
            }
        }
        if is_student {
            let d2_dh_dnu = terms.d2_du_dnu * per_variance;
            gradient[freedom] += terms.d_dnu * weight;
            matrix[freedom * stride + freedom] += terms.d2_dnu_dnu * weight;
            for j in 0..layout.size() {
                let entry = &mut matrix[freedom * stride + j];
                *entry = d2_dh_dnu.mul_add(variance[layout.first(j)], *entry);
            }
            if layout.has_mean {
                matrix[freedom * stride + mean] += terms.d2_dm_dnu * weight;
            }
        }
    }

    /// Uses `gradient` for the current observation's score, and sums its outer product.
    #[inline(always)]
    fn add_scores(
        &mut self,
        simd: S,
        variance: &[f64x8<S>],
        precision: f64x8<S>,
        weight: f64x8<S>,
        terms: &Terms<S>,
        is_student: bool,
    ) {
        let Self {
            layout,
            gradient: score,
            matrix,
        } = self;
        for i in 0..layout.size() {
            score[i] = terms.d_du * precision * variance[layout.first(i)];
        }
        if layout.has_mean {
            score[layout.mean()] += terms.d_dm;
        }
        if is_student {
            let logarithm = f64x8::load_array(simd, terms.value.to_array().map(f64::ln));
            score[layout.size()] = logarithm.mul_add(0.5, terms.d_dnu);
        }
        for (i, row) in matrix.chunks_exact_mut(score.len()).enumerate() {
            let weighted = score[i] * weight;
            for (entry, &other) in row.iter_mut().zip(&score[..i + 1]) {
                *entry = weighted.mul_add(other, *entry);
            }
        }
    }

    #[inline(always)]
    fn add_to(&self, sums: &mut Sums) {
        let stride = self.layout.size() + 1;
        let (gradient, matrix) = (
            &mut sums.gradient[..stride],
            &mut sums.matrix[..stride * stride],
        );
        for i in 0..stride {
            gradient[i] += self.gradient[i].reduce_sum();
            for j in 0..stride {
                if j <= i {
                    matrix[i * stride + j] += self.matrix[i * stride + j].reduce_sum();
                }
            }
        }
    }
}

/// A sum of logarithms, kept as a product whose exponent is moved aside before it can overflow.
pub(super) struct LogSum<S: Simd> {
    mantissa: f64x8<S>,
    exponent: u64x8<S>,
}

impl<S: Simd> LogSum<S> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const ONE: u64 = 1.0_f64.to_bits();

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            mantissa: f64x8::splat(simd, 1.0),
            exponent: u64x8::splat(simd, 0),
        }
    }

    /// Adds the logarithms of positive, normal numbers.
    #[inline(always)]
    pub fn add(&mut self, values: f64x8<S>) {
        let bits = (self.mantissa * values).to_bits();
        // The subtraction wraps, as two's complement.
        self.exponent += (bits >> Self::FRACTION_BITS) - (Self::ONE >> Self::FRACTION_BITS);
        self.mantissa = f64x8::from_bits((bits & ((1 << Self::FRACTION_BITS) - 1)) | Self::ONE);
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        let exponents: [u64; LANES] = self.exponent.to_array();
        let exponent: i64 = exponents.into_iter().map(u64::cast_signed).sum();
        self.mantissa.reduce_product().ln() + exponent as f64 * std::f64::consts::LN_2
    }
}
