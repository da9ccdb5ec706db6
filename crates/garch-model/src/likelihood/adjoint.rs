//! The likelihood of a series under many lags, with its derivatives by the adjoint method.
//!
//! Jets cost lags³ for each observation. But the recursion is a linear filter F, with the β as its
//! feedback, and that gives the same derivatives for far less:
//!
//! - With s as the starting variance, ∂h/∂ω = F(1), ∂h/∂αᵢ = s·F(1) + F(ε² − s) delayed by i, and
//!   ∂h/∂βⱼ = s·F(1) + F(h − s) delayed by j. So four runs of F serve every parameter.
//! - A sum of ∂L/∂h times F(x) equals that of λ times x, where λ is ∂L/∂h run backwards through F.
//!   So no second derivative of h is ever formed.

use fearless_simd::{dispatch, f64x8, mask64x8, prelude::*};

use super::density::Family;
use super::signal::{Signal, Store, feed_back};
use super::sweep::LogSum;
use super::{Density, LANES, Layout, Sums};

/// The most signals that one sum takes from its store.
const SIGNAL_COUNT: usize = 15;

/// The Hessian's cost is the square of the number of weights that move, and few of those that are
/// zero end above it. So only this many, with the steepest slopes, may leave zero in one step.
const MAX_RISING_WEIGHTS: usize = 4;

/// A series under a model at one point of its parameter space.
pub(crate) struct Lagged<'a> {
    pub series: &'a [f64],
    pub layout: Layout,
    pub point: &'a [f64],
    pub density: Density,
    /// The starting variance, and its first two derivatives by the mean.
    pub start: [f64; 3],
}

/// What to add up.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// The cost alone.
    Cost,
    /// The cost, and its derivatives by the parameters that are free to move within these bounds.
    /// A weight that is held at zero gets a curvature of 1, no cross terms and no negative slope.
    Derivatives(&'a [(f64, f64)]),
    /// The outer products of each observation's gradient, less the weights that are zero.
    Scores,
}

impl Lagged<'_> {
    /// `scratch` starts empty, and serves every later call on the same series.
    pub fn sum(&self, wanted: Wanted, scratch: &mut Vec<f64>) -> Sums {
        let store = &mut Store::new(scratch, self.series.len(), SIGNAL_COUNT);
        dispatch!(garchkit_simd::level(), simd => self.sum_with(simd, wanted, store))
    }

    #[inline(always)]
    fn sum_with<S: Simd>(&self, simd: S, wanted: Wanted, store: &mut Store) -> Sums {
        let (layout, start) = (self.layout, self.start[0]);
        let (alpha, beta) = layout.split_weights(self.point);
        let (alpha, beta) = (taps(alpha), taps(beta));
        let mut sums = Sums::new(layout);

        let mut residuals = store.take(simd, 0.0);
        for (residual, value) in residuals.body_mut().iter_mut().zip(self.series) {
            *residual = value - self.point[layout.mean()];
        }
        let powers = residuals.map(store, start, |residual| residual * residual);
        let mut variances = powers.convolve(store, start, self.point[Layout::LEVEL], &alpha);
        feed_back([&mut variances], &beta);
        let local = self.add_densities(&residuals, &variances, wanted, store, &mut sums);
        if matches!(wanted, Wanted::Cost) {
            return sums;
        }

        let power_slopes = residuals.map(store, self.start[1], |residual| -2.0 * residual);
        let mut slopes = Slopes {
            layout,
            start,
            d_dlevel: residuals.map(store, 0.0, |_| 1.0),
            d_dalpha: powers.map(store, 0.0, |power| power - start),
            d_dbeta: variances.map(store, 0.0, |variance| variance - start),
            d_dmean: power_slopes.convolve(store, self.start[1], 0.0, &alpha),
        };
        let Slopes {
            d_dlevel,
            d_dalpha,
            d_dbeta,
            d_dmean,
            ..
        } = &mut slopes;
        feed_back([d_dlevel, d_dalpha, d_dbeta, d_dmean], &beta);
        let Wanted::Derivatives(bounds) = wanted else {
            self.add_scores(&slopes, &local, store, &mut sums);
            return sums;
        };

        let mut adjoint = local.d_dh.map(store, 0.0, |slope| slope);
        adjoint.body_mut().reverse();
        feed_back([&mut adjoint], &beta);
        adjoint.body_mut().reverse();
        let (mean, stride) = (layout.mean(), layout.size() + 1);
        let adjoint_sum = |count: usize| adjoint.body()[..count].iter().sum::<f64>();
        sums.gradient[Layout::LEVEL] = local.d_dh.dot(&slopes.d_dlevel, 0);
        sums.gradient[mean] += local.d_dh.dot(&slopes.d_dmean, 0);
        for index in layout.weights().filter(|&index| bounds[index].1 > 0.0) {
            let (is_beta, lag) = lag_of(layout, index);
            sums.gradient[index] = adjoint.dot(if is_beta { &variances } else { &powers }, lag);
        }
        let mut zeros: Vec<usize> = layout.weights().filter(|&i| self.point[i] <= 0.0).collect();
        zeros.sort_by(|&i, &j| sums.gradient[i].total_cmp(&sums.gradient[j]));
        let rising = zeros.iter().take_while(|&&i| sums.gradient[i] < 0.0);
        let held = &zeros[rising.count().min(MAX_RISING_WEIGHTS)..];
        let mut moving = vec![Layout::LEVEL];
        for index in layout.weights() {
            if held.contains(&index) {
                sums.gradient[index] = sums.gradient[index].max(0.0);
                sums.matrix[index * stride + index] = sums.count;
                continue;
            }
            moving.push(index);
            let (is_beta, lag) = lag_of(layout, index);
            let (input, own_bend) = match is_beta {
                true => (&slopes.d_dmean, 0.0),
                false => (&power_slopes, 2.0),
            };
            sums.matrix[mean * stride + index] = adjoint.dot(input, lag);
            let early = adjoint_sum(lag.min(self.series.len()));
            let bend = own_bend * (sums.gradient[Layout::LEVEL] - early) + self.start[2] * early;
            sums.matrix[mean * stride + mean] += self.point[index] * bend;
        }
        moving.push(mean);
        self.add_curvature(&slopes, &local, &adjoint, &moving, store, &mut sums);
        sums
    }

    /// Adds the cost and the derivatives that do not pass through h, and returns those that do.
    #[inline(always)]
    fn add_densities<'s, S: Simd>(
        &self,
        residuals: &Signal<S>,
        variances: &Signal<S>,
        wanted: Wanted,
        store: &mut Store<'s>,
        sums: &mut Sums,
    ) -> Local<'s, S> {
        let (simd, density, length) = (residuals.simd, self.density, self.series.len());
        let is_student = density.degrees_of_freedom().is_some();
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        let (mut log_variances, mut log_tails) = (LogSum::new(simd), LogSum::new(simd));
        let [
            mut cost,
            mut d_dm,
            mut d2_dm_dm,
            mut d_dnu,
            mut d2_dm_dnu,
            mut d2_dnu_dnu,
        ] = [zero; 6];
        let mut local = Local {
            d_dh: store.take(simd, 0.0),
            d2_dh_dh: store.take(simd, 0.0),
            with_mean: store.take(simd, 0.0),
            with_freedom: store.take(simd, 0.0),
        };
        for time in (0..length).step_by(LANES) {
            let counted = mask64x8::from_bitmask(simd, (1 << (length - time).min(LANES)) - 1);
            let (weight, residual) = (counted.select(one, zero), residuals.load(time));
            let variance = counted.select(variances.load(time), one);
            let precision = one / variance;
            let terms = density.terms(simd, residual * residual, residual, precision);
            log_variances.add(variance);
            if is_student {
                log_tails.add(counted.select(terms.value, one));
            } else {
                cost += terms.value * weight;
            }
            let per_variance = precision * weight;
            let (with_mean, with_freedom) = match wanted {
                Wanted::Cost => continue,
                Wanted::Derivatives(_) => (
                    terms.d2_du_dm * per_variance,
                    terms.d2_du_dnu * per_variance,
                ),
                Wanted::Scores => {
                    let logarithm = f64x8::load_array(simd, terms.value.to_array().map(f64::ln));
                    (
                        terms.d_dm * weight,
                        (logarithm * 0.5 + terms.d_dnu) * weight,
                    )
                }
            };
            local.d_dh.store(time, terms.d_du * per_variance);
            let d2_dh_dh = (terms.d2_du_du - terms.d_du) * per_variance * precision;
            local.d2_dh_dh.store(time, d2_dh_dh);
            local.with_mean.store(time, with_mean);
            d_dm += terms.d_dm * weight;
            d2_dm_dm += terms.d2_dm_dm * weight;
            if is_student {
                local.with_freedom.store(time, with_freedom);
                d_dnu += terms.d_dnu * weight;
                d2_dm_dnu += terms.d2_dm_dnu * weight;
                d2_dnu_dnu += terms.d2_dnu_dnu * weight;
            }
        }
        let (mean, freedom) = (self.layout.mean(), self.layout.size());
        sums.count = length as f64;
        sums.cost = cost.reduce_sum()
            + density.log_weight * log_variances.total()
            + density.constant * sums.count;
        sums.gradient[mean] = d_dm.reduce_sum();
        sums.matrix[mean * (freedom + 1) + mean] = d2_dm_dm.reduce_sum();
        if let Family::Student { exponent, .. } = density.family {
            sums.cost += exponent * log_tails.total();
            sums.gradient[freedom] = d_dnu.reduce_sum() + 0.5 * log_tails.total();
            sums.matrix[freedom * (freedom + 1) + mean] = d2_dm_dnu.reduce_sum();
            sums.matrix[freedom * (freedom + 1) + freedom] = d2_dnu_dnu.reduce_sum();
        }
        local
    }

    /// Adds the terms of the Hessian that hold a first derivative of h.
    #[inline(always)]
    fn add_curvature<S: Simd>(
        &self,
        slopes: &Slopes<S>,
        local: &Local<S>,
        adjoint: &Signal<S>,
        moving: &[usize],
        store: &mut Store,
        sums: &mut Sums,
    ) {
        let layout = self.layout;
        let (mean, freedom, stride) = (layout.mean(), layout.size(), layout.size() + 1);
        let (mut slope, mut row) = (store.take(adjoint.simd, 0.0), store.take(adjoint.simd, 0.0));
        for (position, &i) in moving.iter().enumerate() {
            let delay = |index| Some(lag_of(layout, index)).filter(|_| index < mean);
            let beta_lag = |index| delay(index).and_then(|(is_beta, lag)| is_beta.then_some(lag));
            slopes.write(i, &mut slope);
            let own_lag = beta_lag(i);
            for time in row.blocks() {
                let mut value = slope.load(time) * local.d2_dh_dh.load(time);
                if let Some(lag) = own_lag {
                    value += adjoint.load(time + lag);
                } else if i == mean {
                    value += local.with_mean.load(time);
                }
                row.store(time, value);
            }
            let with_level = row.dot(&slopes.d_dlevel, 0);
            for &j in &moving[..=position] {
                let entry = &mut sums.matrix[i * stride + j];
                *entry += slopes.dot(j, &row, with_level);
                if let Some(lag) = beta_lag(j).filter(|_| i != mean) {
                    *entry += adjoint.dot(&slope, lag);
                }
            }
            if self.density.degrees_of_freedom().is_some() {
                sums.matrix[freedom * stride + i] += local.with_freedom.dot(&slope, 0);
            }
        }
        sums.matrix[mean * stride + mean] += local.with_mean.dot(&slopes.d_dmean, 0);
    }

    #[inline(always)]
    fn add_scores<S: Simd>(
        &self,
        slopes: &Slopes<S>,
        local: &Local<S>,
        store: &mut Store,
        sums: &mut Sums,
    ) {
        let (layout, stride) = (self.layout, self.layout.size() + 1);
        let is_free = |&i: &usize| !layout.weights().contains(&i) || self.point[i] > 0.0;
        let write_score = |index: usize, score: &mut Signal<S>| {
            if index == layout.size() {
                return score.body_mut().copy_from_slice(local.with_freedom.body());
            }
            slopes.write(index, score);
            let direct = f64::from(index == layout.mean());
            let terms = local.d_dh.body().iter().zip(local.with_mean.body());
            for (score, (d_dh, d_dm)) in score.body_mut().iter_mut().zip(terms) {
                *score = *score * d_dh + direct * d_dm;
            }
        };
        let (mut row, mut column) = (
            store.take(local.d_dh.simd, 0.0),
            store.take(local.d_dh.simd, 0.0),
        );
        for i in (0..self.point.len()).filter(is_free) {
            write_score(i, &mut row);
            for j in (0..=i).filter(is_free) {
                write_score(j, &mut column);
                sums.matrix[i * stride + j] = row.dot(&column, 0);
            }
        }
    }
}

/// Each observation's derivatives of its cost, by its variance h.
struct Local<'s, S: Simd> {
    d_dh: Signal<'s, S>,
    d2_dh_dh: Signal<'s, S>,
    /// By h and μ; for scores, by μ alone.
    with_mean: Signal<'s, S>,
    /// By h and ν; for scores, by ν alone.
    with_freedom: Signal<'s, S>,
}

/// The four filtered signals of which every first derivative of h is made.
struct Slopes<'s, S: Simd> {
    layout: Layout,
    start: f64,
    d_dlevel: Signal<'s, S>,
    d_dalpha: Signal<'s, S>,
    d_dbeta: Signal<'s, S>,
    d_dmean: Signal<'s, S>,
}

impl<'s, S: Simd> Slopes<'s, S> {
    /// A derivative as a multiple of F(1), plus a signal with its delay.
    #[inline(always)]
    fn parts(&self, index: usize) -> (f64, &Signal<'s, S>, usize) {
        match lag_of(self.layout, index) {
            _ if index == Layout::LEVEL => (0.0, &self.d_dlevel, 0),
            _ if index == self.layout.mean() => (0.0, &self.d_dmean, 0),
            (false, lag) => (self.start, &self.d_dalpha, lag),
            (true, lag) => (self.start, &self.d_dbeta, lag),
        }
    }

    #[inline(always)]
    fn write(&self, index: usize, slope: &mut Signal<S>) {
        let (multiple, signal, lag) = self.parts(index);
        let terms = self.d_dlevel.body().iter().zip(signal.delayed(lag));
        for (slope, (d_dlevel, own)) in slope.body_mut().iter_mut().zip(terms) {
            *slope = multiple * d_dlevel + own;
        }
    }

    /// The product of a derivative with `row`, whose product with F(1) is `with_level`.
    #[inline(always)]
    fn dot(&self, index: usize, row: &Signal<S>, with_level: f64) -> f64 {
        let (multiple, signal, lag) = self.parts(index);
        multiple * with_level + row.dot(signal, lag)
    }
}

/// Whether a weight is a β, and its lag from 1.
#[inline(always)]
fn lag_of(layout: Layout, index: usize) -> (bool, usize) {
    match index.checked_sub(layout.variance_weight(0)) {
        Some(older) => (true, older + 1),
        None => (false, index),
    }
}

/// The weights that are not zero, with their lags, the oldest first.
fn taps(weights: &[f64]) -> Vec<(usize, f64)> {
    let lagged = (1..weights.len() + 1).zip(weights.iter().copied()).rev();
    lagged.filter(|&(_, weight)| weight != 0.0).collect()
}
