//! The figure and the tables of the phone-class test.

use anyhow::Result;
use garchkit_output::{Cell, Column, Table};
use garchkit_plot::{Axis, Figure, Panel, Series, Width};

use super::labels::CLASSES;
use super::stored::{
    ALGORITHM, BASELINE, BLIND_ALGORITHM, BLIND_BASELINE, Class, FITTED_FLOOR, RUN_COUNT, Settings,
};
use crate::analysis::common::Common;
use crate::inputs::{Row, sample_phrase, speaker_numbers};
use crate::phrases;
use crate::report::Report;
use crate::speech::method::Method;
use crate::statistics::{Comparison, compare};

type Rows = [Row<Vec<Option<Class>>>];

struct Measure {
    name: &'static str,
    title: &'static str,
    meaning: &'static str,
    of: fn(&Class) -> [f64; RUN_COUNT],
}

const MEASURES: [Measure; 2] = [
    Measure {
        name: "Speech kept (dB)",
        title: "How much of the speech survives",
        meaning: "Speech kept is the level of the clean signal under an algorithm's gains: 0 dB loses nothing.",
        of: |class| class.speech_kept_db,
    },
    Measure {
        name: "SNR gain (dB)",
        title: "How much the error falls",
        meaning: "SNR gain is the noise over the remaining error, so it counts residual noise too.",
        of: |class| class.snr_gain_db,
    },
];

/// Each table's name, the run that it tests, and the run that it tests against.
const TESTS: [(&str, usize, usize); 3] = [
    ("phone-classes", ALGORITHM, BASELINE),
    ("phone-classes-fitted-floor", ALGORITHM, FITTED_FLOOR),
    ("phone-classes-blind", BLIND_ALGORITHM, BLIND_BASELINE),
];

struct View<'a> {
    common: &'a Common,
    rows: &'a Rows,
    speakers: Vec<usize>,
    classes: Vec<&'static str>,
    runs: [String; RUN_COUNT],
}

pub fn draw(settings: &Settings, common: &Common, rows: &Rows, report: &mut Report) -> Result<()> {
    let [baseline, algorithm] = common
        .contenders()?
        .map(|algorithm| Method::Composed(algorithm).label());
    let view = View {
        common,
        rows,
        speakers: speaker_numbers(rows),
        classes: CLASSES
            .iter()
            .map(|(name, _)| *name)
            .chain(["Weak frames"])
            .collect(),
        runs: [
            baseline.clone(),
            algorithm.clone(),
            format!("{baseline}, fitted floor"),
            format!("{baseline}, blind"),
            format!("{algorithm}, blind"),
        ],
    };
    let comparisons: Vec<Comparison> = (0..view.classes.len())
        .flat_map(|class| MEASURES.iter().map(move |measure| (class, measure)))
        .map(|(class, measure)| view.compare(class, measure, None))
        .collect();
    let samplings = phrases::samplings(&comparisons);
    let context = format!(
        "{} in {}. {} {} Weak frames are those of any class that lie over {} dB below the \
         utterance's loudest. {}",
        sample_phrase(rows),
        common.protocol.noise_phrase(),
        MEASURES[0].meaning,
        MEASURES[1].meaning,
        settings.weak_below_db,
        phrases::intervals(&samplings),
    );
    let knowledge = common.knowledge_sentence();
    report.section("Classes of phones");
    let caption = format!(
        "Enhancement by class of phone: {context} {knowledge} The blind runs, in hollow markers, know none of them."
    );
    report.figure("phone-classes", &caption, &view.figure())?;
    for (name, tested, against) in TESTS {
        let caption = format!(
            "A: {}. B: {}. {} Means over {context} {}",
            view.runs[tested],
            view.runs[against],
            if tested == BLIND_ALGORITHM {
                "Neither has any oracle."
            } else {
                &knowledge
            },
            phrases::paired_test(&samplings),
        );
        report.table(name, &view.table(tested, against).caption(caption))?;
    }
    Ok(())
}

impl View<'_> {
    fn occurrences(&self, class: usize) -> impl Iterator<Item = Option<&Class>> {
        self.rows
            .iter()
            .map(move |row| row.findings.get(class)?.as_ref())
    }

    fn compare(&self, class: usize, measure: &Measure, against: Option<usize>) -> Comparison {
        let scores = (0..RUN_COUNT).map(|run| {
            let score =
                |class: Option<&Class>| class.map_or(f64::NAN, |class| (measure.of)(class)[run]);
            self.occurrences(class).map(score).collect()
        });
        compare(
            &scores.collect::<Vec<_>>(),
            &self.speakers,
            against,
            &self.common.bootstrap,
        )
    }

    fn figure(&self) -> Figure {
        let panels = MEASURES.iter().map(|measure| {
            let comparisons: Vec<Comparison> = (0..self.classes.len())
                .map(|class| self.compare(class, measure, None))
                .collect();
            let runs = [
                (BASELINE, 1),
                (FITTED_FLOOR, 2),
                (ALGORITHM, 0),
                (BLIND_BASELINE, 1),
                (BLIND_ALGORITHM, 0),
            ];
            let series = runs.into_iter().zip([-0.3, -0.16, -0.02, 0.16, 0.3]).map(
                |((run, style), shift)| {
                    let means = (0..).zip(&comparisons).filter_map(|(x, comparison)| {
                        let estimate = comparison.means[run]?;
                        Some((
                            (f64::from(x) + shift, estimate.mean),
                            estimate.interval.unwrap_or((f64::NAN, f64::NAN)),
                        ))
                    });
                    let (points, intervals): (Vec<_>, Vec<_>) = means.unzip();
                    let series = Series::markers(points)
                        .intervals(intervals)
                        .style(style)
                        .label(&self.runs[run]);
                    if run >= BLIND_BASELINE {
                        series.hollow()
                    } else {
                        series
                    }
                },
            );
            let dividers =
                (1..self.classes.len()).map(|class| Series::vertical(class as f64 - 0.5));
            Panel::new(Axis::new("").categories(self.classes.clone()), measure.name)
                .with_all(dividers)
                .with_all(series)
                .title(measure.title)
                .aspect(0.27)
        });
        Figure::grid(1, panels).width(Width::Page).lettered()
    }

    fn table(&self, tested: usize, against: usize) -> Table {
        let mut columns =
            Vec::from(["Class", "Utterances", "Frames", "Input SNR (dB)"].map(Column::new));
        for measure in &MEASURES {
            columns.extend(
                ["A", "B", "A − B", "Low", "High", "p"]
                    .map(|title| Column::new(title).group(measure.name)),
            );
        }
        let mut table = Table::new(columns);
        for (class, name) in self.classes.iter().enumerate() {
            let found: Vec<&Class> = self.occurrences(class).flatten().collect();
            let input_snr_db =
                found.iter().map(|class| class.input_snr_db).sum::<f64>() / found.len() as f64;
            let mut row = vec![
                Cell::text(*name),
                Cell::numeric(found.len()),
                Cell::numeric(found.iter().map(|class| class.frame_count).sum::<usize>()),
                Cell::number(input_snr_db, 1),
            ];
            for measure in &MEASURES {
                let comparison = self.compare(class, measure, Some(against));
                let means = [tested, against]
                    .map(|run| comparison.means[run].map_or(f64::NAN, |estimate| estimate.mean));
                row.extend(means.map(|mean| Cell::number(mean, 2)));
                if let Some(difference) = comparison.differences[tested] {
                    row.extend(difference.estimate.cells(2));
                    row.push(difference.p_cell());
                }
            }
            table.push_row(row);
        }
        table
    }
}
