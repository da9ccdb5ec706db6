//! One frame as the estimators see it: a power for each bin, shared by all channels.

use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, splat, store};
use garchkit_stft::Complex32;

use crate::{grid::Grid, limits::MIN_POWER};

/// The observed powers of one frame. Lanes past the last bin repeat it.
#[derive(Clone)]
pub struct Frame {
    grid: Grid,
    /// Its place among the frames that are cleaned, from 0.
    pub index: usize,
    /// |Y|², averaged over the channels.
    pub power: Aligned<f32>,
    /// (Re Y)²/|Y|² in each bin's strongest channel, for a gain that treats the parts apart.
    pub real_share: Aligned<f32>,
    /// That channel's |Y|², kept only when the shares are wanted.
    strongest: Option<Aligned<f32>>,
    /// Whether the frame is digital silence.
    pub silent: bool,
    /// Whether it overlaps earlier digital silence, or the start.
    pub partly_silent: bool,
    frames_since_silence: usize,
}

impl Frame {
    /// The silence before the start. Only `with_shares` is [`real_share`](Self::real_share) measured.
    pub fn new(grid: Grid, with_shares: bool) -> Self {
        Self {
            grid,
            index: 0,
            power: grid.filled(0.0),
            real_share: grid.filled(0.0),
            strongest: with_shares.then(|| grid.filled(0.0)),
            silent: true,
            partly_silent: true,
            frames_since_silence: 0,
        }
    }

    pub(crate) fn reset(&mut self) {
        (self.index, self.frames_since_silence) = (0, 0);
    }

    /// Measures the next frame: the spectrum of each channel, one after another.
    pub fn observe(&mut self, spectra: &[Complex32]) {
        dispatch!(level(), simd => self.measure(simd, spectra.chunks_exact(self.grid.bins)));
        self.partly_silent = self.frames_since_silence < self.grid.overlapping_frames;
        self.frames_since_silence = if self.silent {
            0
        } else {
            self.frames_since_silence.saturating_add(1)
        };
    }

    #[inline(always)]
    fn measure<'a, S: Simd>(
        &mut self,
        simd: S,
        spectra: impl ExactSizeIterator<Item = &'a [Complex32]>,
    ) {
        let channel_weight = 1.0 / spectra.len() as f32;
        self.power.fill(0.0);
        if let Some(strongest) = &mut self.strongest {
            strongest.fill(-1.0);
        }
        for spectrum in spectra {
            for (power, coefficient) in self.power.iter_mut().zip(spectrum) {
                *power += channel_weight * coefficient.norm_sqr();
            }
            let Some(strongest) = &mut self.strongest else {
                continue;
            };
            for ((most, share), y) in strongest
                .iter_mut()
                .zip(&mut self.real_share[..])
                .zip(spectrum)
            {
                let power = y.norm_sqr();
                let ours = y.re * y.re / (power + MIN_POWER);
                *share = if power > *most { ours } else { *share };
                *most = if power > *most { power } else { *most };
            }
        }
        let last = self.power[self.grid.bins - 1];
        self.power[self.grid.bins..].fill(last);

        let mut peak = splat(simd, 0.0);
        for at in blocks(self.power.len()) {
            let power = load(simd, &self.power, at).min(1.0 / MIN_POWER);
            store(power, &mut self.power, at);
            peak = peak.max(power);
        }
        self.silent = peak.reduce_max() < MIN_POWER;
    }
}
