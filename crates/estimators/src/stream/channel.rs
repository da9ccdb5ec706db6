//! One channel's way from samples to a spectrum and back.

use garchkit_simd::{dispatch, level};
use garchkit_stft::{Analyzer, Complex32, Framing, Synthesizer};

/// Larger samples could overflow a power, and are no audio.
const MAX_SAMPLE: f32 = 1e12;

/// A frame's spectrum, and the offset that was taken out before the transform.
#[derive(Clone)]
struct Centred {
    spectrum: Vec<Complex32>,
    offset: f32,
}

#[derive(Clone)]
pub struct Channel {
    analyzer: Analyzer,
    synthesizer: Synthesizer,
    /// The newest frame last; those before it wait for their gains.
    frames: Vec<Centred>,
    /// The speech in the oldest frame.
    pub estimate: Vec<Complex32>,
    input: Vec<f32>,
    output: Vec<f32>,
    hops: u64,
    offset_sum: f64,
}

impl Channel {
    /// A channel whose gains arrive `lookahead_frames` late.
    pub fn new(framing: &Framing, lookahead_frames: usize) -> Self {
        let silence = Centred {
            spectrum: vec![Complex32::ZERO; framing.bins()],
            offset: 0.0,
        };
        Self {
            analyzer: Analyzer::new(framing),
            synthesizer: Synthesizer::new(framing),
            frames: vec![silence; lookahead_frames + 1],
            estimate: vec![Complex32::ZERO; framing.bins()],
            input: vec![0.0; framing.hop()],
            output: vec![0.0; framing.hop()],
            hops: 0,
            offset_sum: 0.0,
        }
    }

    pub fn reset(&mut self) {
        self.synthesizer.reset();
        for frame in &mut self.frames {
            frame.spectrum.fill(Complex32::ZERO);
            frame.offset = 0.0;
        }
        self.output.fill(0.0);
        (self.hops, self.offset_sum) = (0, 0.0);
    }

    /// Swaps every `stride`th sample of `block` for enhanced output, from `position` in the hop.
    pub fn exchange(&mut self, block: &mut [f32], stride: usize, position: usize) {
        let slots = self.input[position..]
            .iter_mut()
            .zip(&self.output[position..]);
        let swap = |(sample, (input, &output)): (&mut f32, (&mut f32, &f32))| {
            *input = if sample.abs() <= MAX_SAMPLE {
                *sample
            } else {
                0.0
            };
            *sample = output;
        };
        if stride == 1 {
            block.iter_mut().zip(slots).for_each(swap);
        } else {
            block.iter_mut().step_by(stride).zip(slots).for_each(swap);
        }
    }

    /// The channel's constant offset so far, given that the hop holds `pending` samples.
    fn offset(&self, pending: usize) -> f32 {
        if self.hops > 0 {
            return (self.offset_sum / self.hops as f64) as f32;
        }
        let sum: f64 = self.input[..pending].iter().copied().map(f64::from).sum();
        (sum / pending.max(1) as f64) as f32
    }

    /// What follows the channel's last sample. Were it zero, a constant offset would end with a step.
    pub fn resting_level(&self, pending: usize) -> f32 {
        let last = self.input[pending.checked_sub(1).unwrap_or(self.input.len() - 1)];
        if last == 0.0 {
            0.0
        } else {
            self.offset(pending)
        }
    }

    /// Analyses the frame that the full hop completes.
    pub fn analyze(&mut self) {
        if self.hops == 0 {
            // Were the past zeros, an offset would begin with a step.
            self.analyzer.reset_to(self.offset(self.input.len()));
        }
        self.frames.rotate_left(1);
        let newest = self.frames.last_mut().expect("there is always a frame");
        newest.offset = self
            .analyzer
            .process_centred(&self.input, &mut newest.spectrum);
        self.offset_sum += f64::from(newest.offset);
        self.hops += 1;
    }

    pub fn newest_spectrum(&self) -> &[Complex32] {
        &self.frames[self.frames.len() - 1].spectrum
    }

    /// The spectrum that [`estimate`](Self::estimate) was made from.
    pub fn oldest_spectrum(&self) -> &[Complex32] {
        &self.frames[0].spectrum
    }

    /// Applies `gains`, none lower than `least_gain`, to the oldest frame.
    pub fn apply(&mut self, gains: &[f32], least_gain: f32) {
        let bins = self.estimate.iter_mut().zip(&self.frames[0].spectrum);
        dispatch!(level(), _simd => for ((estimate, noisy), &gain) in bins.zip(gains) {
            *estimate = noisy * if gain > least_gain { gain } else { least_gain };
        });
    }

    /// Makes the next hop of output from the estimate. An offset is noise, and gets the least gain.
    pub fn synthesize(&mut self, least_gain: f32) {
        let offset = self.frames[0].offset * least_gain;
        self.synthesizer
            .process_centred(&mut self.estimate, offset, &mut self.output);
        if self.hops <= self.frames.len() as u64 {
            // This hop lies before the first sample.
            self.output.fill(0.0);
        }
    }
}
