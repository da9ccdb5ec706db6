//! The series inside its volatility bands, and a Q-Q plot of its residuals.

use garchkit::plot::{Figure, Panel, Series, Width};

use super::report::Report;

/// The Q-Q plot shows this many residuals from each tail, and about as many from between them.
const QUANTILES_PER_PART: usize = 500;

pub fn draw(report: &Report) -> Figure {
    Figure::grid(2, [bands(report), quantiles(report)]).width(Width::Page)
}

fn bands(report: &Report) -> Panel {
    let model = &report.fit.model;
    let (mu, reach) = (model.parameters().mu, model.innovation_quantile(0.975));
    let times = || (1_u32..).map(f64::from);
    let band = times()
        .zip(&report.filtered.variances)
        .map(|(time, variance)| {
            let half_width = reach * variance.sqrt();
            (time, mu - half_width, mu + half_width)
        });
    let values = times().zip(report.series.prepared.values.iter().copied());
    Panel::new("Observation", report.series.name.as_str())
        .title("Series and one-step 95% interval")
        .with(Series::band(band))
        .with(Series::line(values).grey().thin())
}

fn quantiles(report: &Report) -> Panel {
    let mut residuals = report.filtered.standardized_residuals.clone();
    residuals.sort_unstable_by(f64::total_cmp);
    let count = residuals.len();
    let stride = count.div_ceil(QUANTILES_PER_PART);
    let points = (0..count)
        .filter(|&rank| rank.min(count - 1 - rank) < QUANTILES_PER_PART || rank % stride == 0)
        .map(|rank| {
            (
                report
                    .fit
                    .model
                    .innovation_quantile((rank as f64 + 0.5) / count as f64),
                residuals[rank],
            )
        });
    Panel::new(
        "Quantile of the model's innovations",
        "Standardised residual",
    )
    .title("Q-Q plot")
    .with(Series::diagonal())
    .with(Series::scatter(points))
}
