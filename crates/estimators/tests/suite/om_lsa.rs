//! `om-lsa` as a whole. Its tracker and its presence have direct forms of their own.

use garchkit_audio::resample;
use garchkit_estimators::{Algorithm, enhance, named::om_lsa, trace};

use crate::{
    scene::{is_close, widen},
    signals::{RATE_HZ, clean_up, noisy, options, scaled, snr_db, speech},
};

const OM_LSA: Algorithm = Algorithm::Named(&om_lsa::ALGORITHM);

#[test]
fn the_gain_matches_its_direct_form_with_the_authors_constants() {
    let parts = OM_LSA.parts().unwrap();
    let framing = (parts.framing)(RATE_HZ).unwrap();
    let spectrogram = framing.analyze(&noisy(&speech()));
    let ours = trace(
        parts.composition,
        spectrogram.view(),
        &framing,
        RATE_HZ,
        &parts.knowledge(),
    )
    .unwrap();
    let alpha = f64::from(parts.settings.alpha);
    assert!((alpha - 0.95_f64.powf(framing.hop() as f64 / 128.0)).abs() < 1e-3);
    let (xi_min, gain_floor) = (10_f64.powf(-1.8), 10_f64.powf(-0.9));

    for bin in 0..framing.bins() {
        let mut last_power = 0.0;
        for frame in 0..spectrogram.nrows() {
            let at = [frame, bin];
            let (power, noise) = (
                widen(spectrogram[at]).norm_sqr(),
                f64::from(ours.noise_variance[at]),
            );
            let xi =
                (alpha * last_power / noise + (1.0 - alpha) * (power / noise - 1.0)).max(xi_min);
            let wiener = xi / (1.0 + xi);
            let given_speech = wiener * (0.5 * xsf::exp1(wiener * power / noise)).exp();
            last_power = given_speech.powi(2) * power;
            let presence = f64::from(ours.presence[at]);
            let direct = given_speech.powf(presence) * gain_floor.powf(1.0 - presence);
            // Rounding in f32, which the recursion's feedback on itself enlarges.
            assert!(
                is_close(ours.gain[at], direct, 1e-3, 0.0),
                "{at:?}: {} is not {direct}",
                ours.gain[at]
            );
        }
    }
}

#[test]
fn it_cleans_at_any_rate_and_level() {
    for rate_hz in [8_000, 44_100, 48_000] {
        let clean = resample(&speech(), RATE_HZ, rate_hz).unwrap();
        let snr_db = snr_db(
            &clean,
            &enhance(&noisy(&clean), rate_hz, 1, &options(OM_LSA)).unwrap(),
        );
        assert!(snr_db > 10.0, "from 5 dB to {snr_db} at {rate_hz} Hz");
    }
    let input = noisy(&speech());
    for factor in [1e-5, 32_768.0] {
        let agreement_db = snr_db(
            &scaled(&clean_up(&input, OM_LSA), factor),
            &clean_up(&scaled(&input, factor), OM_LSA),
        );
        assert!(agreement_db > 60.0, "times {factor}: {agreement_db} dB");
    }
}
