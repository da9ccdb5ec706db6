//! Cepstral smoothing against its direct form.

use std::f64::consts::TAU;

use garchkit_estimators::{Composition, Knowledge, ParameterSource, estimate, trace};
use garchkit_stft::{Framing, Window};

use crate::{
    scene::{is_close, widen},
    signals::{SECOND, noisy, speech},
};

fn cepstral() -> Composition {
    Composition::from_id("cepstral-gaussian-lsa").unwrap()
}

/// The DFT of a real, even sequence, from its first half.
fn dft(half: &[f64]) -> Vec<f64> {
    let len = 2 * (half.len() - 1);
    let cosines: Vec<f64> = (0..len)
        .map(|n| (TAU * n as f64 / len as f64).cos())
        .collect();
    let at = |k: usize| {
        (0..len)
            .map(|n| half[n.min(len - n)] * cosines[k * n % len])
            .sum()
    };
    (0..half.len()).map(at).collect()
}

/// The cepstrum at `quefrency` after a Hamming window of unit sum has run over it in both directions.
fn low_passed(cepstrum: &[f64], taps: usize, quefrency: usize) -> f64 {
    let window = |tap: usize| 0.54 - 0.46 * (TAU * tap as f64 / (taps - 1) as f64).cos();
    let pairs = (0..taps).flat_map(|ahead| (0..taps).map(move |back| (ahead, back)));
    let sum: f64 = pairs
        .map(|(ahead, back)| window(ahead) * window(back) * cepstrum[quefrency + ahead - back])
        .sum();
    sum / (0..taps).map(window).sum::<f64>().powi(2)
}

#[test]
fn cepstral_smoothing_matches_its_direct_form() {
    let input = noisy(&speech()[..SECOND]);
    // At 8 kHz every second sample is kept, and the hop is 8 ms.
    for (rate_hz, len, hop, envelope_ends) in
        [(16_000, 512, 256, [3, 20]), (8_000, 256, 64, [2, 10])]
    {
        let samples: Vec<f32> = input.iter().copied().step_by(16_000 / rate_hz).collect();
        let framing = Framing::new(Window::Hann, len, hop).unwrap();
        let (spectra, bins) = (framing.analyze(&samples), len / 2 + 1);
        let knowledge = Knowledge {
            parameters: ParameterSource::Stated,
            ..Knowledge::default()
        };
        let ours = trace(
            cepstral(),
            spectra.view(),
            &framing,
            rate_hz as u32,
            &knowledge,
        )
        .unwrap();

        let per_hop = |retention: f64| retention.powf(hop as f64 / rate_hz as f64 / 0.016);
        let resting =
            |q: usize| per_hop([0.5, 0.7, 0.97][envelope_ends.partition_point(|&end| end <= q)]);
        let mut retention: Vec<f64> = (0..bins).map(resting).collect();
        let (mut smoothed, mut voiced_frames) = (None, 0);
        for (frame, spectrum) in spectra.rows().into_iter().enumerate() {
            let noise = ours.noise_variance.row(frame).mapv(f64::from);
            let likeliest =
                |bin: usize| (widen(spectrum[bin]).norm_sqr() - noise[bin]).max(1e-3 * noise[bin]);
            let scaled_logs: Vec<f64> = (0..bins)
                .map(|bin| likeliest(bin).ln() / len as f64)
                .collect();
            let cepstrum = dft(&scaled_logs);
            let heights = (rate_hz / 300..=rate_hz / 70)
                .map(|q| (q, low_passed(&cepstrum, rate_hz / 2_000, q)));
            let (pitch, height) = heights.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            let is_voiced = height > 0.2 * 16_000.0 / rate_hz as f64 && cepstrum[1] > 0.0;
            voiced_frames += usize::from(is_voiced);

            let smoothed = smoothed.get_or_insert_with(|| cepstrum.clone());
            for q in 0..bins {
                retention[q] = if is_voiced && q.abs_diff(pitch) <= rate_hz / 8_000 {
                    per_hop(0.2)
                } else {
                    per_hop(0.96) * retention[q] + (1.0 - per_hop(0.96)) * resting(q)
                };
                smoothed[q] = retention[q] * smoothed[q] + (1.0 - retention[q]) * cepstrum[q];
            }
            for (bin, log_variance) in dft(smoothed).into_iter().enumerate() {
                let direct = (0.288_607_8 + log_variance)
                    .exp()
                    .max(10_f64.powf(-1.5) * noise[bin]);
                let ours = ours.speech_variance[[frame, bin]];
                // γ − 1 enlarges the rounding of γ up to a thousandfold.
                assert!(
                    is_close(ours, direct, 3e-4, 0.0),
                    "{rate_hz} Hz, frame {frame}, bin {bin}: {ours} is not {direct}"
                );
            }
        }
        let voiced_share = voiced_frames as f64 / spectra.nrows() as f64;
        assert!(
            (0.1..0.9).contains(&voiced_share),
            "{rate_hz} Hz: {voiced_share}"
        );
    }
}

#[test]
fn frames_too_short_for_a_pitch_and_odd_ones_are_smoothed_too() {
    let input = noisy(&speech()[SECOND / 2..][..SECOND / 8]);
    for (rate_hz, len) in [
        (1_000, 32),
        (16_000, 3),
        (16_000, 64),
        (16_000, 255),
        (768_000, 32),
    ] {
        let framing = Framing::new(Window::Hamming, len, len / 2).unwrap();
        let spectra = framing.analyze(&input);
        let speech = estimate(
            cepstral(),
            spectra.view(),
            &framing,
            rate_hz,
            &Knowledge::default(),
        )
        .unwrap();
        assert!(
            speech.iter().all(|x| x.is_finite() && x.norm() > 0.0),
            "{len} samples at {rate_hz} Hz"
        );
    }
}
