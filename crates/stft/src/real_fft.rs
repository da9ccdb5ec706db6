//! The FFT of a real frame, as a complex FFT of half its length.
//!
//! The `realfft` crate does the same, but separates the halves in scalar code, which takes longer
//! than the transform itself.

use std::{f64::consts::TAU, sync::Arc};

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{f64x8, u64x8};
use garchkit_simd::{
    Aligned, F32s, LANES, Simd, aligned, dispatch, level, load, prelude::*, store,
};
use rustfft::{Fft, FftDirection, FftPlanner};

use num_complex::Complex32;

/// One direction of the transform, not normalised.
pub struct RealFft {
    fft: Arc<dyn Fft<f32>>,
    /// Absent for an odd or very short frame, which takes a complex FFT of its whole length.
    halves: Option<Halves>,
}

/// The buffers that one transform needs.
#[derive(Clone, Debug)]
pub struct Scratch {
    complex: Vec<Complex32>,
    fft: Vec<Complex32>,
}

impl RealFft {
    pub fn new(planner: &mut FftPlanner<f32>, frame_len: usize, direction: FftDirection) -> Self {
        let halved = frame_len.is_multiple_of(2) && frame_len >= LANES;
        Self {
            fft: planner.plan_fft(if halved { frame_len / 2 } else { frame_len }, direction),
            halves: halved.then(|| Halves::new(frame_len, direction)),
        }
    }

    pub fn scratch(&self) -> Scratch {
        let zeros = |len| vec![Complex32::ZERO; len];
        Scratch {
            complex: zeros(self.fft.len() + 1),
            fft: zeros(
                self.fft
                    .get_inplace_scratch_len()
                    .max(self.fft.get_outofplace_scratch_len()),
            ),
        }
    }

    /// With a forward plan, writes the spectrum of `frame`, which it overwrites.
    pub fn analyze(&self, frame: &mut [f32], spectrum: &mut [Complex32], scratch: &mut Scratch) {
        assert_eq!(
            spectrum.len(),
            frame.len() / 2 + 1,
            "one coefficient for each bin"
        );
        let (len, complex) = (self.fft.len(), &mut scratch.complex);
        if let Some(halves) = &self.halves {
            self.fft.process_outofplace_with_scratch(
                cast_slice_mut(frame),
                &mut complex[..len],
                &mut scratch.fft,
            );
            complex[len] = complex[0];
            dispatch!(level(), simd => halves.mirror(simd, cast_slice(complex), cast_slice_mut(spectrum)));
        } else {
            complex
                .iter_mut()
                .zip(&*frame)
                .for_each(|(z, x)| *z = x.into());
            self.fft
                .process_with_scratch(&mut complex[..len], &mut scratch.fft);
            spectrum.copy_from_slice(&complex[..spectrum.len()]);
        }
        drop_impossible_parts(spectrum, frame.len().is_multiple_of(2));
    }

    /// With an inverse plan, writes the frame that has `spectrum`.
    pub fn synthesize(&self, spectrum: &mut [Complex32], frame: &mut [f32], scratch: &mut Scratch) {
        assert_eq!(
            spectrum.len(),
            frame.len() / 2 + 1,
            "one coefficient for each bin"
        );
        drop_impossible_parts(spectrum, frame.len().is_multiple_of(2));
        let (len, complex) = (self.fft.len(), &mut scratch.complex);
        if let Some(halves) = &self.halves {
            dispatch!(level(), simd => halves.mirror(simd, cast_slice(spectrum), cast_slice_mut(complex)));
            self.fft.process_outofplace_with_scratch(
                &mut complex[..len],
                cast_slice_mut(frame),
                &mut scratch.fft,
            );
        } else {
            for (bin, &coefficient) in spectrum.iter().enumerate() {
                (complex[len - bin], complex[bin]) = (coefficient.conj(), coefficient);
            }
            self.fft
                .process_with_scratch(&mut complex[..len], &mut scratch.fft);
            frame.iter_mut().zip(complex).for_each(|(x, z)| *x = z.re);
        }
    }
}

/// No real signal has an imaginary part at DC or Nyquist.
fn drop_impossible_parts(spectrum: &mut [Complex32], has_nyquist: bool) {
    spectrum[0].im = 0.0;
    if has_nyquist {
        spectrum[spectrum.len() - 1].im = 0.0;
    }
}

/// The step between a frame's spectrum and that of its even and odd samples, taken as real and
/// imaginary parts. Either way it is out(k) = s·(m + w(k)·(in(k) − m)), with m = in(N/2 − k)* and
/// w(k) = (1 ∓ i·e^(∓2πik/N))/2. The scale s is 1 forward, and 2 back.
struct Halves {
    scale: f32,
    /// s·Re w for both parts of each bin.
    direct: Aligned<f32>,
    /// −s·Im w and s·Im w, which weigh the parts after they are swapped.
    crossed: Aligned<f32>,
}

impl Halves {
    fn new(frame_len: usize, direction: FftDirection) -> Self {
        let (scale, sign) = if direction == FftDirection::Forward {
            (1.0, -1.0)
        } else {
            (2.0, 1.0)
        };
        let weights: Vec<[f32; 2]> = (0..=frame_len / 2)
            .map(|bin| (TAU * bin as f64 / frame_len as f64).sin_cos())
            .map(|(sin, cos)| [1.0 - sin, sign * cos].map(|part| (0.5 * scale * part) as f32))
            .collect();
        Self {
            scale: scale as f32,
            direct: aligned(weights.iter().flat_map(|&[real, _]| [real, real])),
            crossed: aligned(
                weights
                    .iter()
                    .flat_map(|&[_, imaginary]| [-imaginary, imaginary]),
            ),
        }
    }

    #[inline(always)]
    fn mirror<S: Simd>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        let len = self.direct.len();
        let (input, output, direct, crossed) = (
            &input[..len],
            &mut output[..len],
            &self.direct[..len],
            &self.crossed[..len],
        );
        let conjugate = F32s::from_fn(simd, |lane| if lane % 2 == 0 { 1.0 } else { -1.0 });
        for block in 0..len.div_ceil(LANES) {
            // The last vector overlaps the one before it.
            let at = (block * LANES).min(len - LANES);
            let mirrored: F32s<S> = load(simd, input, len - LANES - at)
                .bitcast::<f64x8<S>>()
                .reverse()
                .bitcast();
            let mirrored = mirrored * conjugate;
            let difference = load(simd, input, at) - mirrored;
            let pairs: u64x8<S> = difference.bitcast();
            let swapped: F32s<S> = ((pairs << 32) | (pairs >> 32)).bitcast();
            let straight = difference.mul_add(load(simd, direct, at), mirrored * self.scale);
            store(
                swapped.mul_add(load(simd, crossed, at), straight),
                output,
                at,
            );
        }
    }
}
