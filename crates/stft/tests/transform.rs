//! The STFT against its definition, and analysis followed by synthesis.

use std::f64::consts::TAU;

use garchkit_stft::{Analyzer, Complex32, Framing, FramingError, Synthesizer, Window};
use num_complex::Complex64;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

fn framings() -> impl Strategy<Value = Framing> {
    (select(&Window::ALL), 2..200_usize)
        .prop_flat_map(|(window, len)| (Just(window), Just(len), 1..=len))
        .prop_filter_map("refused", |(window, len, hop)| {
            Framing::new(window, len, hop).ok()
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn synthesis_restores_the_signal(framing in framings(), signal in vec(-1.0..1.0_f32, 0..600)) {
        let restored = framing.synthesize(framing.analyze(&signal).view(), signal.len());
        prop_assert_eq!(restored.len(), signal.len());
        for (restored, original) in restored.iter().zip(&signal) {
            // An f32 FFT's error of under 1e-6, amplified at most a hundredfold.
            prop_assert!((restored - original).abs() < 1e-4);
        }
    }

    #[test]
    fn analysis_follows_equation_6(framing in framings(), signal in vec(-1.0..1.0_f32, 1..300)) {
        let coefficients = framing.analyze(&signal);
        let (frame, len) = (coefficients.nrows() / 2, framing.frame_len());
        for bin in 0..framing.bins() {
            let mut expected = Complex64::ZERO;
            for (n, weight) in framing.window().samples(len).enumerate() {
                let index = (frame * framing.hop() + n).checked_sub(framing.overlap());
                let sample = index.and_then(|index| signal.get(index)).copied().unwrap_or(0.0);
                let angle = -TAU * (n * bin) as f64 / len as f64;
                expected += Complex64::from_polar(f64::from(sample) * weight, angle);
            }
            let ours = coefficients[[frame, bin]];
            // One f32 rounding for each term of the sum.
            let error = (Complex64::new(ours.re.into(), ours.im.into()) - expected).norm();
            prop_assert!(error < 2e-7 * len as f64);
        }
    }
}

#[test]
fn centred_frames_ignore_an_offset_and_restore_it() {
    let framing = Framing::new(Window::SqrtHann, 64, 32).unwrap();
    let run = |offset: f32| {
        let signal: Vec<f32> = (0..128).map(|n| offset + (0.7 * n as f32).sin()).collect();
        let (mut analyzer, mut synthesizer) = (Analyzer::new(&framing), Synthesizer::new(&framing));
        let (mut spectrum, mut restored) = (vec![Complex32::ZERO; 33], [0.0; 32]);
        for hop in signal.chunks(32) {
            let mean = analyzer.process_centred(hop, &mut spectrum);
            synthesizer.process_centred(&mut spectrum.clone(), mean, &mut restored);
        }
        assert!(
            restored
                .iter()
                .zip(&signal[64..])
                .all(|(a, b)| (a - b).abs() < 1e-5)
        );
        spectrum
    };
    assert!(
        run(0.0)
            .iter()
            .zip(run(3.0))
            .all(|(a, b)| (a - b).norm() < 1e-4)
    );
}

#[test]
fn impossible_framings_are_refused() {
    let refusal = |window, len, hop| Framing::new(window, len, hop).unwrap_err();
    assert!(matches!(
        refusal(Window::Hann, 512, 512),
        FramingError::NotInvertible { .. }
    ));
    assert!(matches!(
        refusal(Window::Hamming, 512, 0),
        FramingError::Hop { .. }
    ));
    assert!(matches!(
        refusal(Window::Hamming, 512, 513),
        FramingError::Hop { .. }
    ));
    assert!(matches!(
        refusal(Window::Hamming, usize::MAX, 1),
        FramingError::FrameLen(_)
    ));
    assert!(Framing::new(Window::Hamming, 512, 512).is_ok());
}
