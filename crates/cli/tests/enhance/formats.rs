//! What is kept of a file's form.

use garchkit::audio::{Container, Encoding, Reader, Spec, Timecode, Writer, read, resample};

use crate::support::*;

with_both_algorithms!(
    rate_channels_and_depth_are_kept_while_noise_goes,
    the_shortest_files_keep_their_length,
    at_zero_decibels_every_format_comes_back,
);

fn rate_channels_and_depth_are_kept_while_noise_goes(algorithm: &str) {
    let (clean, noisy) = (scaled(&speech(), 2.0), scaled(&with_noise(&speech()), 2.0));
    for (rate_hz, channels, encoding) in [
        (8_000, 1, Encoding::MuLaw),
        (8_000, 2, Encoding::ALaw),
        (11_025, 1, Encoding::Int8),
        (22_050, 6, Encoding::Int16),
        (44_100, 2, Encoding::Int24),
        (48_000, 1, Encoding::Int32),
        (96_000, 1, Encoding::Float64),
        (192_000, 2, Encoding::Float32),
    ] {
        let at_rate = |samples| resample(samples, RATE_HZ, rate_hz).unwrap();
        let input: Vec<f32> = at_rate(&noisy)
            .into_iter()
            .flat_map(|sample| vec![sample; channels])
            .collect();
        let spec = Spec::new(rate_hz, channels, encoding);
        let output = enhanced_as(&input, spec, algorithm);
        assert_eq!(output.spec, spec);
        assert_cleaner(&at_rate(&clean), &output.channel(channels - 1), spec);
    }
}

fn the_shortest_files_keep_their_length(algorithm: &str) {
    for length in [0, 1, 100] {
        let scratch = Scratch::new();
        scratch.write(
            "in.wav",
            &noise(2 * length, 0.1),
            Spec::new(RATE_HZ, 2, Encoding::Int16),
        );
        assert_eq!(
            scratch.succeed(&format!("in.wav OUT.FLAC {algorithm}"))
                + &scratch.succeed("OUT.FLAC again.WAV --plot plot.svg"),
            ""
        );
        assert!(
            scratch.bytes("OUT.FLAC").starts_with(b"fLaC")
                && scratch.bytes("again.WAV").starts_with(b"RIFF")
        );
        assert_eq!(scratch.read("again.WAV").frame_count(), length);
    }
}

fn at_zero_decibels_every_format_comes_back(algorithm: &str) {
    let fixtures = ["mono.flac", "stereo.mp3", "stereo.ogg", "mono.m4a"]
        .map(|name| format!("crates/audio/tests/fixtures/{name}"));
    for path in fixtures
        .iter()
        .map(String::as_str)
        .chain(["data/timit/dr1-fvmh0/si1466.sph"])
    {
        let (scratch, input) = (Scratch::new(), read(repository_file(path)).unwrap());
        scratch.write_bytes(
            "MISNAMED.WAV",
            &std::fs::read(repository_file(path)).unwrap(),
        );
        assert_eq!(
            scratch.succeed(&format!(
                "MISNAMED.WAV out.flac --max-attenuation 0 {algorithm}"
            )),
            ""
        );
        let output = scratch.read("out.flac");
        assert_eq!(
            (output.spec, output.samples.len()),
            (input.spec, input.samples.len())
        );
        // Lossy audio is rounded to 16 bits; the rest has them already, and so is exact.
        assert!(
            input
                .samples
                .iter()
                .zip(&output.samples)
                .all(|(x, y)| (x - y).abs() < 0.52 / 32_768.0),
            "{path}"
        );
    }
}

#[test]
fn float_into_flac_is_rounded_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("in.wav", &speech(), mono(Encoding::Float32));
    assert!(
        scratch
            .succeed("in.wav out.flac")
            .contains("rounded to 24-bit")
    );
    assert_eq!(scratch.read("out.flac").spec, mono(Encoding::Int24));
}

#[test]
fn a_cut_file_is_cleaned_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write_bytes(
        "in.wav",
        &wav(&speech(), mono(Encoding::Int16))[..44 + 20_001],
    );
    assert!(
        scratch
            .succeed("in.wav out.wav")
            .starts_with("warning: in.wav: cut short")
    );
    let output = scratch.read("out.wav");
    assert_eq!((output.frame_count(), output.warnings), (10_000, vec![]));
}

#[test]
fn a_hole_is_named_with_its_place_and_the_length_is_kept() {
    let scratch = Scratch::new();
    scratch.write("whole.flac", &noise(3 * 4_096, 0.1), mono(Encoding::Int16));
    let mut bytes = scratch.bytes("whole.flac");
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    scratch.write_bytes("in.flac", &bytes);
    assert_eq!(
        scratch.succeed("in.flac out.wav"),
        "warning: in.flac: damaged or missing from 0.256 to 0.512 s: silence takes its place\n"
    );
    assert_eq!(scratch.read("out.wav").frame_count(), 3 * 4_096);
}

#[test]
fn timecode_and_layout_are_kept() {
    let (scratch, timecode) = (Scratch::new(), Timecode::from_time_reference(172_800_000));
    let spec = Spec {
        speaker_mask: 0xB,
        ..Spec::new(RATE_HZ, 3, Encoding::Int16)
    };
    let file = std::fs::File::create(scratch.path("in.wav")).unwrap();
    let mut writer = Writer::with_timecode(file, Container::Wav, spec, None, &timecode).unwrap();
    writer.write(&noise(3_000, 0.1)).unwrap();
    writer.finish().unwrap();
    for output in ["out.wav", "out.flac"] {
        assert_eq!(scratch.succeed(&format!("in.wav {output}")), "");
        let reader = Reader::open(scratch.path(output)).unwrap();
        assert_eq!((reader.spec(), reader.timecode()), (spec, timecode.clone()));
    }
}

#[test]
fn bad_audio_is_named_with_its_cause_and_leaves_no_output() {
    let mut not_finite = wav(&speech(), mono(Encoding::Float32));
    let position = not_finite.len() - 4 * (speech().len() - 48_000);
    not_finite[position..position + 4].copy_from_slice(&f32::NAN.to_le_bytes());
    let mut absurd = wav(&[0.0], mono(Encoding::Int16));
    absurd[22..24].fill(0xFF);
    let shortened = format!(
        "{:1024}",
        "NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head"
    );

    for (bytes, cause) in [
        (
            &not_finite[..],
            "in.wav: sample 48000 of channel 1 (at 3.000 s) is NaN",
        ),
        (&absurd, "in.wav: 65535 channels; the limit is 1 to 64"),
        (shortened.as_bytes(), "in.wav: shorten compression"),
        (b"", "in.wav: it is empty"),
    ] {
        let scratch = Scratch::new();
        scratch.write_bytes("in.wav", bytes);
        scratch.fail("in.wav out.wav --plot plot.png", cause);
        assert_eq!(scratch.files(""), ["in.wav"]);
    }
}
