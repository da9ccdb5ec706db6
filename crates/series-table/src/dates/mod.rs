//! A column of dates as times. The whole column decides how each is read.

mod months;
mod stamp;

use std::collections::HashMap;

use crate::number::{is_label, is_missing, is_number, runs};
use stamp::Stamp;

/// The places of the year, month and day in the usual ways to write a date.
const DATE_ORDERS: &[[usize; 3]] = &[[0, 1, 2], [2, 1, 0], [2, 0, 1]];
/// Those of a year and its month, quarter or week.
const PERIOD_ORDERS: &[[usize; 3]] = &[[0, 1, 2], [1, 0, 2]];

/// The reading of a column of dates.
#[derive(Clone, Debug, Default)]
pub struct Dates {
    /// Numbers that rise with time; NaN for a cell that is no date. Empty if the column looks like
    /// dates, but their order cannot be told.
    pub times: Vec<f64>,
}

impl Dates {
    /// `None` unless most cells look like dates. Numbers after a date are its time if `has_hours`.
    pub fn read(cells: &[&str], has_hours: bool) -> Option<Self> {
        let mut words: HashMap<&str, usize> = HashMap::new();
        for word in cells.iter().flat_map(|c| runs(c, char::is_alphabetic)) {
            *words.entry(word).or_default() += 1;
        }
        let months = months::named_by(&words);
        let looks_dated = |cell: &&&str| {
            let mut digits = runs(cell, char::is_numeric).skip(1);
            let is_year = |run: &str| matches!(run.parse(), Ok(1600..2200));
            let has_month = runs(cell, char::is_alphabetic).any(|word| months.contains_key(word));
            let is_date = |first| is_year(first) || has_month || digits.next().is_some();
            runs(cell, char::is_numeric).next().is_some_and(is_date) && !is_number(cell)
        };
        let is_dated = || 2 * cells.iter().filter(looks_dated).count() > cells.len();
        let read = |cell: &&str| Stamp::read(cell, &months, has_hours);
        let stamps: Vec<Option<Stamp>> = cells.iter().map(read).collect();
        let is_known =
            |word: &str| months.contains_key(word) || matches!(word, "AM" | "PM" | "am" | "pm");
        words.retain(|word, _| !is_known(word));
        let times = best_reading(&stamps, &words).or_else(|| is_dated().then(Vec::new))?;
        Some(Self { times })
    }

    /// Counts may be sorted only if they stray little: `123120` to `10221` is a step forward in time.
    /// Repeats pass, for their own refusal.
    pub(crate) fn of_counts(mut times: Vec<f64>) -> Self {
        let (counts, gaps) = (|| times.iter().filter(|t| !t.is_nan()), gaps(&times));
        let steps = counts().zip(counts().skip(1)).map(|(a, b)| (a - b).abs());
        let strays = steps.sum::<f64>() > 1.2 * gaps.iter().sum::<f64>();
        if gaps.is_empty() || (strays && gaps.len() + 1 == counts().count()) {
            times.clear();
        }
        Self { times }
    }

    /// The number of gaps between different times.
    pub(crate) fn gap_count(&self) -> usize {
        gaps(&self.times).len()
    }

    /// The rows that are totals or remarks: no date, and outside the dates or labelled in words.
    pub fn summaries(&self, cells: &[&str]) -> Vec<usize> {
        let dated = || (0..self.times.len()).filter(|&row| !self.times[row].is_nan());
        let span = dated().next().unwrap_or(0)..dated().next_back().unwrap_or(0);
        let is_summary = |&row: &usize| match cells[row] {
            _ if !self.times[row].is_nan() => false,
            cell if span.contains(&row) => is_label(cell) && is_missing(cell),
            cell => runs(cell, char::is_numeric).count() < 2,
        };
        (0..self.times.len()).filter(is_summary).collect()
    }
}

/// `None` if the cells are not dates, or if another reading is as likely and gives another order.
/// `unknown` counts the words that mean nothing to the stamps.
fn best_reading(stamps: &[Option<Stamp>], unknown: &HashMap<&str, usize>) -> Option<Vec<f64>> {
    let with_len = |len| stamps.iter().flatten().filter(move |at| at.len == len);
    let is_usual = |&len: &usize| 2 * with_len(len).count() > stamps.len();
    let len = [3, 2, 0].into_iter().find(is_usual)?;
    let orders = if len == 3 { DATE_ORDERS } else { PERIOD_ORDERS };
    let mut readings: Vec<_> = (orders.iter())
        .map(|&order| (order[0] == 0, stamp::times(stamps, len, order)))
        .collect();
    let dated = |times: &[f64]| times.iter().filter(|time| !time.is_nan()).count();
    let most = readings.iter().map(|(_, times)| dated(times)).max()?;
    readings.retain(|(_, times)| dated(times) == most && 2 * most > stamps.len());

    // Some readings can be trusted only if the rows are already in order: `Jan-19` may be a day,
    // and a word that only some cells have may be an era, a month, or the half of a day.
    let is_partial = |count| (stamps.len() / 100 + 2..most).contains(count);
    let is_short = with_len(len).all(|at| at.fields.iter().all(|&field| field < 100));
    let is_plain = len == 3 && !is_short && with_len(len).all(|at| at.seconds.is_none());
    let mut is_weak = (is_short && len < 3) || (!is_plain && unknown.values().any(is_partial));
    if readings.len() > 1 {
        // Read year first, 02.01.19 gives a few days in each of many months. Sorted as text, such
        // dates even rise.
        let all = readings.iter().map(|(_, times)| unevenness(times));
        let least = all.fold(f64::MAX, f64::min);
        readings.retain(|(_, times)| unevenness(times) <= 4.0 * least);
        let count = readings.len();
        readings.retain(|(is_year_first, times)| !is_year_first || unevenness(times) < 1.2 * least);
        is_weak |= readings.len() < count;
        readings.sort_by_cached_key(|(_, times)| reversals(times));
    }
    let mut readings = readings.into_iter().map(|(_, times)| times);
    let best = readings.next()?;
    let faults = reversals(&best);
    let has_rival = readings.any(|it| reversals(&it) <= 2 * faults && ranks(&it) != ranks(&best));
    (!has_rival && (faults == 0 || !is_weak)).then_some(best)
}

/// The number of steps against the direction that most take.
pub(crate) fn reversals(times: &[f64]) -> usize {
    let dated = || times.iter().filter(|time| !time.is_nan());
    let steps = || dated().zip(dated().skip(1));
    let rises = steps().filter(|(a, b)| a < b).count();
    rises.min(steps().filter(|(a, b)| a > b).count())
}

fn ranks(times: &[f64]) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..times.len()).filter(|&i| !times[i].is_nan()).collect();
    rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    rows
}

fn gaps(times: &[f64]) -> Vec<f64> {
    let ranks = ranks(times);
    let gaps = ranks.windows(2).map(|pair| times[pair[1]] - times[pair[0]]);
    gaps.filter(|&gap| gap > 0.0).collect()
}

/// The mean gap between different times, in median gaps.
fn unevenness(times: &[f64]) -> f64 {
    let mut gaps = gaps(times);
    gaps.sort_by(f64::total_cmp);
    let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
    gaps.get(gaps.len() / 2).map_or(1.0, |median| mean / median)
}
