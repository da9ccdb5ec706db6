//! Carries the past variances across a whole stretch of a series in one step.
//!
//! Two runs over the same observations differ by d(t) = Σⱼ βⱼ·d(t−j). So d(t + L) = Σᵢ rᵢ·d(t + i),
//! where r(x) is the remainder of x^L on division by x^q − Σⱼ βⱼ·x^(q−j), and repeated squaring
//! finds it. Every number here is a jet, so derivatives are carried too.

use super::{LANES, Layout, Row};

/// Mends the variances in `starts`, where only the first lane's are right. `ends` is the state that
/// a run of `stretch` steps from `starts` has reached; each lane must begin where the last truly ends.
pub(super) fn chain_lanes(
    layout: Layout,
    beta: &[f64],
    stretch: usize,
    starts: &mut [Row],
    ends: &[Row],
) {
    let jet_len = layout.jet_len();
    let ring = Remainders::new(layout, beta);
    let mut remainders = vec![ring.power_of_x(stretch)];
    for older in 1..beta.len() {
        remainders.push(ring.times_x(&remainders[older - 1]));
    }
    // A remainder lists its terms, and a state its lags, the latest first.
    remainders.reverse();

    let mut error = vec![0.0; beta.len() * jet_len];
    for lane in 1..LANES {
        let mut state: Vec<f64> = ends[..error.len()]
            .iter()
            .map(|row| row[lane - 1])
            .collect();
        for (jet, remainder) in state.chunks_mut(jet_len).zip(&remainders) {
            for (term, past) in remainder.chunks(jet_len).zip(error.chunks(jet_len)) {
                add_product(layout, jet, term, past);
            }
        }
        for ((row, error), value) in starts.iter_mut().zip(&mut error).zip(state) {
            *error = value - row[lane];
            row[lane] = value;
        }
    }
}

/// Arithmetic on remainders. Each is q jets in a row, from that of x^(q−1) down to that of 1.
struct Remainders {
    layout: Layout,
    /// The remainder of x^q, whose terms are the βⱼ.
    overflow: Vec<f64>,
}

impl Remainders {
    fn new(layout: Layout, beta: &[f64]) -> Self {
        let mut overflow = vec![0.0; beta.len() * layout.jet_len()];
        for (lag, jet) in overflow.chunks_mut(layout.jet_len()).enumerate() {
            jet[0] = beta[lag];
            jet[layout.first(layout.variance_weight(lag))] = 1.0;
        }
        Self { layout, overflow }
    }

    fn power_of_x(&self, exponent: usize) -> Vec<f64> {
        let mut power = vec![0.0; self.overflow.len()];
        power[self.overflow.len() - self.layout.jet_len()] = 1.0;
        for bit in (0..=exponent.ilog2()).rev() {
            power = self.square(&power);
            if exponent >> bit & 1 == 1 {
                power = self.times_x(&power);
            }
        }
        power
    }

    /// By Horner's rule.
    fn square(&self, remainder: &[f64]) -> Vec<f64> {
        let mut square = vec![0.0; remainder.len()];
        for term in remainder.chunks(self.layout.jet_len()) {
            square = self.times_x(&square);
            self.add_multiple(&mut square, term, remainder);
        }
        square
    }

    fn times_x(&self, remainder: &[f64]) -> Vec<f64> {
        let (highest, rest) = remainder.split_at(self.layout.jet_len());
        let mut shifted = vec![0.0; remainder.len()];
        shifted[..rest.len()].copy_from_slice(rest);
        self.add_multiple(&mut shifted, highest, &self.overflow);
        shifted
    }

    fn add_multiple(&self, sum: &mut [f64], factor: &[f64], remainder: &[f64]) {
        for (sum, term) in sum
            .chunks_mut(factor.len())
            .zip(remainder.chunks(factor.len()))
        {
            add_product(self.layout, sum, factor, term);
        }
    }
}

/// Adds the product of two jets to `sum`, by Leibniz's rule.
fn add_product(layout: Layout, sum: &mut [f64], left: &[f64], right: &[f64]) {
    sum[0] += left[0] * right[0];
    for index in 1..layout.jet_len() {
        sum[index] += left[0] * right[index] + left[index] * right[0];
    }
    for i in 0..layout.size() {
        for j in 0..=i {
            let (at_i, at_j) = (layout.first(i), layout.first(j));
            sum[layout.second(i, j)] += left[at_i] * right[at_j] + left[at_j] * right[at_i];
        }
    }
}
