//! The columns that say when each row is from: dates, their parts, or counts.

use std::cmp::Reverse;
use std::ops::Range;

use crate::dates::{Dates, reversals};
use crate::layout::Layout;
use crate::number::{is_number, runs, value};

/// Year, month, day, hour, minute and second.
const MAX_COLUMNS: usize = 6;
const DATE_HEADINGS: &str = "date time datetime timestamp datum fecha";
const HOUR_HEADINGS: &str = "hour hr time stunde heure hora";

/// The narrowest run of columns that tells the most rows apart by date, or else a count.
pub fn find(layout: &Layout, series: Option<usize>) -> Option<Range<usize>> {
    let is_series = |at: &&usize| series.is_none_or(|series| series == **at);
    let is_free = |columns: &Range<usize>| {
        let mut candidates = layout.numeric.iter().filter(is_series);
        columns.end <= layout.width && candidates.any(|at| !columns.contains(at))
    };
    let spans = |len| (0..layout.width).map(move |at| at..at + len);
    let is_part = |at| is_whole(layout, at) || is_headed(layout, &(at..at + 1), DATE_HEADINGS);
    let is_part: Vec<bool> = (0..layout.width).map(is_part).collect();
    let rank = |columns: Range<usize>| {
        let labels: Vec<_> = layout.body.iter().map(|row| row.join(&columns)).collect();
        let labels: Vec<&str> = labels.iter().map(AsRef::as_ref).collect();
        let dates = Dates::read(&labels, has_hours(layout, &columns))?;
        // Plain numbers can form some dates by chance, but not nearly all.
        let dated = dates.times.iter().filter(|time| !time.is_nan()).count();
        let is_text = |at| !layout.numeric.contains(&at);
        let is_sure = columns.clone().all(is_text) || 10 * dated >= 9 * labels.len();
        is_sure.then(|| (Reverse(dates.gap_count()), columns))
    };
    let runs = (1..=MAX_COLUMNS).flat_map(spans).filter(is_free);
    let runs = runs.filter(|columns| !is_part[columns.clone()].contains(&false));
    let best = runs.filter_map(rank).min_by_key(|(rank, _)| *rank);
    let count = || spans(1).find(|at| is_free(at) && counts(layout, at.start));
    best.map(|(_, columns)| columns).or_else(count)
}

pub fn read(layout: &Layout, columns: &Range<usize>, labels: &[&str]) -> Dates {
    Dates::read(labels, has_hours(layout, columns)).unwrap_or_else(|| {
        let times = labels.iter().map(|label| value(label).unwrap_or(f64::NAN));
        Dates::of_counts(times.collect())
    })
}

fn has_hours(layout: &Layout, columns: &Range<usize>) -> bool {
    columns.len() == 1 || is_headed(layout, columns, HOUR_HEADINGS)
}

fn is_headed(layout: &Layout, columns: &Range<usize>, headings: &str) -> bool {
    let names = layout.names(columns.clone()).join(" ").to_lowercase();
    runs(&names, char::is_alphabetic).any(|word| headings.split(' ').any(|name| name == word))
}

fn is_whole(layout: &Layout, column: usize) -> bool {
    let mut numbers = layout.cells(column).filter(|cell| is_number(cell));
    numbers.all(|cell| cell.trim_end_matches(".0").parse::<i64>().is_ok())
}

/// Whether a column holds row numbers, serial days or years, of which a few may be out of place.
pub fn counts(layout: &Layout, column: usize) -> bool {
    let numbers: Vec<f64> = layout.cells(column).filter_map(value).collect();
    let repeats = numbers.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let is_steady = reversals(&numbers) + repeats <= numbers.len() / 50
        && (is_whole(layout, column) || numbers.iter().all(|year| (1600.0..2200.0).contains(year)));
    let is_named = is_headed(layout, &(column..column + 1), DATE_HEADINGS);
    2 * numbers.len() > layout.body.len() && (is_steady || is_named)
}
