//! A second chance for badly disturbed stretches, whose delay may have been misjudged.

use std::ops::Range;

use super::{
    activity::runs,
    hearing::Disturbance,
    layout::Layout,
    utterances::{Utterance, delay_at},
};
use crate::{
    correlation::{Correlator, at_lag, best_lag},
    vector::energy,
};

/// A frame with a larger symmetric disturbance is bad.
const BAD_DISTURBANCE: f32 = 30.0;
const SHORTEST_BAD_INTERVAL: usize = 5;

/// The runs of bad frames, with gaps of up to two frames from each side closed.
pub fn bad_intervals(frames: &[Disturbance]) -> Vec<Range<usize>> {
    let is_bad = |frame: usize| frame > 0 && frames[frame].symmetric > BAD_DISTURBANCE;
    let inner = 2..frames.len().saturating_sub(3);
    let mut intervals = runs((0..frames.len()).map(|frame| {
        inner.contains(&frame) && (frame - 2..=frame).any(is_bad) && (frame..=frame + 2).any(is_bad)
    }));
    intervals.retain(|interval| interval.len() >= SHORTEST_BAD_INTERVAL);
    intervals
}

/// The processed buffer with its utterances' delays undone, and then each interval's own.
pub fn realigned(
    clean: &[f32],
    processed: &[f32],
    utterances: &[Utterance],
    intervals: &[Range<usize>],
    layout: Layout,
) -> Vec<f32> {
    let step = layout.step();
    let inner = layout.margin()..layout.margin() + layout.padded_count();
    let mut aligned = vec![0.0; processed.len()];
    // Utterances start on whole steps.
    let blocks = aligned[layout.padded_samples()].chunks_mut(step as usize);
    for (block, start) in blocks.zip(inner.clone().step_by(step as usize)) {
        copy_clamped(
            processed,
            &inner,
            start + delay_at(utterances, start, layout),
            block,
        );
    }

    let mut realigned = aligned.clone();
    let mut correlator = Correlator::default();
    let reach = 4 * layout.frame_len();
    for interval in intervals {
        let start = layout.frame_start(interval.start);
        let samples =
            start as usize..(layout.frame_start(interval.end) + layout.frame_len()) as usize;
        let mut surroundings = vec![0.0; samples.len() + 2 * reach as usize];
        copy_clamped(&aligned, &inner, start - reach, &mut surroundings);
        let delay = magnitude_delay(
            &mut correlator,
            &clean[samples.clone()],
            &surroundings,
            reach,
        );
        copy_clamped(
            &aligned,
            &(0..layout.len()),
            start + delay,
            &mut realigned[samples],
        );
    }
    realigned
}

/// Fills `target` from `source[start..]`; a place outside `bounds` reads the nearest one inside.
fn copy_clamped(source: &[f32], bounds: &Range<isize>, start: isize, target: &mut [f32]) {
    if start >= bounds.start && start + target.len() as isize <= bounds.end {
        return target.copy_from_slice(&source[start as usize..][..target.len()]);
    }
    for (sample, position) in target.iter_mut().zip(start..) {
        *sample = source[position.clamp(bounds.start, bounds.end - 1) as usize];
    }
}

/// The delay at which the magnitudes of `clean` best match those of `surroundings`, which has
/// `reach` more samples on each side; 0 unless they correlate by at least a half.
fn magnitude_delay(
    correlator: &mut Correlator,
    clean: &[f32],
    surroundings: &[f32],
    reach: isize,
) -> isize {
    let (clean_energy, processed_energy) = (energy(clean), energy(surroundings));
    let period = surroundings.len().next_power_of_two();
    if clean_energy.min(processed_energy) <= 2e-6 * period as f64 {
        return 0;
    }
    let [x, y] = [clean, surroundings].map(|samples| samples.iter().map(|sample| sample.abs()));
    let correlation = correlator.correlate(period, x, y);
    let (delay, peak) =
        best_lag((-reach..reach).map(|lag| (lag, at_lag(correlation, reach + lag))));
    let coefficient = f64::from(peak) / period as f64 / (clean_energy * processed_energy).sqrt();
    if coefficient < 0.5 { 0 } else { delay }
}
