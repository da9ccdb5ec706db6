//! Changing the sample rate.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use crate::checks::checked_rate;
use crate::{Error, MAX_LOADED_SAMPLES, Result};

/// The least length of the filter, in samples of the lower rate. It sets the width of the passband.
const MIN_FILTER_SAMPLES: usize = 1024;

/// Resamples one channel. The result is aligned in time with the input, and holds
/// ⌈length · `to_hz` / `from_hz`⌉ samples. The passband is flat to 95% of the lower Nyquist frequency.
pub fn resample(samples: &[f32], from_hz: u32, to_hz: u32) -> Result<Vec<f32>> {
    let (from, to) = (
        checked_rate(from_hz.into())? as usize,
        checked_rate(to_hz.into())? as usize,
    );
    if from == to || samples.is_empty() {
        return Ok(samples.to_vec());
    }
    let length = (samples.len() as u64 * to as u64).div_ceil(from as u64);
    if length > MAX_LOADED_SAMPLES as u64 {
        return Err(Error::TooLongToLoad);
    }
    // The rates' sample grids meet once a period. An even count of periods makes the filter's
    // delay a whole number of samples, and a power of two makes its transforms quick.
    let periods_per_second = greatest_common_divisor(from, to);
    let periods = MIN_FILTER_SAMPLES
        .div_ceil(from.min(to) / periods_per_second)
        .next_power_of_two()
        .max(2);
    let chunk = periods * (from / periods_per_second);
    let mut resampler = Fft::new_custom(
        from,
        to,
        chunk,
        1,
        1,
        WindowFunction::BlackmanHarris2,
        FixedSync::Both,
    )
    .expect("the rates and the chunk are positive");
    let input =
        InterleavedSlice::new(samples, 1, samples.len()).expect("the slice has this length");
    let mut output = resampler
        .process_all(&input, samples.len(), None)
        .expect("the input is mono")
        .take_data();
    output.resize(length as usize, 0.0);
    Ok(output)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}
