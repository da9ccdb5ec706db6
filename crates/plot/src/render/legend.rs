//! Legends, which are set as a table outside the axes.

use plotters::style::text_anchor::HPos;

use super::canvas::Canvas;
use super::font::{self, LINE_HEIGHT, SMALL_SIZE};
use super::geometry::{Point, Rect};
use super::marks;
use crate::series::Kind;
use crate::style::Look;
use crate::{Panel, Series};

const KEY_SIZE: Point = (19.0, 5.0);
const KEY_GAP: f64 = 3.5;
const COLUMN_GAP: f64 = 9.0;
const TOP_GAP: f64 = 3.0;

/// Each of a panel's series with its look.
pub(super) fn looks(panel: &Panel) -> impl Iterator<Item = (&Series, Look)> {
    let mut next_style = 0;
    panel
        .series
        .iter()
        .map(move |series| (series, series.look(&mut next_style)))
}

#[derive(PartialEq)]
pub(super) struct Entry<'a> {
    label: &'a str,
    kind: Kind,
    look: Look,
}

/// The distinct labelled series of some panels.
pub(super) fn entries(panels: &[Panel]) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (series, look) in panels.iter().flat_map(looks) {
        // Widths and positions do not show in a key.
        let kind = match series.kind {
            Kind::Bars { .. } => Kind::Bars { width: 0.0 },
            Kind::Guide(_) => Kind::Line,
            kind => kind,
        };
        let entry = series
            .label
            .as_deref()
            .map(|label| Entry { label, kind, look });
        entries.extend(entry.filter(|entry| !entries.contains(entry)));
    }
    entries
}

/// Whether one legend would show the same key for two labels.
pub(super) fn is_ambiguous(entries: &[Entry]) -> bool {
    let same_key = |a: &Entry, b: &Entry| a.kind == b.kind && a.look == b.look;
    (0..entries.len()).any(|index| {
        entries[..index]
            .iter()
            .any(|earlier| same_key(earlier, &entries[index]))
    })
}

/// Entries that run down columns, in as few rows as fit.
pub(super) struct Legend<'a> {
    entries: Vec<Entry<'a>>,
    labels: Vec<String>,
    rows: usize,
}

impl<'a> Legend<'a> {
    pub fn new(entries: Vec<Entry<'a>>, room: f64) -> Self {
        let label_room = room - KEY_SIZE.0 - KEY_GAP;
        let labels = entries
            .iter()
            .map(|entry| font::shorten(entry.label, SMALL_SIZE, label_room))
            .collect();
        let mut legend = Self {
            entries,
            labels,
            rows: 1,
        };
        while legend.width() > room && legend.rows < legend.entries.len() {
            legend.rows += 1;
        }
        legend
    }

    fn column_widths(&self) -> impl Iterator<Item = f64> {
        self.labels.chunks(self.rows).map(|column| {
            let widths = column.iter().map(|label| font::width(label, SMALL_SIZE));
            KEY_SIZE.0 + KEY_GAP + widths.fold(0.0, f64::max) + COLUMN_GAP
        })
    }

    fn width(&self) -> f64 {
        self.column_widths().sum::<f64>() - COLUMN_GAP
    }

    pub fn height(&self) -> f64 {
        if self.entries.is_empty() {
            0.0
        } else {
            TOP_GAP + LINE_HEIGHT * self.rows as f64
        }
    }

    /// Draws under `top`, as near to centred on `centre_x` as the page allows.
    pub fn draw(&self, canvas: &mut Canvas, centre_x: f64, top: f64) {
        let mut left = (centre_x - self.width() / 2.0)
            .min(canvas.width - self.width() - 1.0)
            .max(1.0);
        let columns = self
            .entries
            .chunks(self.rows)
            .zip(self.labels.chunks(self.rows));
        for ((entries, labels), width) in columns.zip(self.column_widths()) {
            for (row, (entry, label)) in entries.iter().zip(labels).enumerate() {
                let y = top + TOP_GAP + (row as f64 + 0.5) * LINE_HEIGHT;
                marks::draw_key(
                    canvas,
                    Rect::new((left, y - KEY_SIZE.1 / 2.0), KEY_SIZE),
                    entry.kind,
                    entry.look,
                );
                canvas.text(
                    label,
                    (left + KEY_SIZE.0 + KEY_GAP, y + 0.3),
                    SMALL_SIZE,
                    HPos::Left,
                );
            }
            left += width;
        }
    }
}
