//! One channel of one block (RFC 9639, section 9.2): a constant, a prediction, or the samples as they are.

use super::bits::BitWriter;
use super::predictor::{COEFFICIENT_BITS, ORDER, Predictor};

const CONSTANT: u64 = 0;
const VERBATIM: u64 = 1 << 1;
const PREDICTED: u64 = (0b100000 | (ORDER as u64 - 1)) << 1;
/// A full block is cut into 2^4 partitions, each with its own Rice parameter.
const MAX_PARTITION_ORDER: u32 = 4;
const MIN_PARTITION_LEN: usize = 64;

#[derive(Default)]
pub(super) struct SubframeEncoder {
    windowed: Vec<f64>,
    folded: Vec<u32>,
    rice_parameters: Vec<u32>,
}

impl SubframeEncoder {
    /// Never takes more room than the samples as they are, and one byte.
    #[inline(always)]
    pub(super) fn encode(&mut self, samples: &[i32], bits: u32, writer: &mut BitWriter) {
        if samples.iter().all(|&sample| sample == samples[0]) {
            writer.put(CONSTANT, 8);
            return writer.put_signed(samples[0], bits);
        }
        let Some(predictor) = self.plan(samples, bits) else {
            writer.put(VERBATIM, 8);
            return samples
                .iter()
                .for_each(|&sample| writer.put_signed(sample, bits));
        };
        writer.put(PREDICTED, 8);
        samples[..ORDER]
            .iter()
            .for_each(|&sample| writer.put_signed(sample, bits));
        writer.put((COEFFICIENT_BITS - 1).into(), 4);
        writer.put(predictor.shift.into(), 5);
        predictor
            .coefficients
            .iter()
            .for_each(|&value| writer.put_signed(value, COEFFICIENT_BITS));

        // Parameters past 14 need the method with five-bit fields.
        let is_wide = self.rice_parameters.iter().any(|&parameter| parameter > 14);
        writer.put(is_wide.into(), 2);
        writer.put(self.rice_parameters.len().ilog2().into(), 4);
        for (values, &parameter) in partitions(&self.folded).zip(&self.rice_parameters) {
            writer.put(parameter.into(), 4 + u32::from(is_wide));
            writer.put_rice(values, parameter);
        }
    }

    /// Finds the predictor, residuals and Rice parameters, unless they would save nothing.
    #[inline(always)]
    fn plan(&mut self, samples: &[i32], bits: u32) -> Option<Predictor> {
        if samples.len() < MIN_PARTITION_LEN {
            return None;
        }
        let predictor = Predictor::fit(samples, &mut self.windowed);
        self.folded.resize(samples.len(), 0);
        if !predictor.fold_residuals(samples, &mut self.folded) {
            return None;
        }
        self.rice_parameters.clear();
        let mut most_bits = u64::from(ORDER as u32 * (bits + COEFFICIENT_BITS) + 15);
        for values in partitions(&self.folded) {
            let (count, sum) = (
                values.len() as u64,
                values.iter().map(|&value| u64::from(value)).sum::<u64>(),
            );
            let parameter = (sum / count).max(1).ilog2();
            most_bits += 5 + count * u64::from(parameter + 1) + (sum >> parameter);
            self.rice_parameters.push(parameter);
        }
        (most_bits < samples.len() as u64 * u64::from(bits)).then_some(predictor)
    }
}

/// Equal parts of the block, the first without the samples that start the predictor.
#[inline(always)]
fn partitions(folded: &[u32]) -> impl Iterator<Item = &[u32]> {
    let length = folded.len();
    let order = length
        .trailing_zeros()
        .min((length / MIN_PARTITION_LEN).ilog2())
        .min(MAX_PARTITION_ORDER);
    let parts = folded.chunks_exact(length >> order).enumerate();
    parts.map(|(index, part)| if index == 0 { &part[ORDER..] } else { part })
}
