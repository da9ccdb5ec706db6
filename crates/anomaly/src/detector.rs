//! The detector: set it up once, then run it on any number of images.

use crate::detection::Detection;
use ndarray::{Array2, ArrayView2};
use serde::Serialize;

use crate::learn::{self, Parts};
use crate::peaks::{self, Peak};
use crate::raster::Restricted;
use crate::recipe::Kind;
use crate::sweep::{sweep, to_detection};
use crate::{Error, Example, Intensity, Method, Options, Raster};

/// What a detector settled on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// The method asked for.
    pub method: Method,
    /// For the default `guarded` or `likelihood-ratio`; otherwise the method's name.
    pub statistic: &'static str,
    /// Whether peaks are ranked by their likeness to the examples.
    pub ranked: bool,
    /// The side of a square as large as a target.
    pub target_size_px: f64,
    /// The side of the square of input pixels that makes a working pixel.
    pub block_px: usize,
    /// The scale of the grey levels.
    pub intensity: Intensity,
    /// The score that a detection must exceed. `None` if every peak is reported.
    pub threshold: Option<f64>,
}

/// A detector that is ready to run. It may be shared between threads.
pub struct Detector {
    parts: Parts,
    options: Options,
}

impl Detector {
    /// A detector for highlights and shadows of the target size.
    pub fn new(options: &Options) -> Result<Self, Error> {
        options.validate()?;
        Ok(Self {
            parts: learn::without_examples(options)?,
            options: *options,
        })
    }

    /// Learns the working scale, the targets' look and the threshold from labelled images.
    pub fn learn<R: Raster>(examples: &[Example<R>], options: &Options) -> Result<Self, Error> {
        options.validate()?;
        examples
            .iter()
            .flat_map(|example| &example.targets)
            .try_for_each(|target| target.validate())?;
        Ok(Self {
            parts: learn::from_examples(examples, options)?,
            options: *options,
        })
    }

    /// The score that clutter is expected to exceed at this rate.
    pub fn threshold(&self, false_alarms_per_megapixel: f64) -> f64 {
        let block_area_px = self.parts.recipe.scale.block_px.pow(2) as f64;
        self.parts
            .calibration
            .threshold(false_alarms_per_megapixel * 1e-6 * block_area_px)
    }

    /// The settings in use, whether given or learned.
    pub fn summary(&self) -> Summary {
        let recipe = &self.parts.recipe;
        Summary {
            method: self.options.method,
            statistic: match recipe.kind {
                Kind::Guarded => "guarded",
                Kind::Ratio { .. } => "likelihood-ratio",
                _ => self.options.method.id(),
            },
            ranked: self.parts.ranker.is_some(),
            target_size_px: recipe.target_size_px,
            block_px: recipe.scale.block_px,
            intensity: recipe.scale.intensity,
            threshold: self
                .options
                .false_alarms_per_megapixel
                .map(|rate| self.threshold(rate)),
        }
    }

    /// What should be said of a search of an image of this size, in rows and columns.
    pub fn warnings(&self, (rows, columns): (usize, usize)) -> Vec<String> {
        let size_px = self.parts.recipe.target_size_px;
        let mut warnings = Vec::new();
        if (rows.min(columns) as f64) < size_px {
            warnings.push(format!(
                "{columns} x {rows} pixels cannot hold a target of {size_px:.0}; \
                 set a smaller target size"
            ));
        }
        warnings
    }

    /// The detections in `image`, best first. Large images are read a tile at a time, on rayon's
    /// threads; the result does not depend on their number.
    pub fn detect(&self, image: &dyn Raster) -> Result<Vec<Detection>, Error> {
        self.run(image, None)
    }

    /// Also returns each working pixel's score before ranking. Masked pixels score zero.
    pub fn detect_with_map(
        &self,
        image: &dyn Raster,
    ) -> Result<(Vec<Detection>, Array2<f32>), Error> {
        let block_px = self.parts.recipe.scale.block_px;
        let (rows, columns) = image.size();
        let mut map = Array2::zeros((rows.div_ceil(block_px), columns.div_ceil(block_px)));
        Ok((self.run(image, Some(&mut map))?, map))
    }

    fn run(
        &self,
        image: &dyn Raster,
        map: Option<&mut Array2<f32>>,
    ) -> Result<Vec<Detection>, Error> {
        let Parts {
            recipe,
            screen,
            ranker,
            ..
        } = &self.parts;
        let rank = |peak: &mut Peak| {
            if let Some(ranker) = ranker {
                peak.score = ranker.rescore(peak);
            }
            peak.features = Vec::new();
        };
        let mut peaks = sweep(image, recipe.scale, &**screen, rank, map)?.peaks;
        if let Some(threshold) = self.summary().threshold {
            peaks.retain(|peak| f64::from(peak.score) > threshold);
            peaks = peaks::drop_side_lobes(peaks);
        }
        // Two tiles may each have kept a peak beside their common edge.
        let peaks = peaks::suppress(peaks);
        Ok(peaks
            .iter()
            .map(|peak| to_detection(peak, recipe.scale.block_px, image.size()))
            .collect())
    }
}

/// Finds the targets in one image, best first.
///
/// With no `examples` it looks for generic targets. Pixels are ignored where `mask` is false or
/// the image is not finite. For several images, make one [`Detector`].
pub fn detect(
    image: ArrayView2<f32>,
    examples: &[Example<ArrayView2<f32>>],
    mask: Option<ArrayView2<bool>>,
    options: &Options,
) -> Result<Vec<Detection>, Error> {
    if let Some(mask) = mask {
        let shapes = format!("{:?} against {:?}", mask.dim(), image.dim());
        Error::require(
            mask.dim() == image.dim(),
            "the mask's shape",
            "the image's",
            shapes,
        )?;
    }
    let detector = match examples {
        [] => Detector::new(options)?,
        _ => Detector::learn(examples, options)?,
    };
    match mask {
        Some(searched) => detector.detect(&Restricted {
            image: &image,
            searched: searched.view(),
        }),
        None => detector.detect(&image),
    }
}
