//! Awkward signals.

use garchkit::audio::{Encoding, Spec};

use crate::support::*;

with_both_algorithms!(
    noisy_speech_comes_out_cleaner,
    zeros_stay_zeros_and_what_follows_is_cleaned_as_well,
    a_click_stays_on_its_sample,
    speech_at_the_first_sample_is_kept_and_noise_there_is_not,
    a_quiet_copy_or_an_offset_gives_the_same_result,
    clean_speech_is_nearly_untouched,
    the_stereo_image_holds_with_a_channel_quiet_dead_or_in_antiphase,
    clipped_input_saturates_and_the_count_is_reported,
);

fn noisy_speech_comes_out_cleaner(algorithm: &str) {
    assert_cleaner(
        &speech(),
        &enhanced(&with_noise(&speech()), algorithm),
        algorithm,
    );
}

fn zeros_stay_zeros_and_what_follows_is_cleaned_as_well(algorithm: &str) {
    assert!(enhanced(&[0.0; 3 * SECOND], algorithm) == [0.0; 3 * SECOND]);

    let (clean, noisy) = (speech(), with_noise(&speech()));
    let plain = enhanced(&noisy, algorithm);
    let late = enhanced(&[&[0.0; 2 * SECOND][..], &noisy].concat(), algorithm);
    assert!(late[..2 * SECOND - 512].iter().all(|&sample| sample == 0.0));
    assert!(snr_db(&clean, &late[2 * SECOND..]) > snr_db(&clean, &plain) - 0.5);

    let (start, end) = (2 * SECOND, 5 * SECOND / 2);
    let mut broken = noisy.clone();
    broken[start..end].fill(0.0);
    let mended = enhanced(&broken, algorithm);
    assert!(
        mended[start + 512..end - 512]
            .iter()
            .all(|&sample| sample == 0.0)
    );
    assert!(snr_db(&clean[end..], &mended[end..]) > snr_db(&clean[end..], &plain[end..]) - 1.0);
}

fn a_click_stays_on_its_sample(algorithm: &str) {
    for position in [0, 7_777, 16_000] {
        let mut click = vec![0.0; 16_001];
        click[position] = 0.9;
        let output = enhanced(&click, algorithm);
        let peak = (0..output.len()).max_by(|&a, &b| output[a].abs().total_cmp(&output[b].abs()));
        assert_eq!((output.len(), peak), (16_001, Some(position)));
    }
}

fn speech_at_the_first_sample_is_kept_and_noise_there_is_not(algorithm: &str) {
    let noisy = with_noise(&speech());
    let after_a_pause = &enhanced(&noisy, algorithm)[SECOND / 2..SECOND];
    let at_once = &enhanced(&noisy[SECOND / 2..], algorithm)[..SECOND / 2];
    assert!(level_db(at_once) > level_db(after_a_pause) - 1.5);

    let noise = noise(3 * SECOND, 0.05);
    let opening = ..SECOND / 10;
    assert!(level_db(&enhanced(&noise, algorithm)[opening]) < level_db(&noise[opening]) - 12.0);
}

fn a_quiet_copy_or_an_offset_gives_the_same_result(algorithm: &str) {
    let noisy = with_noise(&speech());
    let plain = enhanced(&noisy, algorithm);
    // Rounding differs, and a network with narrow weights magnifies that.
    assert!(
        snr_db(
            &plain,
            &scaled(&enhanced(&scaled(&noisy, 1e-5), algorithm), 1e5)
        ) > 40.0
    );

    let raised = enhanced(
        &noisy.iter().map(|sample| sample + 0.25).collect::<Vec<_>>(),
        algorithm,
    );
    let offset = (raised.iter().sum::<f32>() - plain.iter().sum::<f32>()) / plain.len() as f32;
    assert!(
        snr_db(
            &plain,
            &raised
                .iter()
                .map(|sample| sample - offset)
                .collect::<Vec<_>>()
        ) > 40.0
    );
}

fn clean_speech_is_nearly_untouched(algorithm: &str) {
    let (clean, output) = (speech(), enhanced(&speech(), algorithm));
    assert!((level_db(&output) - level_db(&clean)).abs() < 0.5);
    assert!(snr_db(&clean, &output) > 20.0);
}

fn the_stereo_image_holds_with_a_channel_quiet_dead_or_in_antiphase(algorithm: &str) {
    let (clean, noisy) = (speech(), with_noise(&speech()));
    for gain in [0.5, 0.0, -1.0] {
        let stereo: Vec<f32> = noisy
            .iter()
            .flat_map(|&sample| [gain * sample, sample])
            .collect();
        // Channels with gains of their own round differently.
        for (linking, tolerance) in [("", 1e-4), ("--link-channels", 1e-6)] {
            let spec = Spec::new(RATE_HZ, 2, Encoding::Float32);
            let output = enhanced_as(&stereo, spec, &format!("{algorithm} {linking}"));
            let is_in_place = |frame: &[f32]| (frame[0] - gain * frame[1]).abs() < tolerance;
            assert!(
                output.samples.chunks(2).all(is_in_place),
                "{gain} {linking}"
            );
            assert_cleaner(&clean, &output.channel(1), gain);
        }
    }
}

fn clipped_input_saturates_and_the_count_is_reported(algorithm: &str) {
    let loud: Vec<f32> = speech()
        .iter()
        .map(|sample| (30.0 * sample).clamp(-1.0, 1.0))
        .collect();
    let scratch = Scratch::new();
    scratch.write("in.wav", &loud, mono(Encoding::Int16));
    let warnings = scratch.succeed(&format!("in.wav out.wav {algorithm}"));

    let unbounded = enhanced(&scratch.read("in.wav").samples, algorithm);
    let count = unbounded
        .iter()
        .filter(|sample| sample.abs() > 1.0 + 0.5 / 32_768.0)
        .count();
    assert_eq!(
        warnings,
        format!("warning: out.wav: samples clipped at full scale: {count}\n")
    );
    let output = scratch.read("out.wav").samples;
    assert!(
        unbounded
            .iter()
            .zip(output)
            .all(|(x, y)| (x.clamp(-1.0, 1.0) - y).abs() <= 1.0 / 32_768.0)
    );
}
