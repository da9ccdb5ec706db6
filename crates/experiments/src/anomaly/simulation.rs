//! Simulated clutter with planted targets, where the truth is known.

use std::fmt;

use anyhow::Result;
use garchkit_anomaly::simulate::{Scene, Scenery, target_shape};
use garchkit_anomaly::{Method, matched_subspace_statistic};
use garchkit_garch_model::field::{self, FieldModel, Lag};
use ndarray::{Array2, s};
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::config::{Clutter, Config, Simulation};
use super::evaluation::{Set, Split};
use super::saved::{ClutterCheck, Illustration, NOMINAL_RATES, Picture, RESULTS_VERSION, Results};
use crate::results::Run;
use crate::source::Source;

pub struct Plan {
    settings: Simulation,
    sceneries: Vec<Scenery>,
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Simulation {
            fields,
            example_fields,
            side_px,
            clutter,
        } = &self.settings;
        write!(
            formatter,
            "{} kind(s) of clutter, each with {example_fields} example and {fields} test fields of {side_px} x {side_px} pixels",
            clutter.len()
        )
    }
}

impl Plan {
    pub(super) fn new(settings: &Simulation, source: &Source) -> Result<Self> {
        source.check_range("simulation.fields", settings.fields, 1..=1000)?;
        source.check_range(
            "simulation.example_fields",
            settings.example_fields,
            1..=1000,
        )?;
        source.check_range("simulation.side_px", settings.side_px, 48..=512)?;
        if settings.clutter.is_empty() {
            return Err(source.invalid("simulation", "add at least one [[simulation.clutter]]"));
        }
        let scenery = |clutter: &Clutter| -> Result<Scenery> {
            let model =
                FieldModel::isotropic(clutter.omega, clutter.arch, clutter.garch, &Lag::AXIAL)?;
            Ok(Scenery::new(model, settings.side_px, clutter.target_norm)?)
        };
        let sceneries = (settings.clutter.iter().enumerate())
            .map(|(index, clutter)| {
                scenery(clutter)
                    .map_err(|error| source.invalid(&format!("simulation.clutter.{index}"), error))
            })
            .collect::<Result<_>>()?;
        Ok(Self {
            settings: settings.clone(),
            sceneries,
        })
    }

    pub(super) fn compute(self, config: &Config, run: &Run) -> Result<Results> {
        let Simulation {
            fields,
            example_fields,
            ..
        } = self.settings;
        let splits = [Split {
            name: "the test fields".into(),
            scored: (0..fields).collect(),
            learned: (fields..fields + example_fields).collect(),
        }];
        let progress = run.progress(self.sceneries.len() * config.methods.len());
        let mut results = Results {
            version: RESULTS_VERSION,
            sets: Vec::new(),
            illustration: None,
            clutter_checks: Vec::new(),
        };
        for (index, (clutter, scenery)) in self
            .settings
            .clutter
            .iter()
            .zip(&self.sceneries)
            .enumerate()
        {
            let draw = |index: usize| scenery.draw(config.seed, index as u64);
            let scenes: Vec<Scene> = (0..fields + example_fields)
                .into_par_iter()
                .map(draw)
                .collect();
            let examples: Vec<_> = scenes.iter().map(|scene| scene.example.clone()).collect();
            let set = Set {
                name: &clutter.name,
                division: format!("the examples are {example_fields} other fields"),
                examples: &examples,
                splits: &splits,
            };
            results.sets.push(set.evaluate(config, &progress)?);
            if index == 0 {
                results.illustration = Some(illustrate(&set, &scenes[0], config)?);
            }
            let is_new = |earlier: &Clutter| parameters(earlier) != parameters(clutter);
            if self.settings.clutter[..index].iter().all(is_new) {
                results
                    .clutter_checks
                    .push(check(clutter, &scenes[..fields])?);
            }
        }
        Ok(results)
    }
}

fn parameters(clutter: &Clutter) -> [f64; 3] {
    [clutter.omega, clutter.arch, clutter.garch]
}

fn illustrate(set: &Set<Array2<f32>>, scene: &Scene, config: &Config) -> Result<Illustration> {
    let image = &scene.example.image;
    let score = |&method: &Method| {
        let detector = set.learn(&set.splits[0], &config.options(method))?;
        Ok((method, Picture::new(&detector.detect_with_map(image)?.1)))
    };
    Ok(Illustration {
        image: Picture::new(image),
        variances: Picture::new(&scene.variances.log10()),
        scores: config
            .methods
            .iter()
            .take(4)
            .map(score)
            .collect::<Result<_>>()?,
        boxes: (scene.example.targets.iter())
            .map(|target| {
                [target.left, target.top, target.right, target.bottom]
                    .map(|edge| edge / image.nrows() as f64)
            })
            .collect(),
    })
}

fn check(clutter: &Clutter, scenes: &[Scene]) -> Result<ClutterCheck> {
    let fit = |scene: &Scene| {
        let layers = scene
            .innovations
            .mapv(f64::from)
            .insert_axis(ndarray::Axis(0));
        let model = field::fit(layers.view(), &Lag::AXIAL)?.model;
        let [left, up] = [0, 1].map(|index| model.terms()[index]);
        Ok([
            model.omega(),
            left.arch.midpoint(up.arch),
            left.garch.midpoint(up.garch),
        ])
    };
    let fits: Vec<[f64; 3]> = scenes.par_iter().map(fit).collect::<Result<_>>()?;
    let mean_fit =
        [0, 1, 2].map(|index| fits.iter().map(|fit| fit[index]).sum::<f64>() / fits.len() as f64);

    let variance = (clutter.omega / (1.0 - 2.0 * (clutter.arch + clutter.garch))) as f32;
    let true_variances = |scene: &Scene| scene.variances.clone();
    let constant_variance = |scene: &Scene| Array2::from_elem(scene.variances.dim(), variance);
    Ok(ClutterCheck {
        name: clutter.name.clone(),
        parameters: [parameters(clutter), mean_fit],
        exceedances: [
            exceedances(scenes, true_variances)?,
            exceedances(scenes, constant_variance)?,
        ],
        tails: [
            tail(scenes, constant_variance),
            tail(scenes, true_variances),
        ],
    })
}

fn exceedances(scenes: &[Scene], variances: impl Fn(&Scene) -> Array2<f32>) -> Result<[f64; 2]> {
    let shape = [target_shape()];
    let reach = shape[0].nrows() as isize / 2;
    let mut statistics: Vec<f32> = Vec::new();
    for scene in scenes {
        let map = matched_subspace_statistic(
            scene.innovations.view(),
            variances(scene).view(),
            &shape,
            &[],
        )?;
        statistics.extend(map.slice(s![reach..-reach, reach..-reach]));
    }
    let null = ChiSquared::new(1.0)?;
    Ok(NOMINAL_RATES.map(|rate| share_above(&statistics, null.inverse_cdf(1.0 - rate))))
}

fn tail(scenes: &[Scene], variances: impl Fn(&Scene) -> Array2<f32>) -> Vec<(f64, f64)> {
    let sizes: Vec<f32> = scenes
        .iter()
        .flat_map(|scene| scene.innovations.abs() / variances(scene).sqrt())
        .collect();
    (0..=24)
        .map(|halves| f64::from(halves) / 2.0)
        .map(|level| (level, share_above(&sizes, level)))
        .collect()
}

fn share_above(values: &[f32], level: f64) -> f64 {
    values
        .iter()
        .filter(|&&value| f64::from(value) > level)
        .count() as f64
        / values.len() as f64
}
