//! Real Fourier transforms of a power-of-two length, with their buffers.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// Plans up to this length are kept for the life of the process: at most 50 MB for all of them.
const LONGEST_KEPT_PLAN: usize = 1 << 20;

static PLANNER: LazyLock<Mutex<RealFftPlanner<f32>>> = LazyLock::new(Mutex::default);

fn plan<T>(len: usize, make: impl FnOnce(&mut RealFftPlanner<f32>) -> T) -> T {
    if len > LONGEST_KEPT_PLAN {
        return make(&mut RealFftPlanner::new());
    }
    make(&mut PLANNER.lock().unwrap_or_else(PoisonError::into_inner))
}

/// An unnormalised transform between `samples` and `bins`. Each direction overwrites its input.
pub(crate) struct Transform {
    pub samples: Vec<f32>,
    pub bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Option<Arc<dyn ComplexToReal<f32>>>,
}

impl Transform {
    pub fn new(len: usize) -> Self {
        let forward = plan(len, |planner| planner.plan_fft_forward(len));
        Self {
            samples: forward.make_input_vec(),
            bins: forward.make_output_vec(),
            scratch: forward.make_scratch_vec(),
            forward,
            inverse: None,
        }
    }

    /// Transforms `values`, padded with zeros.
    #[inline(always)]
    pub fn forward(&mut self, values: impl ExactSizeIterator<Item = f32>) -> &mut [Complex32] {
        let (head, padding) = self.samples.split_at_mut(values.len());
        for (sample, value) in head.iter_mut().zip(values) {
            *sample = value;
        }
        padding.fill(0.0);
        self.forward
            .process_with_scratch(&mut self.samples, &mut self.bins, &mut self.scratch)
            .expect("the plan made these buffers");
        &mut self.bins
    }

    /// Transforms the start of `samples` under `window`, padded with zeros.
    #[inline(always)]
    pub fn windowed(&mut self, samples: &[f32], window: &[f32]) -> &mut [Complex32] {
        self.forward(
            samples[..window.len()]
                .iter()
                .zip(window)
                .map(|(sample, w)| sample * w),
        )
    }

    /// Transforms `bins` back, which gives the samples times the length.
    pub fn inverse(&mut self) -> &mut [f32] {
        let len = self.samples.len();
        let inverse = self
            .inverse
            .get_or_insert_with(|| plan(len, |planner| planner.plan_fft_inverse(len)));
        if self.scratch.len() < inverse.get_scratch_len() {
            self.scratch = inverse.make_scratch_vec();
        }
        (self.bins[0].im, self.bins[len / 2].im) = (0.0, 0.0);
        inverse
            .process_with_scratch(&mut self.bins, &mut self.samples, &mut self.scratch)
            .expect("the plan made these buffers, and the outer bins are real");
        &mut self.samples
    }
}

/// The summed power of some bins.
#[inline(always)]
pub(crate) fn power(bins: &[Complex32]) -> f32 {
    bins.iter().map(Complex32::norm_sqr).sum()
}
