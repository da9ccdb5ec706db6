//! Anomaly detection in grey images, where NaN marks a pixel to ignore.

use garchkit_anomaly::{Example, Options, Raster, Target};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::{choice, pool, refusal};

/// Grey levels, in any layout. The detector converts them a tile at a time.
#[derive(FromPyObject)]
enum Image<'py> {
    Float32(PyReadonlyArray2<'py, f32>),
    UInt8(PyReadonlyArray2<'py, u8>),
    UInt16(PyReadonlyArray2<'py, u16>),
}

impl Image<'_> {
    fn raster(&self) -> Box<dyn Raster + '_> {
        match self {
            Self::Float32(array) => Box::new(array.as_array()),
            Self::UInt8(array) => Box::new(array.as_array()),
            Self::UInt16(array) => Box::new(array.as_array()),
        }
    }
}

/// Left, top, right and bottom.
type Edges = [f64; 4];

/// `x`, `y` and the score.
type Found = (f64, f64, f64);

#[pyclass(frozen, module = "garchkit._native")]
pub struct Detector(garchkit_anomaly::Detector);

#[pymethods]
impl Detector {
    #[new]
    fn new(
        py: Python,
        examples: Vec<(Image, Vec<(Edges, bool)>)>,
        method: &str,
        target_size: Option<f64>,
        intensity: Option<&str>,
        interference: &str,
        false_alarms_per_megapixel: Option<f64>,
    ) -> PyResult<Self> {
        let options = Options {
            method: choice(method)?,
            target_size_px: target_size,
            intensity: intensity.map(choice).transpose()?,
            interference: choice(interference)?,
            false_alarms_per_megapixel,
        };
        let target = |&([left, top, right, bottom], is_ignored): &(Edges, bool)| Target {
            left,
            top,
            right,
            bottom,
            is_ignored,
        };
        let rasters: Vec<_> = examples.iter().map(|(image, _)| image.raster()).collect();
        let examples: Vec<_> = (rasters.iter().zip(&examples))
            .map(|(raster, (_, boxes))| Example {
                image: &**raster,
                targets: boxes.iter().map(target).collect(),
            })
            .collect();
        let detector = pool::run(py, || match examples[..] {
            [] => garchkit_anomaly::Detector::new(&options),
            _ => garchkit_anomaly::Detector::learn(&examples, &options),
        })?;
        detector.map(Self).map_err(refusal)
    }

    /// The detections, and the warnings.
    fn detect(&self, py: Python, image: Image) -> PyResult<(Vec<Found>, Vec<String>)> {
        let image = image.raster();
        let image = &*image;
        let found = pool::run(py, || self.0.detect(image))?.map_err(refusal)?;
        let found = found.iter().map(|found| (found.x, found.y, found.score));
        Ok((found.collect(), self.0.warnings(image.size())))
    }
}
