//! The figures of a detection experiment.

use anyhow::Result;
use garchkit_anomaly::Method;
use garchkit_plot::{Axis, ColorMap, ColorScale, Figure, HeatMap, Panel, Series};
use statrs::distribution::{ContinuousCDF, Normal};

use super::evaluation::{Row, SetResult};
use super::saved::{ClutterCheck, Illustration, Picture};

pub fn roc(sets: &[SetResult]) -> Figure {
    let panel = |set: &SetResult, has_examples: bool| {
        let curve = |row: &Row| {
            let style = Method::ALL.iter().position(|&method| method == row.method);
            Series::line(row.curve.iter().copied())
                .label(row.method.id())
                .style(style.unwrap_or(0))
        };
        let rows: Vec<_> = set
            .rows
            .iter()
            .filter(|row| row.has_examples == has_examples)
            .collect();
        let taught = if has_examples {
            "with examples"
        } else {
            "from the size alone"
        };
        (!rows.is_empty()).then(|| {
            Panel::new(
                Axis::new("False alarms an image").log(),
                Axis::new("Detection rate").range(-0.02, 1.02),
            )
            .title(format!("{}, {taught}", set.name))
            .with_all(rows.into_iter().map(curve))
        })
    };
    let panels: Vec<Panel> = sets
        .iter()
        .flat_map(|set| [panel(set, true), panel(set, false)])
        .flatten()
        .collect();
    Figure::grid(panels.len().min(2), panels).lettered()
}

pub fn tails(checks: &[ClutterCheck]) -> Figure {
    let normal = Normal::standard();
    let panel = |check: &ClutterCheck| {
        let [raw, standardised] = check.tails.clone();
        let gaussian: Vec<_> = raw
            .iter()
            .map(|&(level, _)| (level, 2.0 * normal.sf(level)))
            .collect();
        Panel::new(
            "Size (standard deviations)",
            Axis::new("Share of pixels beyond").log().range(1e-6, 1.0),
        )
        .title(&check.name)
        .with(Series::line(gaussian).grey().label("Gaussian"))
        .with(Series::line_with_markers(raw).label("Innovations"))
        .with(
            Series::markers(standardised)
                .hollow()
                .label("Over their conditional deviation"),
        )
    };
    Figure::grid(checks.len().min(2), checks.iter().map(panel)).lettered()
}

pub fn pictures(illustration: &Illustration) -> Result<Figure> {
    let panel = |title: &str, picture: &Picture, scale: ColorScale| -> Result<Panel> {
        let pixels = picture.view()?;
        let outline = |edges: &[f64; 4]| {
            // Pixels are centred on whole numbers; the outline stands a little off the target.
            let [left, top, right, bottom] = edges.map(|share| share * pixels.nrows() as f64 - 0.5);
            Series::rectangle((left - 2.0, top - 2.0), (right + 2.0, bottom + 2.0))
                .style(0)
                .color(2)
        };
        Ok(Panel::new(Axis::hidden(), Axis::hidden())
            .title(title)
            .heat_map(HeatMap::image(pixels, scale))
            .with_all(illustration.boxes.iter().map(outline)))
    };
    let Illustration {
        image,
        variances,
        scores,
        ..
    } = illustration;
    let mut panels = vec![
        panel(
            "Image",
            image,
            ColorScale::new("Value", -2.0, 2.0).color_map(ColorMap::Grey),
        )?,
        panel(
            "Conditional variance",
            variances,
            ColorScale::spanning("log10 h", variances.view()?).color_map(ColorMap::Magma),
        )?,
    ];
    for (method, map) in scores {
        let scale = ColorScale::spanning("Score", map.view()?).color_map(ColorMap::Magma);
        panels.push(panel(method.id(), map, scale)?);
    }
    Ok(Figure::grid(3, panels).lettered())
}
