//! The delay of the processed signal over a stretch of the clean one: coarse from the envelopes,
//! then fine from the waveforms.

use std::ops::Range;

use super::{
    activity::Activity,
    filters,
    layout::{Layout, hann, stretch},
};
use crate::{
    correlation::{Correlator, at_lag, best_lag},
    vector::peak,
};

/// What the time alignment knows of one signal.
pub struct Cues {
    pub layout: Layout,
    waveform: Vec<f32>,
    pub activity: Activity,
}

impl Cues {
    pub fn new(heard: &[f32], layout: Layout) -> Self {
        let waveform = filters::for_alignment(heard, layout);
        Self {
            layout,
            activity: Activity::new(&waveform, layout),
            waveform,
        }
    }
}

/// By how many samples the processed signal lags.
#[derive(Clone, Copy, Default)]
pub struct Delay {
    pub coarse: isize,
    pub fine: isize,
    /// The share of the frames' votes that went to the fine delay.
    pub confidence: f32,
}

/// The end of a stretch from which its frames are taken.
#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

/// Measures delays between two signals. Stretches are given in steps.
pub struct DelayFinder<'a> {
    pub clean: &'a Cues,
    pub processed: &'a Cues,
    correlator: Correlator,
    hann: Vec<f32>,
    /// The window of the fine search: see [`envelope_delay`](Self::envelope_delay).
    window: Vec<f32>,
}

impl<'a> DelayFinder<'a> {
    pub fn new(clean: &'a Cues, processed: &'a Cues) -> Self {
        let hann = hann(clean.layout.alignment_frame_len());
        Self {
            clean,
            processed,
            correlator: Correlator::default(),
            window: hann.clone(),
            hann,
        }
    }

    /// The delay at which the whole envelopes match best.
    pub fn overall(&mut self) -> isize {
        let [x, y] = [self.clean, self.processed].map(|cues| &cues.activity.log_envelope);
        self.envelope_delay(x, y)
    }

    /// The delay, near `seed`, at which the envelopes of a stretch match best.
    pub fn coarse(&mut self, steps: Range<isize>, seed: isize) -> isize {
        let layout = self.processed.layout;
        let shift = seed / layout.step();
        let start = steps.start.max(-shift);
        let clean_len = steps.end - start;
        let processed_len = clean_len.min(layout.steps() - start - shift);
        let clean = stretch(&self.clean.activity.log_envelope, start, clean_len);
        let processed = stretch(
            &self.processed.activity.log_envelope,
            start + shift,
            processed_len,
        );
        match (clean, processed) {
            (Some(x @ [_, _, ..]), Some(y @ [_, _, ..])) => seed + self.envelope_delay(x, y),
            _ => seed,
        }
    }

    /// The ITU's program stores this correlation so that a long one runs over the window of the fine
    /// search, and its conformance scores depend on that. So this call does the same, until
    /// [`restore_window`](Self::restore_window).
    fn envelope_delay(&mut self, x: &[f32], y: &[f32]) -> isize {
        let period = (x.len() + y.len() - 1).next_power_of_two();
        let correlation = self
            .correlator
            .correlate(period, x.iter().copied(), y.iter().copied());
        let lags = 1 - x.len() as isize..y.len() as isize;
        let values = lags.map(|lag| (lag, at_lag(correlation, lag)));

        let overrun = values.clone().skip(3 * self.window.len() + 6);
        for (weight, (_, value)) in self.window.iter_mut().zip(overrun) {
            *weight = value / period as f32;
        }
        best_lag(values).0 * self.clean.layout.step()
    }

    pub fn restore_window(&mut self) {
        self.window.copy_from_slice(&self.hann);
    }

    /// Starts a fine search around the delay `coarse`, from the step `from`.
    pub fn sweep(&self, from: isize, direction: Direction, coarse: isize) -> Sweep {
        let layout = self.processed.layout;
        let frame_len = layout.alignment_frame_len();
        let from = from * layout.step();
        let position = match direction {
            Direction::Forward => from.max(-coarse),
            Direction::Backward => from.min(layout.len() - coarse) - frame_len,
        };
        Sweep {
            direction,
            coarse,
            position,
            votes: vec![0.0; frame_len as usize],
            total: 0.0,
        }
    }

    /// Lets the frames up to the step `to` vote, and gives the delay by all the votes so far.
    pub fn advance(&mut self, sweep: &mut Sweep, to: isize) -> Delay {
        let layout = self.processed.layout;
        let frame_len = layout.alignment_frame_len();
        let to = to * layout.step();
        let processed = &self.processed.waveform[..layout.len() as usize];
        loop {
            let (within, hop) = match sweep.direction {
                Direction::Forward => (sweep.position + frame_len <= to, frame_len / 4),
                Direction::Backward => (sweep.position >= to, -frame_len / 4),
            };
            let x = stretch(&self.clean.waveform, sweep.position, frame_len);
            let y = stretch(processed, sweep.position + sweep.coarse, frame_len);
            let (true, Some(x), Some(y)) = (within, x, y) else {
                return sweep.delay();
            };
            let [x, y] = [x, y].map(|frame| frame.iter().zip(&self.window).map(|(x, w)| x * w));
            sweep.vote(self.correlator.correlate(frame_len as usize, x, y));
            sweep.position += hop;
        }
    }
}

/// A fine search under way: a histogram of the lags at which frames correlate best.
pub struct Sweep {
    direction: Direction,
    coarse: isize,
    /// Where the next clean frame starts.
    position: isize,
    votes: Vec<f32>,
    total: f32,
}

impl Sweep {
    /// Each lag within 1% of the peak votes, with a weight that grows slowly with the peak, spread
    /// by a triangle of 1 ms each way.
    fn vote(&mut self, correlation: &[f32]) {
        const BLOCK: usize = 64;
        let len = self.votes.len();
        let radius = len / 64;
        let threshold = 0.99 * peak(correlation.iter().copied());
        let weight = threshold.sqrt().sqrt().sqrt();
        for (index, block) in correlation.as_chunks::<BLOCK>().0.iter().enumerate() {
            // Few blocks hold a vote, and a test without an early exit is vectorised.
            if !block
                .iter()
                .fold(false, |any, value| any | (value.abs() > threshold))
            {
                continue;
            }
            for offset in (0..BLOCK).filter(|&offset| block[offset].abs() > threshold) {
                let first = index * BLOCK + offset + len - radius;
                for k in 1..2 * radius {
                    let share = (radius - k.abs_diff(radius)) as f32 / radius as f32;
                    self.votes[(first + k) & (len - 1)] += weight * share;
                }
                self.total += weight;
            }
        }
    }

    fn delay(&self) -> Delay {
        let most = peak(self.votes.iter().copied());
        let len = self.votes.len() as isize;
        let lag = self.votes.iter().take_while(|&&votes| votes < most).count() as isize;
        Delay {
            coarse: self.coarse,
            fine: self.coarse + if lag >= len / 2 { lag - len } else { lag },
            confidence: if self.total > 0.0 {
                most / self.total
            } else {
                0.0
            },
        }
    }
}
