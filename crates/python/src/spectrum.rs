//! The STFT, and what the estimators compute in each of its bins.

use garchkit_estimators::{Algorithm, Knowledge, parts, require_finite};
use garchkit_stft::Complex32;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ndarray::Axis};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::sample::Samples;
use crate::{choice, natural, refusal};

#[pyclass(frozen, module = "garchkit._native")]
pub struct Framing(garchkit_stft::Framing);

#[pymethods]
impl Framing {
    #[new]
    fn new(window: &str, frame_length: i64, hop: i64) -> PyResult<Self> {
        let (frame_len, hop) = (
            natural("the frame length", frame_length)?,
            natural("the hop", hop)?,
        );
        garchkit_stft::Framing::new(choice(window)?, frame_len, hop)
            .map(Self)
            .map_err(refusal)
    }

    fn analyze<'py>(
        &self,
        py: Python<'py>,
        samples: Samples,
    ) -> PyResult<Bound<'py, PyArray2<Complex32>>> {
        let signal = samples.to_floats()?;
        require_finite(&signal, 0, 1).map_err(refusal)?;
        // A failed allocation in Rust would end the interpreter.
        let count = self
            .0
            .frame_count(signal.len())
            .saturating_mul(self.0.bins());
        if Vec::<Complex32>::new().try_reserve_exact(count).is_err() {
            return Err(PyMemoryError::new_err(format!(
                "no room for {count} coefficients; use a longer hop"
            )));
        }
        Ok(py.detach(|| self.0.analyze(&signal)).into_pyarray(py))
    }

    fn synthesize<'py>(
        &self,
        py: Python<'py>,
        spectrum: PyReadonlyArray2<Complex32>,
        length: Option<i64>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (framing, spectrum) = (&self.0, spectrum.as_array());
        let (frames, bins) = spectrum.dim();
        if bins != framing.bins() {
            let (frame_len, needed) = (framing.frame_len(), framing.bins());
            return Err(refusal(format!(
                "frames of {frame_len} samples need a spectrum of shape (frames, {needed}), not ({frames}, {bins})"
            )));
        }
        let longest = (frames * framing.hop()).saturating_sub(framing.overlap());
        let length = length.map_or(Ok(longest), |length| natural("the length", length))?;
        if length > longest {
            return Err(refusal(format!(
                "{frames} frames hold at most {longest} samples, not {length}"
            )));
        }
        Ok(py
            .detach(|| framing.synthesize(spectrum, length))
            .into_pyarray(py))
    }
}

#[pyfunction]
pub fn trace<'py>(
    py: Python<'py>,
    spectrum: PyReadonlyArray2<Complex32>,
    framing: &Framing,
    rate: i64,
    algorithm: &str,
    presence: Option<PyReadonlyArray2<bool>>,
    noise_variance: Option<PyReadonlyArray1<f32>>,
) -> PyResult<Bound<'py, PyDict>> {
    let blind = choice::<Algorithm>(algorithm)?.parts().ok_or_else(|| {
        refusal(format!(
            "`{algorithm}` cannot be traced; choose an algorithm that is made of parts"
        ))
    })?;
    let rate = natural("the rate", rate)?;
    if !garchkit_estimators::RATES_HZ.contains(&rate) {
        return Err(refusal(garchkit_estimators::Error::Rate(rate)));
    }
    let mut composition = blind.composition;
    if presence.is_some() {
        composition = composition.with_presence(&parts::presence::oracle::PART);
    }
    if noise_variance.is_some() {
        composition = composition.with_noise(&parts::noise::oracle::PART);
    }
    let knowledge = Knowledge {
        presence: presence.as_ref().map(|mask| mask.as_array()),
        noise_variance: (noise_variance.as_ref())
            .map(|variance| variance.as_array().insert_axis(Axis(0))),
        ..blind.knowledge()
    };
    let noisy = spectrum.as_array();
    let trace = py
        .detach(|| garchkit_estimators::trace(composition, noisy, &framing.0, rate, &knowledge))
        .map_err(refusal)?;

    let fields = PyDict::new(py);
    fields.set_item("spectrum", trace.coefficients.into_pyarray(py))?;
    for (name, plane) in [
        ("noise_variance", trace.noise_variance),
        ("predicted_variance", trace.predicted_variance),
        ("speech_variance", trace.speech_variance),
        ("presence", trace.presence),
        ("gain", trace.gain),
    ] {
        fields.set_item(name, plane.into_pyarray(py))?;
    }
    Ok(fields)
}
