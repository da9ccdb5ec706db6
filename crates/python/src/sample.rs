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
    fn from_float(value: f32) -> Self;

    /// Whether [`Self::from_float`] saturates.
    fn clips(_value: f32) -> bool {
        false
    }
}

impl Sample for f32 {
    fn to_float(self) -> f32 {
        self
    }

    fn from_float(value: f32) -> Self {
        value
    }
}

impl Sample for f64 {
    fn to_float(self) -> f32 {
        self as f32
    }

    fn from_float(value: f32) -> Self {
        value.into()
    }
}

const INT16_FULL_SCALE: f32 = 32_768.0;

impl Sample for i16 {
    fn to_float(self) -> f32 {
        f32::from(self) / INT16_FULL_SCALE
    }

    fn from_float(value: f32) -> Self {
        // Adding 1.5·2²³ rounds to the nearest integer and leaves it in the low bits, which vectorises.
        const ROUNDER: f32 = (3 << 22) as f32;
        let scaled = (value * INT16_FULL_SCALE).clamp(-INT16_FULL_SCALE, INT16_FULL_SCALE - 1.0);
        (scaled + ROUNDER).to_bits() as i16
    }

    fn clips(value: f32) -> bool {
        (value * INT16_FULL_SCALE).abs() > INT16_FULL_SCALE + 0.5
    }
}

/// Converts `floats` into the start of `output`, and counts those that saturate.
pub fn store<T: Sample>(floats: &[f32], output: &mut [T]) -> usize {
    for (sample, &value) in output.iter_mut().zip(floats) {
        *sample = T::from_float(value);
    }
    floats
        .iter()
        .map(|&value| u32::from(T::clips(value)))
        .sum::<u32>() as usize
}

/// Replaces `floats` with a converted piece of audio.
pub fn load<T: Sample>(piece: &[T], floats: &mut Vec<f32>) {
    floats.clear();
    floats.extend(piece.iter().map(|sample| sample.to_float()));
}
