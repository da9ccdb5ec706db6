//! The constants of ITU-T P.862 and P.862.2.
//!
//! The values are the standard's. They are taken from the tables in the `spec/` folder of the Rust
//! crate `pesq` 0.2.0 (<https://github.com/WYCLIFF001/pesq>), whose authors recorded them from the
//! ITU's reference program. `docs/metrics.md` gives the ITU's terms. That crate's notice:
//!
//! ```text
//! Copyright (c) 2026 wycliff omondi odhiambo
//!
//! Permission is hereby granted, free of charge, to any person obtaining a copy
//! of this software and associated documentation files (the "Software"), to deal
//! in the Software without restriction, including without limitation the rights
//! to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
//! copies of the Software, and to permit persons to whom the Software is
//! furnished to do so, subject to the following conditions:
//!
//! The above copyright notice and this permission notice shall be included in all
//! copies or substantial portions of the Software.
//!
//! THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
//! IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
//! FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
//! AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
//! LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
//! OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
//! SOFTWARE.
//! ```

/// A second-order section, as `[b0, b1, b2, a1, a2]`.
pub type Biquad = [f32; 5];

/// A frequency response as (Hz, dB), linear between its points and shut outside them.
pub type Curve = [(f64, f64)];

/// The band whose power sets the listening level.
pub const LEVEL_BAND: &Curve = &[
    (300.0, -500.0),
    (350.0, 0.0),
    (3250.0, 0.0),
    (3500.0, -500.0),
];

/// The receive side of a telephone handset (IRS), relative to 1 kHz.
#[rustfmt::skip]
pub const HANDSET: &Curve = &[
    (0.0, -212.0), (50.0, -52.0), (100.0, -32.0), (125.0, -24.0), (160.0, -18.0), (200.0, -12.0),
    (250.0, -8.0), (400.0, -2.0), (600.0, 0.0), (3250.0, 0.0), (3500.0, -8.0), (4000.0, -212.0),
];

/// The 100 Hz high-pass filter that stands for wideband headphones, at 16 kHz.
pub const HEADPHONES: Biquad = [2.740826, -5.481652, 2.740826, -1.9444777, 0.9459779];

/// Stresses 1 to 3 kHz, where delays are best measured, at 8 kHz.
pub const ALIGNMENT_FILTER_8K: &[Biquad] = &[
    [0.8855354, -0.8855354, 0.0, -0.7710707, 0.0],
    [0.8950926, 1.2929072, 0.44926018, 1.268869, 0.44202536],
    [4.049528, -7.86519, 3.8156621, -1.7468599, 0.78630596],
    [0.5000023, -0.5000023, 0.0, 0.0, 0.0],
    [0.56500286, -0.24158594, -0.30600968, 0.25968865, 0.24997966],
    [2.1152372, 0.9199351, 1.14124, -1.5873134, 0.66593534],
    [0.9122246, -0.22439772, -0.6411214, -0.24602947, -0.5567206],
    [0.44461772, -0.30758932, 0.14163806, -0.9963912, 0.5022516],
];

/// The same at 16 kHz.
pub const ALIGNMENT_FILTER_16K: &[Biquad] = &[
    [0.32563153, -0.08678286, -0.23884866, -1.0794165, 0.4345839],
    [0.4039618, -0.55698586, 0.15302408, -0.41511583, 0.69659024],
    [4.7361627, 3.287251, 1.753289, -1.859599, 0.87628406],
    [0.36537346, 0.0, 0.0, -0.6346265, 0.0],
    [0.8848115, 0.0, 0.0, -0.25672528, 0.14153677],
    [0.72359306, -1.4471861, 0.72359306, -1.1295874, 0.65723276],
    [1.6449108, -1.8172809, 1.2496581, -1.7784039, 0.8017244],
    [0.6336927, -0.2846443, -0.31978968, 0.0, 0.0],
    [1.032763, 0.26842898, 0.6029133, 0.0, 0.0],
    [1.0016164, -0.823749, 0.43973196, -0.88577825, 0.0],
    [0.7524721, -0.37538898, 0.18897761, -0.077258214, 0.24723074],
    [1.0237006, 0.001661628, 0.5212842, -0.18386726, 0.3543242],
];

/// One band of the pitch scale.
#[derive(Clone, Copy)]
pub struct Band {
    /// How many successive FFT bins it sums.
    pub bins: usize,
    pub centre_bark: f32,
    pub width_bark: f32,
    /// Turns the sum into a density.
    pub correction: f32,
    /// The absolute threshold of hearing, as a density.
    pub threshold: f32,
}

impl Band {
    const fn new(
        bins: usize,
        centre_bark: f32,
        width_bark: f32,
        correction: f32,
        threshold: f32,
    ) -> Self {
        Self {
            bins,
            centre_bark,
            width_bark,
            correction,
            threshold,
        }
    }
}

/// The bands at 16 kHz, from bin 1 on. The standard's band 0 holds only DC, and counts nowhere.
pub const BANDS_16K: [Band; 48] = [
    Band::new(1, 0.316341, 0.317994, 99.99999, 2454709.5),
    Band::new(1, 0.636559, 0.322441, 100.0, 70794.59),
    Band::new(1, 0.961246, 0.326934, 100.00001, 4897.7886),
    Band::new(1, 1.29045, 0.331474, 100.00001, 1174.8977),
    Band::new(1, 1.624217, 0.336061, 100.000015, 389.04517),
    Band::new(1, 1.962597, 0.340697, 99.99999, 104.71286),
    Band::new(1, 2.305636, 0.345381, 99.99997, 45.70882),
    Band::new(2, 2.653383, 0.350114, 50.000027, 17.782795),
    Band::new(1, 3.005889, 0.354897, 100.0, 9.772372),
    Band::new(1, 3.363201, 0.359729, 99.99997, 4.897789),
    Band::new(1, 3.725371, 0.364611, 100.000015, 3.090296),
    Band::new(1, 4.092449, 0.369544, 99.99995, 1.905461),
    Band::new(1, 4.464486, 0.374529, 100.00006, 1.258925),
    Band::new(2, 4.841533, 0.379565, 53.047077, 0.977237),
    Band::new(1, 5.223642, 0.384653, 110.000046, 0.724436),
    Band::new(1, 5.610866, 0.389794, 117.99199, 0.562341),
    Band::new(2, 6.003256, 0.394989, 65.0, 0.457088),
    Band::new(2, 6.400869, 0.400236, 68.76015, 0.389045),
    Band::new(2, 6.803755, 0.405538, 69.99993, 0.331131),
    Band::new(2, 7.211971, 0.410894, 71.42882, 0.295121),
    Band::new(2, 7.625571, 0.416306, 75.00004, 0.269153),
    Band::new(2, 8.044611, 0.421773, 76.84338, 0.25704),
    Band::new(2, 8.469146, 0.427297, 80.96878, 0.251189),
    Band::new(2, 8.899232, 0.432877, 88.646126, 0.251189),
    Band::new(3, 9.334927, 0.438514, 63.864388, 0.251189),
    Band::new(3, 9.776288, 0.444209, 68.15535, 0.251189),
    Band::new(3, 10.223374, 0.449962, 72.547775, 0.263027),
    Band::new(3, 10.676242, 0.455774, 75.58483, 0.288403),
    Band::new(4, 11.134952, 0.461645, 58.379192, 0.30903),
    Band::new(3, 11.599563, 0.467577, 80.950836, 0.338844),
    Band::new(4, 12.070135, 0.473569, 64.13565, 0.371535),
    Band::new(5, 12.546731, 0.479621, 54.384785, 0.398107),
    Band::new(4, 13.029408, 0.485736, 73.821884, 0.436516),
    Band::new(5, 13.518232, 0.491912, 64.43707, 0.467735),
    Band::new(6, 14.013264, 0.498151, 59.176456, 0.489779),
    Band::new(6, 14.514566, 0.504454, 65.52128, 0.501187),
    Band::new(7, 15.022202, 0.510819, 61.399822, 0.501187),
    Band::new(8, 15.536238, 0.51725, 58.144047, 0.512861),
    Band::new(9, 16.056736, 0.523745, 57.004543, 0.524807),
    Band::new(9, 16.583761, 0.530308, 64.1263, 0.524807),
    Band::new(12, 17.117382, 0.536934, 54.311, 0.524807),
    Band::new(12, 17.657663, 0.543629, 61.11498, 0.512861),
    Band::new(15, 18.204674, 0.55039, 55.07775, 0.47863),
    Band::new(16, 18.758478, 0.55722, 56.849335, 0.42658),
    Band::new(18, 19.319147, 0.564119, 55.62887, 0.371535),
    Band::new(21, 19.886751, 0.571085, 53.137054, 0.363078),
    Band::new(25, 20.461355, 0.578125, 54.985844, 0.416869),
    Band::new(20, 21.043034, 0.585232, 79.546974, 0.537032),
];

/// At 8 kHz this many of [`BANDS_16K`] are followed by [`LAST_BAND_8K`].
pub const SHARED_BANDS: usize = 40;
pub const LAST_BAND_8K: Band = Band::new(11, 17.117382, 0.536934, 59.248363, 0.524807);
