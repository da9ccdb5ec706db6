//! Divides the clean signal into utterances, each with one delay.

use std::ops::Range;

use super::{
    activity::runs,
    delay::{Delay, DelayFinder, Direction},
    layout::{Layout, MARGIN_STEPS},
};

/// An utterance holds at least this many steps of speech.
pub const SHORTEST_UTTERANCE: isize = 50;
/// An utterance with fewer steps of speech is never split.
const SHORTEST_TO_SPLIT: isize = 200;
/// No utterance is split once there are this many.
const SPLIT_LIMIT: usize = 50;

/// A stretch of the clean signal, in steps.
#[derive(Clone, Copy)]
pub struct Utterance {
    pub start: isize,
    pub end: isize,
    pub delay: Delay,
}

impl Utterance {
    /// Moves the start so that the delayed stretch begins within the processed samples.
    fn trim_start(&mut self, layout: Layout) {
        let step = layout.step();
        if self.start * step + self.delay.fine < layout.margin() {
            self.start = MARGIN_STEPS + (step - 1 - self.delay.fine) / step;
        }
    }

    /// Moves the end so that the delayed stretch ends within the processed samples.
    fn trim_end(&mut self, layout: Layout) {
        let step = layout.step();
        if self.end * step + self.delay.fine > layout.len() - layout.margin() {
            self.end = (layout.len() - self.delay.fine) / step - MARGIN_STEPS;
        }
    }
}

/// The delay at a place in the clean buffer: that of the last utterance to start by then.
pub fn delay_at(utterances: &[Utterance], position: isize, layout: Layout) -> isize {
    let started = utterances
        .iter()
        .rfind(|utterance| utterance.start * layout.step() <= position);
    started.unwrap_or(&utterances[0]).delay.fine
}

/// The utterances in order; none if the clean signal holds too little speech.
pub fn locate(finder: &mut DelayFinder) -> Vec<Utterance> {
    let (layout, processed) = (finder.clean.layout, finder.processed.layout);
    let overall = finder.overall();
    let earliest_end = SHORTEST_UTTERANCE - overall / layout.step();
    let latest_start = (processed.len() - overall) / layout.step() - SHORTEST_UTTERANCE;
    let last_step = layout.steps() - 1;

    let mut utterances = Vec::new();
    for run in runs(finder.clean.activity.speech.iter().copied()) {
        let (start, end) = (run.start as isize, last_step.min(run.end as isize));
        if end - start >= SHORTEST_UTTERANCE && start < latest_start && end > earliest_end {
            let search = (start - MARGIN_STEPS).max(0)..(end + MARGIN_STEPS).min(last_step);
            let coarse = finder.coarse(search.clone(), overall);
            finder.restore_window();
            let mut sweep = finder.sweep(search.start, Direction::Forward, coarse);
            utterances.push(Utterance {
                start,
                end,
                delay: finder.advance(&mut sweep, search.end),
            });
        }
    }
    share_pauses(&mut utterances, layout, processed);

    let mut index = 0;
    while index < utterances.len() && utterances.len() < SPLIT_LIMIT {
        match split(finder, utterances[index]) {
            Some(halves) => drop(utterances.splice(index..=index, halves)),
            None => index += 1,
        }
    }
    utterances
}

/// Extends the utterances until they meet, but not so far that they overlap once delayed.
fn share_pauses(utterances: &mut [Utterance], clean: Layout, processed: Layout) {
    let Some(last) = utterances.len().checked_sub(1) else {
        return;
    };
    let step = clean.step();
    utterances[0].start = MARGIN_STEPS;
    utterances[0].trim_start(processed);
    utterances[last].end = clean.steps() - MARGIN_STEPS;
    utterances[last].trim_end(processed);
    for index in 0..last {
        let (earlier, later) = (
            utterances[index].delay.fine,
            utterances[index + 1].delay.fine,
        );
        let middle = (utterances[index].end + utterances[index + 1].start) / 2;
        (utterances[index].end, utterances[index + 1].start) = if later < earlier {
            let meeting = (2 * middle * step + earlier + later) / 2;
            (
                (meeting - earlier) / step,
                (step - 1 + meeting - later) / step,
            )
        } else {
            (middle, middle)
        };
    }
}

/// Two parts with different delays, if each is aligned with more confidence than the whole.
fn split(finder: &mut DelayFinder, whole: Utterance) -> Option<[Utterance; 2]> {
    let layout = finder.processed.layout;
    let cuts = candidate_cuts(&finder.clean.activity.speech, whole.start..whole.end)?;
    finder.restore_window();
    let (mut heads, mut tails) = (Vec::new(), Vec::new());
    for &cut in &cuts {
        heads.push((cut, finder.coarse(whole.start..cut, whole.delay.coarse)));
        tails.push((cut, finder.coarse(cut..whole.end, whole.delay.coarse)));
    }
    let is_surer = |delay: &Delay| delay.confidence > whole.delay.confidence;
    let heads = fine_delays(finder, whole.start, Direction::Forward, &heads);
    // Only the cuts with a promising head need their tails, which are swept from the last cut.
    let (heads, tails): (Vec<_>, Vec<_>) = heads
        .into_iter()
        .zip(tails)
        .rev()
        .filter(|(head, _)| is_surer(head))
        .unzip();
    let tail_delays = fine_delays(finder, whole.end, Direction::Backward, &tails);

    // Of equal candidates `max_by` keeps the last, which is the earliest cut.
    let ((head, tail), (cut, _)) = (heads.into_iter().zip(tail_delays).zip(tails))
        .filter(|((head, tail), _)| {
            is_surer(tail) && (head.fine - tail.fine).abs() >= layout.step()
        })
        .max_by(|((a, b), _), ((c, d), _)| {
            (a.confidence + b.confidence).total_cmp(&(c.confidence + d.confidence))
        })?;
    let overlap = (tail.fine - head.fine).max(0) / (2 * layout.step());
    let mut first = Utterance {
        start: whole.start,
        end: cut + overlap,
        delay: head,
    };
    let mut second = Utterance {
        start: cut - overlap,
        end: whole.end,
        delay: tail,
    };
    first.trim_start(layout);
    second.trim_end(layout);
    Some([first, second])
}

/// Up to 40 evenly spaced steps within the speech of an utterance, if it is long enough to split.
fn candidate_cuts(speech: &[bool], steps: Range<isize>) -> Option<Vec<isize>> {
    const MOST_CUTS: isize = 40;
    /// The hop of the fine search, in steps.
    const GRID: isize = 4;
    let is_speech = |&step: &isize| speech.get(step as usize) == Some(&true);
    let start = steps.clone().find(is_speech)?;
    let end = (steps.start..=steps.end).rfind(is_speech)? + 1;
    let len = end - start;
    let spacing =
        (0.801 * len as f64 + (MOST_CUTS * GRID - 1) as f64) as isize / (MOST_CUTS * GRID) * GRID;
    let edge = (len / 10).max(MARGIN_STEPS);
    let cuts = (start + edge..=end - edge)
        .step_by(spacing as usize)
        .take(MOST_CUTS as usize);
    (len >= SHORTEST_TO_SPLIT).then(|| cuts.collect())
}

/// The fine delay from the step `from` to each (cut, coarse delay), given in the order of the sweep.
/// Cuts with one coarse delay share a sweep.
fn fine_delays(
    finder: &mut DelayFinder,
    from: isize,
    direction: Direction,
    cuts: &[(isize, isize)],
) -> Vec<Delay> {
    let mut sweeps = std::collections::BTreeMap::new();
    let delay = |&(cut, coarse): &(isize, isize)| {
        let sweep = sweeps
            .entry(coarse)
            .or_insert_with(|| finder.sweep(from, direction, coarse));
        finder.advance(sweep, cut)
    };
    cuts.iter().map(delay).collect()
}
