//! One frame as the estimators see it: a power for each bin, shared by all channels.

use garchkit_simd::{
    Aligned, F32s, LANES, Simd, blocks, dispatch, level, load, padded, prelude::*, splat, store,
};
use garchkit_stft::{Complex32, Framing};

/// The least power or variance. Products with it are still normal numbers.
pub const MIN_POWER: f32 = 1e-30;

/// The hop for which every smoothing rate is stated.
pub const NOMINAL_HOP_SECONDS: f32 = 0.016;

/// The size of the time-frequency grid's cells.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Bins in a frame.
    pub bins: usize,
    /// Their spacing.
    pub bin_hz: f32,
    /// The time from frame to frame.
    pub hop_seconds: f32,
}

impl Grid {
    /// The grid of `framing` at a sample rate.
    pub fn new(framing: &Framing, rate_hz: u32) -> Self {
        Self {
            bins: framing.bins(),
            bin_hz: rate_hz as f32 / framing.frame_len() as f32,
            hop_seconds: framing.hop() as f32 / rate_hz as f32,
        }
    }

    /// The share of a running mean that survives one hop, from that for the nominal hop.
    pub(crate) fn retention(self, nominal: f32) -> f32 {
        nominal.powf(self.hop_seconds / NOMINAL_HOP_SECONDS)
    }
}

/// The observed powers of one frame. Lanes past the last bin repeat it.
#[derive(Clone)]
pub struct Frame {
    bins: usize,
    /// |Y|², averaged over the channels.
    pub power: Aligned<f32>,
    /// (Re Y)²/|Y|² in each bin's strongest channel.
    pub(crate) real_share: Aligned<f32>,
    /// That channel's |Y|², kept only when the shares are wanted.
    strongest: Option<Aligned<f32>>,
    /// Whether the frame is digital silence.
    pub silent: bool,
}

impl Frame {
    /// A silent frame. Only the Gamma and Laplacian priors need `with_shares`.
    pub fn new(bins: usize, with_shares: bool) -> Self {
        let strongest = with_shares.then(|| padded(bins));
        Self {
            bins,
            power: padded(bins),
            real_share: padded(bins),
            strongest,
            silent: true,
        }
    }

    /// Measures the spectrum of each channel.
    pub fn observe<'a>(&mut self, spectra: impl ExactSizeIterator<Item = &'a [Complex32]>) {
        dispatch!(level(), simd => self.measure(simd, spectra));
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
        let last = self.power[self.bins - 1];
        self.power[self.bins..].fill(last);

        let mut peak = splat(simd, 0.0);
        for at in blocks(self.power.len()) {
            let power = load(simd, &self.power, at).min(1.0 / MIN_POWER);
            store(power, &mut self.power, at);
            peak = peak.max(power);
        }
        self.silent = peak.reduce_max() < MIN_POWER;
    }
}

/// The mean of the bins on either side of each of those that start at `at`. Edges repeat.
#[inline(always)]
pub fn neighbour_mean<S: Simd>(simd: S, values: &[f32], at: usize) -> F32s<S> {
    let here = load(simd, values, at);
    let below = if at == 0 {
        splat(simd, values[0])
    } else {
        load(simd, values, at - LANES)
    };
    let above = splat(simd, values[(at + LANES).min(values.len() - 1)]);
    (below.slide::<{ LANES - 1 }>(here) + here.slide::<1>(above)) * 0.5
}

/// `from` + `share`·(`to` − `from`).
#[inline(always)]
pub fn blend<S: Simd>(from: F32s<S>, to: F32s<S>, share: impl SimdInto<F32s<S>, S>) -> F32s<S> {
    (to - from).mul_add(share, from)
}
