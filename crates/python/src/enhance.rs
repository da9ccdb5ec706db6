//! Blind enhancement. Samples are converted a piece at a time, while they are in the cache.

use garchkit_estimators::{Algorithm, AlignedEnhancer, Model, Options, Start, require_finite};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::sample::{Sample, Samples, load, with_slice};
use crate::{choice, natural, refusal};

const PIECE_LEN: usize = 4_096;

/// Samples of the input's type, and the warning if some saturated.
type Cleaned<'py> = (Bound<'py, PyAny>, Option<String>);

#[pyfunction]
pub fn algorithms() -> Vec<String> {
    Algorithm::all().map(String::from).collect()
}

/// The algorithm's id, the attenuation limit in dB, the contents of a model file, and whether the
/// channels are linked.
#[derive(FromPyObject)]
pub struct Choices(Option<String>, f32, Option<PyBackedBytes>, bool);

impl Choices {
    fn options(self) -> PyResult<Options> {
        let Self(algorithm, max_attenuation_db, model, link_channels) = self;
        Ok(Options {
            algorithm: algorithm
                .as_deref()
                .map_or(Ok(Algorithm::default()), choice)?,
            max_attenuation_db,
            link_channels,
            model: model
                .as_deref()
                .map(Model::from_bytes)
                .transpose()
                .map_err(refusal)?,
        })
    }
}

/// Lets `fill` write an array as long as `input`, without the GIL.
fn filled_like<'py, T: Sample>(
    py: Python<'py>,
    input: &[T],
    fill: impl FnOnce(&mut [T]) -> PyResult<u64> + Send,
) -> PyResult<Cleaned<'py>> {
    let array = PyArray1::<T>::zeros(py, input.len(), false);
    let mut borrowed = array.readwrite();
    let output = borrowed.as_slice_mut()?;
    let clipped = py.detach(|| fill(output))?;
    let warning = (clipped > 0).then(|| garchkit_audio::Warning::Clipped(clipped).to_string());
    Ok((array.into_any(), warning))
}

#[pyfunction]
pub fn enhance<'py>(
    py: Python<'py>,
    samples: Samples<'py>,
    rate: i64,
    channels: usize,
    choices: Choices,
    noise: Option<Samples<'py>>,
) -> PyResult<Cleaned<'py>> {
    let (rate, options) = (natural("the rate", rate)?, choices.options()?);
    let noise = noise.as_ref().map(Samples::to_floats).transpose()?;
    let start = noise.as_deref().map_or(Start::default(), Start::Noise);
    with_slice!(samples, input => filled_like(py, input, |output| {
        let enhancer = AlignedEnhancer::new(rate, channels, &options, start).map_err(refusal)?;
        enhance_into(enhancer, channels, input, output)
    }))
}

fn enhance_into<T: Sample>(
    mut enhancer: AlignedEnhancer,
    channels: usize,
    input: &[T],
    output: &mut [T],
) -> PyResult<u64> {
    let (mut floats, mut ready) = (Vec::new(), Vec::new());
    let (mut written, mut clipped) = (0, 0);
    for (index, piece) in input.chunks(PIECE_LEN).enumerate() {
        load(piece, &mut floats);
        require_finite(&floats, index * PIECE_LEN, channels).map_err(refusal)?;
        enhancer.push(&floats, &mut ready);
        clipped += Sample::store(&ready, &mut output[written..]);
        written += ready.len();
        ready.clear();
    }
    enhancer.finish(&mut ready);
    Ok(clipped + Sample::store(&ready, &mut output[written..]))
}

#[pyclass(module = "garchkit._native")]
pub struct Enhancer {
    enhancer: garchkit_estimators::Enhancer,
    floats: Vec<f32>,
}

#[pymethods]
impl Enhancer {
    #[new]
    fn new(rate: i64, channels: i64, choices: Choices) -> PyResult<Self> {
        let (rate, channels) = (
            natural("the rate", rate)?,
            natural("the number of channels", channels)?,
        );
        let enhancer = garchkit_estimators::Enhancer::new(rate, channels, &choices.options()?);
        Ok(Self {
            enhancer: enhancer.map_err(refusal)?,
            floats: Vec::new(),
        })
    }

    fn latency(&self) -> usize {
        self.enhancer.latency()
    }

    fn process<'py>(&mut self, py: Python<'py>, samples: Samples<'py>) -> PyResult<Cleaned<'py>> {
        with_slice!(samples, input => filled_like(py, input, |output| {
            let mut clipped = 0;
            for (piece, output) in input.chunks(PIECE_LEN).zip(output.chunks_mut(PIECE_LEN)) {
                load(piece, &mut self.floats);
                self.enhancer.process(&mut self.floats);
                clipped += Sample::store(&self.floats, output);
            }
            Ok(clipped)
        }))
    }

    fn prime(&mut self, py: Python, samples: Samples) -> PyResult<()> {
        let opening = samples.to_floats()?;
        py.detach(|| self.enhancer.prime(&opening));
        Ok(())
    }

    fn prime_with_noise(&mut self, py: Python, samples: Samples) -> PyResult<()> {
        let noise = samples.to_floats()?;
        py.detach(|| self.enhancer.prime_with_noise(&noise))
            .map_err(refusal)
    }

    fn set_max_attenuation_db(&mut self, limit_db: f32) -> PyResult<()> {
        self.enhancer
            .set_max_attenuation_db(limit_db)
            .map_err(refusal)
    }

    fn reset(&mut self) {
        self.enhancer.reset();
    }
}
