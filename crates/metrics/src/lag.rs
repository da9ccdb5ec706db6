//! Notices a processed signal that is out of step with the clean one.

use crate::{
    correlation::{Correlator, at_lag, best_lag},
    signal::Signal,
    vector::{energy, sum_pairs},
};

/// A lag is reported if the signals correlate by at least this much there,
const LEAST_CORRELATION: f64 = 0.5;
/// and by this many times as much as they do in step.
const LEAST_ADVANTAGE: f32 = 1.1;

/// The lag, up to a quarter of a second, at which the loudest half second of the clean signal clearly
/// matches better than at none.
pub(crate) fn evident_lag(clean: &Signal, processed: &Signal) -> Option<isize> {
    clean.require_sound().and(processed.require_sound()).ok()?;
    let reach = clean.rate_hz as usize / 4;
    let blocks = clean.samples.chunks(2 * reach).enumerate();
    let (clean_energy, index, x) = blocks
        .map(|(index, block)| (energy(block), index, block))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let start = index * 2 * reach;
    let in_step = &processed.samples[start..][..x.len()];
    let in_step_correlation =
        sum_pairs(x, in_step, |x, y| x * y).abs() / (clean_energy * energy(in_step)).sqrt();
    if in_step_correlation * f64::from(LEAST_ADVANTAGE) > 1.0 {
        return None;
    }

    let lead = start.min(reach);
    let y =
        &processed.samples[start - lead..(start + x.len() + reach).min(processed.samples.len())];

    let period = (x.len() + 2 * reach).next_power_of_two();
    let (x_gain, y_gain) = (clean.full_scale_gain(), processed.full_scale_gain());
    let mut correlator = Correlator::default();
    let correlation = correlator.correlate(
        period,
        x.iter().map(|x| x * x_gain),
        y.iter().map(|y| y * y_gain),
    );
    let at = |lag: isize| at_lag(correlation, lead as isize + lag).abs();
    let (lag, peak) = best_lag((-(reach as isize)..=reach as isize).map(|lag| (lag, at(lag))));

    let matched = &y[lead.saturating_add_signed(lag).min(y.len())..];
    let norms = (clean_energy * energy(&matched[..x.len().min(matched.len())])).sqrt();
    let scale = period as f64 * f64::from(x_gain) * f64::from(y_gain);
    let is_match = norms > 0.0 && f64::from(peak) >= LEAST_CORRELATION * norms * scale;
    (is_match && peak > LEAST_ADVANTAGE * at(0)).then_some(lag)
}
