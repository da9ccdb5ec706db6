//! The range of an axis, and its ticks.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::axis::{Axis, Ticks};

/// The share of the data's span that an automatic range adds at each end.
const PADDING: f64 = 0.045;
/// Larger values are drawn as this one, so that spans stay finite.
const LARGEST: f64 = 1e150;

pub(super) struct Tick {
    /// How far along the axis it lies, from 0 to 1.
    pub fraction: f64,
    pub label: String,
}

/// Maps values to fractions of an axis. Its ends are finite and apart, whatever the data.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    /// The ends, as decimal logarithms if `is_log`.
    start: f64,
    end: f64,
    is_log: bool,
}

impl Scale {
    /// The axis' own range if it is usable, or else one that covers `values`.
    pub fn new(axis: &Axis, is_vertical: bool, values: impl Iterator<Item = f64>) -> Self {
        let mut scale = Self {
            start: 0.0,
            end: 1.0,
            is_log: axis.is_log,
        };
        let fixed = match &axis.ticks {
            Ticks::Categories(names) if is_vertical => Some((names.len() as f64 - 0.5, -0.5)),
            Ticks::Categories(names) => Some((-0.5, names.len() as f64 - 0.5)),
            _ => None,
        };
        let fixed = axis
            .range
            .or(fixed)
            .map(|(start, end)| (scale.transform(start), scale.transform(end)));
        let (start, end) = fixed
            .filter(|(start, end)| (end - start).is_finite())
            .unwrap_or_else(|| {
                let values = values.map(|value| scale.transform(value));
                let (low, high) = values.fold((f64::NAN, f64::NAN), |(low, high), value| {
                    (low.min(value), high.max(value))
                });
                let padding = PADDING * (high - low);
                (low - padding, high + padding)
            });
        if (end - start).abs() > (start.abs() * 1e-10).max(1.0 / LARGEST) {
            (scale.start, scale.end) = (start, end);
        } else if start.is_finite() {
            let is_sized = !axis.is_log && start.abs() > 1.0 / LARGEST;
            let half_span = if is_sized { 0.1 * start.abs() } else { 1.0 };
            (scale.start, scale.end) = (start - half_span, start + half_span);
        }
        scale
    }

    /// NaN for a value that the axis cannot show.
    fn transform(&self, value: f64) -> f64 {
        let value = if self.is_log { value.log10() } else { value };
        if value.is_finite() {
            value.clamp(-LARGEST, LARGEST)
        } else {
            f64::NAN
        }
    }

    /// How far along the axis `value` lies. It is NaN if the axis cannot show it.
    pub fn fraction(&self, value: f64) -> f64 {
        (self.transform(value) - self.start) / (self.end - self.start)
    }

    pub fn value_at(&self, fraction: f64) -> f64 {
        let value = self.start + fraction * (self.end - self.start);
        if self.is_log {
            10_f64.powf(value)
        } else {
            value
        }
    }

    /// The axis' ticks in order of position. Automatic ones number at most `max_count`.
    pub fn ticks(&self, ticks: &Ticks, max_count: usize) -> Vec<Tick> {
        let labelled: Vec<(f64, String)> = match ticks {
            Ticks::Categories(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Ticks::At(values) => values
                .iter()
                .map(|&value| (value, short_label(value)))
                .collect(),
            Ticks::Automatic if self.is_log && (self.end - self.start).abs() >= 1.0 => {
                self.log_ticks(max_count)
            }
            Ticks::Automatic => linear_ticks(self.value_at(0.0), self.value_at(1.0), max_count),
        };
        let mut ticks: Vec<Tick> = labelled
            .into_iter()
            .map(|(value, label)| Tick {
                fraction: self.fraction(value),
                label,
            })
            .filter(|tick| (-1e-6..=1.0 + 1e-6).contains(&tick.fraction))
            .collect();
        ticks.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
        ticks
    }

    /// Decades, and over a short range the digits between them, of which 2 and 5 may be numbered.
    fn log_ticks(&self, max_count: usize) -> Vec<(f64, String)> {
        let (low, high) = (self.start.min(self.end), self.start.max(self.end));
        let stride = ((high - low) / max_count as f64).ceil() as i32;
        let is_plain = low > -3.5 && high < 4.5;
        let numbers_digits = is_plain && 3.0 * (high - low) <= max_count as f64 + 1.0;
        let digits = if high - low < 7.0 { 1..10 } else { 1..2 };
        let mut ticks = Vec::new();
        for exponent in low.floor() as i32..=high.ceil() as i32 {
            for digit in digits.clone() {
                let value = f64::from(digit) * 10_f64.powi(exponent);
                let label = match digit {
                    1 if exponent % stride != 0 => String::new(),
                    1 if is_plain => short_label(value),
                    1 => power_of_ten(exponent),
                    2 | 5 if numbers_digits => short_label(value),
                    _ => String::new(),
                };
                ticks.push((value, label));
            }
        }
        ticks
    }
}

fn linear_ticks(start: f64, end: f64, max_count: usize) -> Vec<(f64, String)> {
    // Plotters compares with an absolute tolerance, so it gets a span between 10 and 100.
    let unit = 10_f64.powf((end - start).abs().log10().floor() - 1.0);
    if !(unit.is_normal() && (start / unit).is_finite() && (end / unit).is_finite()) {
        return Vec::new();
    }
    let range = RangedCoordf64::from(start.min(end) / unit - 1e-6..start.max(end) / unit + 1e-6);
    let counts = max_count..max_count + 4;
    let Some(values) = counts
        .map(|count| range.key_points(count))
        .find(|values| values.len() > 1)
    else {
        return Vec::new();
    };
    let step = values[1] - values[0];
    let step_exponent = (step * unit * 1.001).log10().floor() as i32;
    let exponent = start.abs().max(end.abs()).log10().floor() as i32;
    let is_plain = (-4..7).contains(&exponent);
    let decimals = (if is_plain { 0 } else { exponent } - step_exponent).max(0) as usize;
    let labelled = values.iter().map(|value| {
        let value = (value / step).round() * step * unit + 0.0;
        let label = match is_plain {
            true => format!("{value:.decimals$}"),
            false if value == 0.0 => "0".to_owned(),
            false => format!(
                "{:.decimals$}×{}",
                value / 10_f64.powi(exponent),
                power_of_ten(exponent)
            ),
        };
        (value, label.replace('-', "−"))
    });
    labelled.collect()
}

/// A number to at most six significant digits, without trailing zeros.
fn short_label(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    (rounded + 0.0).to_string().replace('-', "−")
}

fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |character: char| {
        character
            .to_digit(10)
            .map_or('⁻', |digit| RAISED[digit as usize])
    };
    "10".chars()
        .chain(exponent.to_string().chars().map(raise))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> Vec<String> {
        let ticks = Scale::new(&axis, false, std::iter::empty()).ticks(&axis.ticks, 5);
        ticks
            .into_iter()
            .map(|tick| tick.label)
            .filter(|label| !label.is_empty())
            .collect()
    }

    #[test]
    fn ticks_are_round_numbers_at_any_magnitude() {
        let axis = |start, end| Axis::new("").range(start, end);
        assert_eq!(
            labels(axis(-0.1, 0.3)),
            ["−0.1", "0.0", "0.1", "0.2", "0.3"]
        );
        assert_eq!(labels(axis(0.0, 8.0)), ["0", "2", "4", "6", "8"]);
        assert_eq!(labels(axis(0.0, 2.5e-20)), ["0", "1×10⁻²⁰", "2×10⁻²⁰"]);
        assert_eq!(labels(axis(0.01, 10.0).log()), ["0.01", "0.1", "1", "10"]);
        assert_eq!(
            labels(axis(1e-8, 1.0).log()),
            ["10⁻⁸", "10⁻⁶", "10⁻⁴", "10⁻²", "10⁰"]
        );
        assert_eq!(
            labels(axis(0.0, 100.0).ticks([87.5, 0.0, 200.0])),
            ["0", "87.5"]
        );
    }
}
