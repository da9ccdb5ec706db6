//! Linear prediction by the autocorrelation method (RFC 9639, section 9.2.6).

pub(super) const ORDER: usize = 8;
pub(super) const COEFFICIENT_BITS: u32 = 15;

/// Sums run in this many lanes whatever the instruction set, so that the file does not depend on it.
const LANES: usize = 8;

/// Predicts a sample as `Σ coefficients[i] · sample[n − 1 − i] >> shift`.
pub(super) struct Predictor {
    pub coefficients: [i32; ORDER],
    pub shift: u32,
}

impl Predictor {
    #[inline(always)]
    pub(super) fn fit(samples: &[i32], scratch: &mut Vec<f64>) -> Self {
        Self::quantize(levinson_durbin(autocorrelation(samples, scratch)))
    }

    fn quantize(exact: [f64; ORDER]) -> Self {
        let limit = f64::from((1 << (COEFFICIENT_BITS - 1)) - 1);
        let largest = exact
            .iter()
            .fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let shift = ((limit / largest) as u32).max(1).ilog2().min(15);
        // Each rounding error passes to the next coefficient, which keeps the gain at low frequencies.
        let mut error = 0.0;
        let coefficients = exact.map(|value| {
            let wanted = value * f64::from(1 << shift) + error;
            let rounded = wanted.round().clamp(-limit, limit);
            error = wanted - rounded;
            rounded as i32
        });
        Self {
            coefficients,
            shift,
        }
    }

    /// Stores the errors of prediction from sample `ORDER` on, folded to 0, −1, 1, −2... = 0, 1, 2, 3...
    /// Says whether all fit in 32 bits, as the format demands.
    #[inline(always)]
    pub(super) fn fold_residuals(&self, samples: &[i32], folded: &mut [u32]) -> bool {
        let mut all_bits = 0;
        for (folded, window) in folded[ORDER..]
            .iter_mut()
            .zip(samples.array_windows::<{ ORDER + 1 }>())
        {
            let mut prediction = 0;
            for (lag, &coefficient) in self.coefficients.iter().enumerate() {
                prediction += i64::from(coefficient) * i64::from(window[ORDER - 1 - lag]);
            }
            let residual = i64::from(window[ORDER]) - (prediction >> self.shift);
            let value = (residual << 1) ^ (residual >> 63);
            all_bits |= value;
            *folded = value as u32;
        }
        all_bits < 1 << 31
    }
}

/// Of the samples under a Welch window.
#[inline(always)]
fn autocorrelation(samples: &[i32], windowed: &mut Vec<f64>) -> [f64; ORDER + 1] {
    let padded_len = samples.len().next_multiple_of(LANES);
    windowed.resize(padded_len + ORDER, 0.0);
    windowed[samples.len()..].fill(0.0);
    let length = samples.len() as i32;
    for ((windowed, &sample), index) in windowed.iter_mut().zip(samples).zip(0..length) {
        *windowed = f64::from(sample) * f64::from((index + 1) * (length - index));
    }
    let mut sums = [0.0; ORDER + 1];
    for (lag, sum) in sums.iter_mut().enumerate() {
        let mut lanes = [0.0; LANES];
        let later = windowed[lag..].as_chunks::<LANES>().0;
        for (now, later) in windowed[..padded_len]
            .as_chunks::<LANES>()
            .0
            .iter()
            .zip(later)
        {
            for lane in 0..LANES {
                lanes[lane] += now[lane] * later[lane];
            }
        }
        *sum = lanes.iter().sum();
    }
    sums
}

fn levinson_durbin(autocorrelation: [f64; ORDER + 1]) -> [f64; ORDER] {
    let mut coefficients = [0.0; ORDER];
    let mut error = autocorrelation[0];
    for order in 0..ORDER {
        if error <= 0.0 {
            break;
        }
        let explained: f64 = (0..order)
            .map(|lag| coefficients[lag] * autocorrelation[order - lag])
            .sum();
        let reflection = (autocorrelation[order + 1] - explained) / error;
        let previous = coefficients;
        for lag in 0..order {
            coefficients[lag] -= reflection * previous[order - 1 - lag];
        }
        coefficients[order] = reflection;
        error *= 1.0 - reflection * reflection;
    }
    coefficients
}
