//! The figures and the table of the spectral analysis.

use anyhow::Result;
use garchkit_output::{Cell, Column, Table};
use garchkit_plot::{Axis, Dash, Figure, Panel, Series};

use super::findings::{Correlations, Findings, Mean};
use super::settings::{Quantity, Sequence, Settings};
use crate::phrases;
use crate::protocol::Protocol;
use crate::report::Report;

const SCATTER_RANGE_DB: (f64, f64) = (-80.0, 25.0);
const RHO_1: &str = "ρ(1) of the magnitude";

pub fn draw(
    settings: &Settings,
    protocol: &Protocol,
    findings: &Findings,
    report: &mut Report,
) -> Result<()> {
    let frame_ms = 1000.0 / protocol.bin_hz(1);
    let means = format!(
        "Means over {}, and over white noise of the same lengths, in frames of {frame_ms:.0} ms. \
         {}",
        findings.sample,
        phrases::intervals(&findings.samplings),
    );
    report.section("Correlation along time");
    let caption = format!(
        "Successive magnitudes at {} with {} overlap, each relative to its utterance's RMS in that bin: {} pairs from the first utterances.",
        frequency(settings.scatter_hz),
        percent(protocol.overlap),
        findings.speech.pairs_db.len(),
    );
    report.figure("successive-magnitudes", &caption, &scatter_figure(findings))?;
    let caption = format!("Sample autocorrelation along time in one bin. {means}");
    report.figure(
        "autocorrelation",
        &caption,
        &sequences_figure(settings, findings),
    )?;
    let caption = format!("The correlation ρ(1) between successive magnitudes. {means}");
    report.figure(
        "successive-correlation",
        &caption,
        &successive_figure(settings, protocol, findings),
    )?;
    let caption = format!("The correlation ρ(1) between successive frames. {means}");
    report.table(
        "successive-correlation",
        &table(settings, findings).caption(caption),
    )
}

fn frequency(hz: f64) -> String {
    if hz < 1000.0 {
        format!("{hz} Hz")
    } else {
        format!("{} kHz", hz / 1000.0)
    }
}

fn percent(fraction: f64) -> String {
    format!("{}%", (100.0 * fraction) as f32)
}

impl Sequence {
    fn title(&self) -> String {
        let quantity = match self.of {
            Quantity::Magnitude => "Magnitude",
            Quantity::Phase => "Phase",
        };
        format!(
            "{quantity}, {}, {} overlap",
            frequency(self.frequency_hz),
            percent(self.overlap)
        )
    }
}

impl Mean {
    /// The mean and the ends of its interval, each NaN if there is none.
    fn numbers(&self) -> [f64; 3] {
        let (low, high) = self.interval.unwrap_or((f32::NAN, f32::NAN));
        [self.value.unwrap_or(f32::NAN), low, high].map(f64::from)
    }
}

/// The means at the given x, drawn by `series`, with their intervals.
fn curve(
    series: fn(Vec<(f64, f64)>) -> Series,
    x: impl Iterator<Item = f64>,
    means: &[Mean],
) -> Series {
    let mut points: Vec<(f64, [f64; 3])> = x.zip(means.iter().map(Mean::numbers)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    series(points.iter().map(|&(x, [mean, ..])| (x, mean)).collect())
        .intervals(points.iter().map(|&(_, [_, low, high])| (low, high)))
}

fn noise_curve(x: impl Iterator<Item = f64>, means: &[Mean]) -> Series {
    curve(Series::line, x, means)
        .style(3)
        .dash(Dash::Dotted)
        .label("White noise")
}

fn scatter_figure(findings: &Findings) -> Figure {
    let axis = |label| Axis::new(label).range(SCATTER_RANGE_DB.0, SCATTER_RANGE_DB.1);
    let panel = |title: &str, correlations: &Correlations<Mean>| {
        let pairs = correlations
            .pairs_db
            .iter()
            .map(|&(earlier, later)| (earlier.into(), later.into()));
        Panel::new(
            axis("Magnitude in frame t − 1 (dB)"),
            axis("Magnitude in frame t (dB)"),
        )
        .with(Series::scatter(pairs))
        .with(Series::diagonal())
        .title(title)
        .aspect(1.0)
    };
    Figure::grid(
        2,
        [
            panel("Speech", &findings.speech),
            panel("White noise", &findings.noise),
        ],
    )
    .lettered()
}

fn sequences_figure(settings: &Settings, findings: &Findings) -> Figure {
    let lags = || (0..).map(f64::from);
    let curves = findings
        .speech
        .sequences
        .iter()
        .zip(&findings.noise.sequences);
    let panels = settings
        .sequences
        .iter()
        .zip(curves)
        .map(|(sequence, (speech, noise))| {
            Panel::new(
                "Lag (frames)",
                Axis::new("Autocorrelation ρ").range(-0.3, 1.05),
            )
            .with(curve(Series::line_with_markers, lags(), speech).label("Speech"))
            .with(noise_curve(lags(), noise))
            .title(sequence.title())
            .aspect(0.55)
        });
    Figure::grid(2, panels).lettered()
}

fn successive_figure(settings: &Settings, protocol: &Protocol, findings: &Findings) -> Figure {
    let rho = || Axis::new(RHO_1).range(-0.1, 1.0);
    let kilohertz = || (0..).map(|bin| protocol.bin_hz(bin) / 1000.0);
    let by_frequency = Panel::new("Frequency (kHz)", rho())
        .with(curve(Series::line, kilohertz(), &findings.speech.by_bin).label("Speech"))
        .with(noise_curve(kilohertz(), &findings.noise.by_bin))
        .title(format!(
            "Against frequency, at {} overlap",
            percent(protocol.overlap)
        ));

    let percents = || settings.overlaps.iter().map(|overlap| 100.0 * overlap);
    let speech = settings
        .overlap_frequencies_hz
        .iter()
        .zip(&findings.speech.by_overlap)
        .enumerate()
        .map(|(index, (&hz, means))| {
            curve(Series::line_with_markers, percents(), means)
                .style(index + 1)
                .label(format!("Speech, {}", frequency(hz)))
        });
    let by_overlap = Panel::new(Axis::new("Overlap (%)").ticks(percents()), rho())
        .with_all(speech)
        .with_all(
            findings
                .noise
                .by_overlap
                .first()
                .map(|means| noise_curve(percents(), means)),
        )
        .title("Against overlap");
    Figure::grid(2, [by_frequency, by_overlap]).lettered()
}

fn table(settings: &Settings, findings: &Findings) -> Table {
    let means = ["Speech", "White noise"]
        .map(|signal| ["Mean", "Low", "High"].map(|title| Column::new(title).group(signal)));
    let mut table = Table::new(
        [Column::new("Quantity")]
            .into_iter()
            .chain(means.into_iter().flatten()),
    );
    let curves = findings
        .speech
        .sequences
        .iter()
        .zip(&findings.noise.sequences);
    for (sequence, (speech, noise)) in settings.sequences.iter().zip(curves) {
        let numbers = [speech, noise]
            .into_iter()
            .filter_map(|by_lag| by_lag.get(1))
            .flat_map(Mean::numbers);
        table.push_row(
            [Cell::text(sequence.title())]
                .into_iter()
                .chain(numbers.map(|number| Cell::number(number, 2))),
        );
    }
    table
}
