//! The inputs of `steered`'s network, against their definition in double precision.

use garchkit_estimators::{
    Frame, Grid, enhancer_framing,
    steered::{FEATURES, Listener},
};

use crate::signals::{SECOND, noisy, scaled, speech};

const BANDS: usize = 96;

/// One bin apart up to bin 64, and then in equal ratios up to bin 256.
fn centre(band: f64) -> f64 {
    if band <= 64.0 {
        band
    } else {
        64.0 * 4.0_f64.powf((band - 64.0) / 31.0)
    }
}

/// The mean of `values` under each band's triangle, or 0 for a band past the last bin.
fn band_means(values: &[f32]) -> Vec<f64> {
    let mean = |band: usize| {
        let [below, peak, above] = [-1.0, 0.0, 1.0].map(|step| centre(band as f64 + step));
        let (mut sum, mut width) = (0.0, 0.0);
        for (bin, &value) in values.iter().enumerate().take(257) {
            let bin = bin as f64;
            let height = ((bin - below) / (peak - below)).min((above - bin) / (above - peak));
            sum += height.max(0.0) * f64::from(value);
            width += height.max(0.0);
        }
        if width > 0.0 { sum / width } else { 0.0 }
    };
    (0..BANDS).map(mean).collect()
}

#[derive(Default)]
struct Direct {
    frames: f64,
    root_level: f64,
}

impl Direct {
    fn features(&mut self, power: &[f32], noise: &[f32]) -> Vec<f64> {
        let (power, noise) = (band_means(power), band_means(noise));
        let mut root = (power.iter().sum::<f64>() / BANDS as f64).powf(0.25);
        if self.frames > 0.0 {
            root = root.min(100.0 * self.root_level);
        }
        // The plain mean of the first hundred frames, and an exponential one from then on.
        self.frames += 1.0;
        self.root_level += (root - self.root_level) / self.frames.min(100.0);
        let level = self.root_level.powi(4);
        let floored = |value: &f64| value + 1e-7 * level;
        let snrs = (power.iter().zip(&noise))
            .map(|(power, noise)| 0.4 * ((floored(power) / floored(noise)).ln() - 1.0));
        let shapes = power
            .iter()
            .map(|power| 0.3 * ((floored(power) / level).ln() + 3.0));
        snrs.chain(shapes).map(|x| x.clamp(-4.0, 4.0)).collect()
    }
}

#[test]
fn the_features_follow_their_definition() {
    // Digital silence, and then a jump of 100 dB, reach the limits on the rise and on each feature.
    let signal = noisy(&speech());
    let quiet = scaled(&signal[..2 * SECOND], 1e-3);
    let signal = [
        quiet,
        vec![0.0; SECOND / 4],
        scaled(&signal[SECOND..], 100.0),
    ]
    .concat();
    // Bins end below the top band, at it, and above it.
    for rate_hz in [8_000, 16_000, 48_000] {
        let framing = enhancer_framing(rate_hz).unwrap();
        let grid = Grid::new(&framing, rate_hz);
        let (mut frame, mut listener) = (Frame::new(grid, false), Listener::new(grid));
        let (mut direct, mut expected) = (Direct::default(), vec![0.0; FEATURES]);
        let (mut silent_frames, mut clamped) = (0, 0);
        for (index, spectrum) in framing.analyze(&signal).rows().into_iter().enumerate() {
            frame.observe(spectrum.as_slice().unwrap());
            let heard = listener.hear(&frame);
            if frame.silent {
                silent_frames += 1;
            } else {
                expected = direct.features(&frame.power[..grid.bins], &heard.noise[..grid.bins]);
            }
            assert_eq!(heard.features.len(), expected.len());
            for (feature, (&ours, direct)) in heard.features.iter().zip(&expected).enumerate() {
                // The network quantises its inputs in steps of 1.2e-4.
                assert!(
                    (f64::from(ours) - direct).abs() < 1e-4,
                    "{rate_hz} Hz, frame {index}, feature {feature}: {ours} is not {direct}"
                );
                clamped += usize::from(direct.abs() == 4.0);
            }
        }
        assert!(silent_frames > 0 && clamped > 0);
    }
}
