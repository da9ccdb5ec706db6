//! A checked choice of window, frame length and hop, and the whole-signal transforms.

use std::{fmt, sync::Arc};

use rustfft::{FftDirection, FftPlanner};

use crate::{Window, real_fft::RealFft};

/// The longest frame, in samples.
pub const MAX_FRAME_LEN: usize = 1 << 20;

/// Synthesis divides by the overlapped squares of the window. Where they sum to less than this,
/// it would amplify errors over a hundredfold.
const MIN_OVERLAP_ENERGY: f64 = 1e-4;

/// Why a window, frame length and hop do not make a [`Framing`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FramingError {
    /// The frame length is out of range.
    #[error("a frame must hold from 2 to {MAX_FRAME_LEN} samples, not {0}")]
    FrameLen(usize),
    /// The hop is zero, or longer than the frame.
    #[error("the hop must be from 1 to {frame_len} samples (the frame length), not {hop}")]
    Hop {
        /// The hop that was asked for.
        hop: usize,
        /// The frame length.
        frame_len: usize,
    },
    /// Some samples fall where every window is nearly zero.
    #[error(
        "a {window} window of {frame_len} samples with a hop of {hop} loses the samples between \
         frames; use more overlap, or the hamming window"
    )]
    NotInvertible {
        /// The window.
        window: Window,
        /// The frame length.
        frame_len: usize,
        /// The hop.
        hop: usize,
    },
}

/// A planned, invertible STFT. Clones are cheap and share the plan.
#[derive(Clone)]
pub struct Framing {
    window: Window,
    hop: usize,
    pub(crate) analysis_window: Arc<[f32]>,
    /// The least-squares dual of the window, with the inverse FFT's 1/N.
    pub(crate) synthesis_window: Arc<[f32]>,
    pub(crate) forward: Arc<RealFft>,
    pub(crate) inverse: Arc<RealFft>,
}

impl Framing {
    /// Plans frames of `frame_len` samples that start `hop` samples apart.
    pub fn new(window: Window, frame_len: usize, hop: usize) -> Result<Self, FramingError> {
        if !(2..=MAX_FRAME_LEN).contains(&frame_len) {
            return Err(FramingError::FrameLen(frame_len));
        }
        if !(1..=frame_len).contains(&hop) {
            return Err(FramingError::Hop { hop, frame_len });
        }
        let samples: Vec<f64> = window.samples(frame_len).collect();
        let overlap_energy: Vec<f64> = (0..hop)
            .map(|phase| samples[phase..].iter().step_by(hop).map(|w| w * w).sum())
            .collect();
        if overlap_energy
            .iter()
            .any(|&energy| energy < MIN_OVERLAP_ENERGY)
        {
            return Err(FramingError::NotInvertible {
                window,
                frame_len,
                hop,
            });
        }
        let dual = samples.iter().zip(overlap_energy.iter().cycle());
        let mut planner = FftPlanner::new();
        let mut plan = |direction| Arc::new(RealFft::new(&mut planner, frame_len, direction));
        Ok(Self {
            window,
            hop,
            analysis_window: samples.iter().map(|&w| w as f32).collect(),
            synthesis_window: dual
                .map(|(w, sum)| (w / sum / frame_len as f64) as f32)
                .collect(),
            forward: plan(FftDirection::Forward),
            inverse: plan(FftDirection::Inverse),
        })
    }

    /// The analysis window.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Samples in a frame.
    pub fn frame_len(&self) -> usize {
        self.analysis_window.len()
    }

    /// Samples from the start of one frame to the start of the next.
    pub fn hop(&self) -> usize {
        self.hop
    }

    /// Samples that successive frames share. It is also the zeros that precede the signal, and
    /// the delay from an [`Analyzer`]'s input to a [`Synthesizer`]'s output.
    pub fn overlap(&self) -> usize {
        self.frame_len() - self.hop
    }

    /// Coefficients in a frame.
    pub fn bins(&self) -> usize {
        self.frame_len() / 2 + 1
    }

    /// Frames in the analysis of `sample_count` samples.
    pub fn frame_count(&self, sample_count: usize) -> usize {
        (sample_count + self.overlap()).div_ceil(self.hop)
    }

    /// The position of a frame's centre in the signal, in samples. It can lie in the padding.
    pub fn frame_centre(&self, frame: usize) -> f64 {
        ((frame + 1) * self.hop) as f64 - self.frame_len() as f64 / 2.0
    }
}

impl fmt::Debug for Framing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Framing({}, {}, {})",
            self.window,
            self.frame_len(),
            self.hop
        )
    }
}
