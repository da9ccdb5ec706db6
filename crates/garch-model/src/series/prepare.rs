//! From values as they were recorded to a series that can be fitted.

use std::ops::Range;

use super::suspects::{looks_like_prices, missing_value_code, stale_runs, totals};
use crate::Error;

/// Values as a table or a data frame lists them.
#[derive(Clone, Debug, Default)]
pub struct Raw {
    /// NaN marks a missing value.
    pub values: Vec<f64>,
    /// When each value is from, in any unit; `None` if they are in order. An empty list stands
    /// for dates whose order could not be told, and is refused.
    pub times: Option<Vec<f64>>,
    /// The rows that are known to be totals or remarks.
    pub summaries: Vec<usize>,
    /// The rows that follow an empty line, as a total may.
    pub breaks: Vec<usize>,
    /// Whether the values are prices, to be replaced by 100·ln(P(t)/P(t−1)).
    pub are_prices: bool,
}

/// A series that is ready for [`fit`](super::fit()).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prepared {
    /// The oldest first.
    pub values: Vec<f64>,
    /// The row of [`Raw::values`] from which each value comes.
    pub rows: Vec<usize>,
    /// What was reordered or left out.
    pub notes: Vec<String>,
    /// Reasons to doubt a fit.
    pub warnings: Vec<String>,
}

/// Names a row in a message.
type Place<'a> = &'a dyn Fn(usize) -> String;

impl Raw {
    /// Puts the values in order, and leaves out totals and what is missing or stale. `place`
    /// names a row in a message, as in `line 7`.
    ///
    /// # Panics
    ///
    /// If one of the summaries lies past the values.
    pub fn prepare(self, place: impl Fn(usize) -> String) -> Result<Prepared, Error> {
        let mut series = Prepared {
            rows: (0..self.values.len()).collect(),
            values: self.values,
            ..Prepared::default()
        };
        if let Some(row) = series.values.iter().position(|value| value.is_infinite()) {
            return Err(Error::NotFinite(row));
        }
        if (self.times.as_ref()).is_some_and(|times| times.len() != series.values.len()) {
            return Err(Error::DoubtfulDates(place(0)));
        }
        let mut summaries = self.summaries;
        for &row in &summaries {
            series.values[row] = f64::NAN;
        }
        if self.times.is_none() {
            summaries.extend(totals(&series.values, &self.breaks));
        }
        summaries.sort_unstable();
        let is_summary = |row, _| summaries.binary_search(&row).is_ok();
        series.leave_out(is_summary, "as a total or a remark", &place);
        series.leave_out(|_, value| value.is_nan(), "for a missing value", &place);
        if let Some(code) = missing_value_code(&series.values) {
            let reason = format!("for {code}, a code for a missing value");
            series.leave_out(|_, value| value == code, &reason, &place);
        }
        if let Some(times) = &self.times {
            series.sort(times, &place)?;
        }
        if self.are_prices {
            series.take_log_returns(&place)?;
        }
        series.drop_stale_runs(self.are_prices, &place)?;
        if !self.are_prices && looks_like_prices(&series.values) {
            let warning = "these values look like prices, not returns; \
                           if so, add --prices (in Python, prices=True)";
            series.warnings.push(warning.to_owned());
        }
        Ok(series)
    }
}

impl Prepared {
    /// Keeps the values that pass a test of their position, row and value.
    fn retain(&mut self, is_kept: impl Fn(usize, usize, f64) -> bool) {
        let mut len = 0;
        for position in 0..self.values.len() {
            let (row, value) = (self.rows[position], self.values[position]);
            (self.rows[len], self.values[len]) = (row, value);
            len += usize::from(is_kept(position, row, value));
        }
        self.rows.truncate(len);
        self.values.truncate(len);
    }

    fn leave_out(&mut self, is_out: impl Fn(usize, f64) -> bool, reason: &str, place: Place) {
        let mut pairs = self.rows.iter().zip(&self.values);
        let Some((&first, _)) = pairs.find(|&(&row, &value)| is_out(row, value)) else {
            return;
        };
        let before = self.rows.len();
        self.retain(|_, row, value| !is_out(row, value));
        let first = place(first);
        self.notes.push(match before - self.rows.len() {
            1 => format!("1 row was left out {reason}: {first}"),
            count => format!("{count} rows were left out, each {reason}; the first is {first}"),
        });
    }

    fn sort(&mut self, times: &[f64], place: Place) -> Result<(), Error> {
        if let Some(&row) = self.rows.iter().find(|&&row| times[row].is_nan()) {
            return Err(Error::Undated(place(row)));
        }
        if self.rows.is_sorted_by(|&a, &b| times[a] < times[b]) {
            return Ok(());
        }
        let note = if self.rows.is_sorted_by(|&a, &b| times[a] > times[b]) {
            "the rows run from new to old, so they were read from the bottom up"
        } else {
            "the rows are not in the order of their dates, so they were sorted by date"
        };
        let values = self.values.iter().copied();
        let mut pairs: Vec<(usize, f64)> = self.rows.iter().copied().zip(values).collect();
        pairs.sort_by(|a, b| times[a.0].total_cmp(&times[b.0]));
        (self.rows, self.values) = pairs.into_iter().unzip();
        let neighbours = self.rows.windows(2);
        let repeats = neighbours.filter(|pair| times[pair[0]] == times[pair[1]]);
        if let Some(pair) = repeats.min_by_key(|pair| pair[1]) {
            return Err(Error::RepeatedDate {
                first: place(pair[0]),
                repeat: place(pair[1]),
            });
        }
        self.notes.push(note.to_owned());
        Ok(())
    }

    /// Each return keeps the row of the price at which it ends.
    fn take_log_returns(&mut self, place: Place) -> Result<(), Error> {
        if let Some(position) = self.values.iter().position(|&price| price <= 0.0) {
            return Err(Error::Price {
                place: place(self.rows[position]),
                price: self.values[position],
            });
        }
        for later in (1..self.values.len()).rev() {
            self.values[later] = 100.0 * (self.values[later] / self.values[later - 1]).ln();
        }
        self.retain(|position, _, _| position > 0);
        Ok(())
    }

    /// Over a run of equal values the likelihood grows without bound as the variance falls to zero.
    fn drop_stale_runs(&mut self, are_prices: bool, place: Place) -> Result<(), Error> {
        let runs = stale_runs(&self.values);
        let describe = |run: &Range<usize>| {
            let [first, last] = [run.start, run.end - 1].map(|at| place(self.rows[at]));
            let what = match self.values[run.start] {
                0.0 if are_prices => "zero returns (the price does not move)".to_owned(),
                0.0 => "zeros".to_owned(),
                value => format!("equal values ({value})"),
            };
            format!("a run of {} {what}, from {first} to {last}", run.len())
        };
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else {
            return Ok(());
        };
        if last.end == self.values.len() {
            return Err(Error::StaleEnd(describe(last)));
        }
        let others = match runs.len() - 1 {
            0 => String::new(),
            count => format!(", with {count} more like it"),
        };
        let warning = format!("{}, was left out as stale{others}", describe(first));
        self.warnings.push(warning);
        self.retain(|position, _, _| {
            let next = runs.partition_point(|run| run.end <= position);
            runs.get(next).is_none_or(|run| position < run.start)
        });
        Ok(())
    }
}
