//! Sequences with margins, so that a lag needs no special case at either end.

use std::slice::ChunksExactMut;

use fearless_simd::{f64x8, prelude::*};

use super::LANES;
use crate::Order;

/// The length of the margins before and after a signal, which every lag can reach into.
const MARGIN: usize = Order::MAX_LAGS.next_multiple_of(LANES);

/// Hands out the signals of one pass. Fresh memory for each pass would double the time of a fit.
pub struct Store<'s>(ChunksExactMut<'s, f64>);

impl<'s> Store<'s> {
    pub fn new(memory: &'s mut Vec<f64>, length: usize, count: usize) -> Self {
        let padded = length.next_multiple_of(LANES) + 2 * MARGIN;
        if memory.len() != count * padded {
            *memory = vec![0.0; count * padded];
        }
        Self(memory.chunks_exact_mut(padded))
    }

    /// A signal whose past always held `before`. Its body holds what an earlier pass left there.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, before: f64) -> Signal<'s, S> {
        let values = self.0.next().expect("the store was made large enough");
        values[..MARGIN].fill(before);
        Signal { simd, values }
    }
}

/// Adds to each value the taps' weights times the earlier results, in place.
///
/// Several at once hide the wait for each one's last value.
#[inline(always)]
pub fn feed_back<S: Simd, const N: usize>(signals: [&mut Signal<S>; N], taps: &[(usize, f64)]) {
    let end = signals[0].values.len() - MARGIN;
    let mut signals = signals.map(|signal| &mut signal.values[..end]);
    // The latest value stays in a register, since the next step waits for it.
    let (latest, older) = match taps {
        [] => return,
        [older @ .., (1, weight)] => (*weight, older),
        _ => (0.0, taps),
    };
    let mut last: [f64; N] = std::array::from_fn(|k| signals[k][MARGIN - 1]);
    for time in MARGIN..end {
        let mut sums: [f64; N] = std::array::from_fn(|k| signals[k][time]);
        for &(lag, weight) in older {
            for (sum, signal) in sums.iter_mut().zip(&signals) {
                *sum += weight * signal[time - lag];
            }
        }
        for ((last, sum), signal) in last.iter_mut().zip(sums).zip(&mut signals) {
            *last = sum + latest * *last;
            signal[time] = *last;
        }
    }
}

/// A value for each time, in whole vectors, between margins. The later margin holds zeros.
pub struct Signal<'s, S: Simd> {
    pub simd: S,
    values: &'s mut [f64],
}

impl<S: Simd> Signal<'_, S> {
    #[inline(always)]
    pub fn delayed(&self, lag: usize) -> &[f64] {
        &self.values[MARGIN - lag..self.values.len() - MARGIN - lag]
    }

    #[inline(always)]
    pub fn body(&self) -> &[f64] {
        self.delayed(0)
    }

    #[inline(always)]
    pub fn body_mut(&mut self) -> &mut [f64] {
        let end = self.values.len() - MARGIN;
        &mut self.values[MARGIN..end]
    }

    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = usize> + use<S> {
        (0..self.body().len()).step_by(LANES)
    }

    #[inline(always)]
    pub fn load(&self, time: usize) -> f64x8<S> {
        f64x8::from_slice(self.simd, &self.values[MARGIN + time..][..LANES])
    }

    #[inline(always)]
    pub fn store(&mut self, time: usize, vector: f64x8<S>) {
        self.values[MARGIN + time..][..LANES].copy_from_slice(&vector.to_array());
    }

    #[inline(always)]
    pub fn map<'s>(
        &self,
        store: &mut Store<'s>,
        before: f64,
        function: impl Fn(f64) -> f64,
    ) -> Signal<'s, S> {
        let mut result = store.take(self.simd, before);
        for (result, &value) in result.body_mut().iter_mut().zip(self.body()) {
            *result = function(value);
        }
        result
    }

    /// `constant`, plus each tap's weight times the delayed signal.
    #[inline(always)]
    pub fn convolve<'s>(
        &self,
        store: &mut Store<'s>,
        before: f64,
        constant: f64,
        taps: &[(usize, f64)],
    ) -> Signal<'s, S> {
        let mut result = self.map(store, before, |_| constant);
        for &(lag, weight) in taps {
            for (sum, value) in result.body_mut().iter_mut().zip(self.delayed(lag)) {
                *sum += weight * value;
            }
        }
        result
    }

    /// The sum over time of this signal times the other, delayed by `lag`.
    #[inline(always)]
    pub fn dot(&self, other: &Signal<S>, lag: usize) -> f64 {
        let (left, right) = (self.body().as_chunks().0, other.delayed(lag).as_chunks().0);
        let mut sums = [f64x8::splat(self.simd, 0.0); 2];
        for (&left, &right) in left.iter().zip(right) {
            let left = f64x8::load_array(self.simd, left);
            sums = [
                sums[1],
                left.mul_add(f64x8::load_array(self.simd, right), sums[0]),
            ];
        }
        (sums[0] + sums[1]).reduce_sum()
    }
}
