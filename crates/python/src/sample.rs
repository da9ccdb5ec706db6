//! The sample types that audio arrays may have.

use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

/// Interleaved samples, in one piece of memory.
#[derive(FromPyObject)]
pub enum Samples<'py> {
    Float32(PyReadonlyArray1<'py, f32>),
    Float64(PyReadonlyArray1<'py, f64>),
    Int16(PyReadonlyArray1<'py, i16>),
}

/// Evaluates an expression with `$slice` bound to the samples, whichever type they have.
macro_rules! with_slice {
    ($samples:expr, $slice:ident => $body:expr) => {
        match &$samples {
            Samples::Float32(array) => with_slice!(@bind array, $slice => $body),
            Samples::Float64(array) => with_slice!(@bind array, $slice => $body),
            Samples::Int16(array) => with_slice!(@bind array, $slice => $body),
        }
    };
    (@bind $array:ident, $slice:ident => $body:expr) => {{
        let $slice = $array.as_slice()?;
        $body
    }};
}
pub(crate) use with_slice;

impl Samples<'_> {
    /// A copy in which full scale is ±1.
    pub fn to_floats(&self) -> PyResult<Vec<f32>> {
        Ok(with_slice!(self, samples => samples.iter().map(|sample| sample.to_float()).collect()))
    }
}

pub trait Sample: Element + Copy {
    fn to_float(self) -> f32;

    /// Converts `floats` into the start of `output`, and counts those that saturate.
    fn store(floats: &[f32], output: &mut [Self]) -> u64;
}

impl Sample for f32 {
    fn to_float(self) -> f32 {
        self
    }

    fn store(floats: &[f32], output: &mut [Self]) -> u64 {
        output[..floats.len()].copy_from_slice(floats);
        0
    }
}

impl Sample for f64 {
    fn to_float(self) -> f32 {
        self as f32
    }

    fn store(floats: &[f32], output: &mut [Self]) -> u64 {
        output
            .iter_mut()
            .zip(floats)
            .for_each(|(sample, &value)| *sample = value.into());
        0
    }
}

const INT16_FULL_SCALE: f32 = 32_768.0;

impl Sample for i16 {
    fn to_float(self) -> f32 {
        f32::from(self) / INT16_FULL_SCALE
    }

    fn store(floats: &[f32], output: &mut [Self]) -> u64 {
        let mut integers = Vec::new();
        let saturated = garchkit_audio::quantize(floats, 16, &mut integers);
        output
            .iter_mut()
            .zip(integers)
            .for_each(|(sample, integer)| *sample = integer as i16);
        saturated
    }
}

/// Replaces `floats` with a converted piece of audio.
pub fn load<T: Sample>(piece: &[T], floats: &mut Vec<f32>) {
    floats.clear();
    floats.extend(piece.iter().map(|sample| sample.to_float()));
}
