//! One channel's way from samples to a spectrum and back.

use garchkit_stft::{Analyzer, Complex32, Framing, Synthesizer};

/// Larger samples could overflow a power, and are no audio.
const MAX_SAMPLE: f32 = 1e12;

#[derive(Clone)]
pub struct Channel {
    analyzer: Analyzer,
    synthesizer: Synthesizer,
    /// What was taken out of each frame that waits to be synthesised, the newest last.
    offsets: Vec<f32>,
    input: Vec<f32>,
    output: Vec<f32>,
    hops: u64,
    /// The hops of output that lie before the first sample.
    early_hops: u64,
    offset_sum: f64,
}

impl Channel {
    /// A channel whose frames are cleaned `lookahead_frames` late.
    pub fn new(framing: &Framing, lookahead_frames: usize) -> Self {
        Self {
            analyzer: Analyzer::new(framing),
            synthesizer: Synthesizer::new(framing),
            offsets: vec![0.0; lookahead_frames + 1],
            input: vec![0.0; framing.hop()],
            output: vec![0.0; framing.hop()],
            hops: 0,
            early_hops: (framing.overlap() / framing.hop() + lookahead_frames) as u64,
            offset_sum: 0.0,
        }
    }

    pub fn reset(&mut self) {
        self.synthesizer.reset();
        self.offsets.fill(0.0);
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
    pub fn analyze(&mut self, spectrum: &mut [Complex32]) {
        if self.hops == 0 {
            // Were the past zeros, an offset would begin with a step.
            self.analyzer.reset_to(self.offset(self.input.len()));
        }
        let offset = self.analyzer.process_centred(&self.input, spectrum);
        self.offsets[0] = offset;
        self.offsets.rotate_left(1);
        self.offset_sum += f64::from(offset);
        self.hops += 1;
    }

    /// Makes the next hop of output from the oldest frame's `speech`. An offset is noise, and gets
    /// the least gain.
    pub fn synthesize(&mut self, speech: &mut [Complex32], least_gain: f32) {
        self.synthesizer
            .process_centred(speech, self.offsets[0] * least_gain, &mut self.output);
        if self.hops <= self.early_hops {
            self.output.fill(0.0);
        }
    }
}
