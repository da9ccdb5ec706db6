//! What is written, as hound, symphonia and this crate read it.

use std::io::{self, Cursor, Seek, SeekFrom, Write};

use garchkit_audio::{Container, Encoding, Noise, Spec, Writer, encode};
use md5::{Digest, Md5};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::signals::{chirp, cut_short, decode, from_file, positions};

/// Each encoding, with half its largest step at the chirp's level.
const ENCODINGS: [(Encoding, f32); 8] = [
    (Encoding::Int8, 1.0 / 256.0),
    (Encoding::Int16, 1.0 / 65_536.0),
    (Encoding::Int24, 1.0 / 16_777_216.0),
    (Encoding::Int32, 1.0 / 4_294_967_296.0),
    (Encoding::Float32, 0.0),
    (Encoding::Float64, 0.0),
    (Encoding::MuLaw, 1.0 / 120.0),
    (Encoding::ALaw, 1.0 / 120.0),
];

#[test]
fn rate_channels_depth_and_length_are_kept() {
    for container in [Container::Wav, Container::Flac] {
        for (encoding, tolerance) in ENCODINGS {
            for (rate_hz, channels, frames) in [
                (8_000, 1, 0),
                (11_025, 1, 1),
                (44_100, 2, 4_096),
                (192_000, 6, 4_101),
                (176_401, 1, 101),
            ] {
                let samples = chirp(frames * channels);
                let (file, written) =
                    encode(&samples, container, Spec::new(rate_hz, channels, encoding)).unwrap();
                let audio = decode(&file);
                let stored = container.stored_encoding(encoding);
                assert_eq!(
                    Spec {
                        speaker_mask: 0,
                        ..audio.spec
                    },
                    Spec::new(rate_hz, channels, stored)
                );
                assert_eq!(
                    (audio.frame_count(), written.frames, audio.warnings),
                    (frames, frames as u64, vec![])
                );
                let tolerance = if stored == encoding {
                    tolerance
                } else {
                    tolerance.max(6e-8)
                };
                assert!(
                    samples
                        .iter()
                        .zip(&audio.samples)
                        .all(|(x, y)| (x - y).abs() <= tolerance),
                    "{encoding}"
                );
            }
        }
    }
}

#[test]
fn flac_holds_the_same_samples_as_wav_for_any_signal() {
    let noise = Noise::White.generate(20_000, 16_000, 1).unwrap();
    let signals: [Vec<f32>; 6] = [
        noise.iter().map(|x| x * 1e-4).collect(),
        noise.iter().map(|x| x.signum()).collect(),
        (0..20_000)
            .map(|n| if n % 4 == 0 || n % 4 == 3 { 1.0 } else { -1.0 })
            .collect(),
        (0..20_000)
            .map(|n| if n % 4_999 == 0 { 1.0 } else { 0.0 })
            .collect(),
        vec![-0.25; 20_000],
        chirp(10_000).iter().flat_map(|&x| [x, x]).collect(),
    ];
    for signal in signals {
        for (encoding, _) in &ENCODINGS[..4] {
            for channels in [1, 2] {
                let spec = Spec::new(48_000, channels, *encoding);
                let through =
                    |container| from_file(&encode(&signal, container, spec).unwrap().0).unwrap();
                assert!(
                    through(Container::Flac) == through(Container::Wav),
                    "{spec:?}"
                );
            }
        }
    }
}

#[test]
fn hound_reads_what_is_written_and_saturation_is_counted() {
    for (encoding, bits) in [
        (Encoding::Int8, 8),
        (Encoding::Int16, 16),
        (Encoding::Int24, 24),
        (Encoding::Int32, 32),
    ] {
        let samples = [0.5, -1.0, 1.0, 1.01, -3.0, 1e30];
        let (file, written) =
            encode(&samples, Container::Wav, Spec::new(8_000, 3, encoding)).unwrap();
        let mut reader = hound::WavReader::new(&file[..]).unwrap();
        assert_eq!(
            (reader.spec().bits_per_sample, reader.spec().channels),
            (bits, 3)
        );
        let values: Vec<i64> = reader
            .samples::<i32>()
            .map(|value| value.unwrap().into())
            .collect();
        let full = 1i64 << (bits - 1);
        assert_eq!(
            values,
            [full / 2, -full, full - 1, full - 1, -full, full - 1]
        );
        assert_eq!(written.saturated_samples, 3);
    }
    let (file, written) = encode(
        &[2.5],
        Container::Wav,
        Spec::new(8_000, 1, Encoding::Float32),
    )
    .unwrap();
    let value: f32 = hound::WavReader::new(&file[..])
        .unwrap()
        .samples()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!((value, written.saturated_samples), (2.5, 0));
}

#[test]
fn loudspeaker_positions_are_kept() {
    // 5.1 with side and with back speakers, quadraphonic, 2.1, 7.1 wide, centre and LFE, and none.
    for (channels, speaker_mask) in [
        (6, 0x60F),
        (6, 0x3F),
        (4, 0x33),
        (3, 0xB),
        (8, 0xFF),
        (2, 0xC),
        (4, 0),
    ] {
        let spec = Spec {
            speaker_mask,
            ..Spec::new(48_000, channels, Encoding::Int24)
        };
        for container in [Container::Wav, Container::Flac] {
            assert_eq!(
                decode(&encode(&chirp(120), container, spec).unwrap().0).spec,
                spec
            );
        }
    }
    let spec = Spec {
        speaker_mask: 0xB,
        ..Spec::new(48_000, 3, Encoding::Int16)
    };
    let flac = encode(&[], Container::Flac, spec).unwrap().0;
    assert!(flac.ends_with(b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x000B"));
}

#[test]
fn flac_has_the_md5_of_its_samples() {
    for encoding in [Encoding::Int16, Encoding::Int24, Encoding::Int32] {
        let file = |container| {
            encode(&chirp(10_000), container, Spec::new(8_000, 2, encoding))
                .unwrap()
                .0
        };
        // RFC 9639 sums the samples as WAV lays them out.
        assert_eq!(
            file(Container::Flac)[26..42],
            Md5::digest(&file(Container::Wav)[44..])[..]
        );
    }
}

#[test]
fn flac_frames_state_every_rate_that_they_can() {
    // The code, and what follows the block's length, by RFC 9639, section 9.1.2.
    for (rate_hz, code, field) in [
        (11_025, 13, &[0x2B, 0x11][..]),
        (128_000, 12, &[128]),
        (352_800, 14, &[0x89, 0xD0]),
        (384_000, 14, &[0x96, 0x00]),
        (768_000, 0, &[]),
    ] {
        let spec = Spec::new(rate_hz, 1, Encoding::Int16);
        let file = encode(&[0.0; 100], Container::Flac, spec).unwrap().0;
        let frame = &file[*positions(&file, &[0xFF, 0xF8]).last().unwrap()..];
        assert!(
            frame[2] & 15 == code && frame[7..].starts_with(field),
            "{rate_hz}"
        );
        assert_eq!(decode(&file).spec, spec);
    }
}

#[test]
fn any_channels_silences_lengths_and_blocks_pass_through_every_writer() {
    let mut random = ChaCha8Rng::seed_from_u64(11);
    for case in 0..400 {
        let container = [Container::Wav, Container::Flac][case % 2];
        let most_channels = if case % 4 == 0 { 64 } else { 8 };
        let channels = random.random_range(1..=most_channels);
        let (encoding, tolerance) = ENCODINGS[random.random_range(0..ENCODINGS.len())];
        let frames = match random.random_range(0..4) {
            0 => random.random_range(0..70),
            1 => 4_096 * random.random_range(1..3) + random.random_range(0..3) - 1,
            _ => random.random_range(0..10_000),
        };
        // Each channel is noise of its own level, between silences of their own lengths.
        let mut samples = vec![0.0f32; frames * channels];
        for channel in 0..channels {
            let (start, end) = (
                random.random_range(0..=frames),
                random.random_range(0..=2 * frames),
            );
            let level = 0.4 * 0.1f32.powi(random.random_range(0..5));
            (start..end.min(frames)).for_each(|frame| {
                samples[frame * channels + channel] = random.random_range(-level..level)
            });
        }

        let spec = Spec::new(random.random_range(1_000..=768_000), channels, encoding);
        let expected_frames = random.random_bool(0.5).then_some(frames as u64);
        let mut file = Cursor::new(Vec::new());
        let mut writer = Writer::new(&mut file, container, spec, expected_frames).unwrap();
        let (largest_block, mut rest) = (1 << random.random_range(0..14), &samples[..]);
        while !rest.is_empty() {
            let length = rest
                .len()
                .min(channels * random.random_range(0..=largest_block));
            writer.write(rest.split_off(..length).unwrap()).unwrap();
            if random.random_bool(0.1) {
                writer.flush().unwrap();
            }
        }
        let is_pipe = random.random_bool(0.5);
        if is_pipe {
            writer.finish_pipe()
        } else {
            writer.finish()
        }
        .unwrap();

        let audio = from_file(file.get_ref()).unwrap();
        let stored = Spec {
            encoding: container.stored_encoding(encoding),
            ..spec
        };
        assert_eq!(
            (audio.spec, audio.frame_count(), audio.warnings),
            (stored, frames, vec![]),
            "case {case}"
        );
        let is_near = |(x, y): (&f32, &f32)| (x - y).abs() <= tolerance.max(6e-8);
        assert!(
            samples.iter().zip(&audio.samples).all(is_near),
            "case {case}"
        );
    }
}

#[test]
fn blocks_pipes_and_unknown_lengths_change_no_sample() {
    let (samples, spec) = (chirp(9_001), Spec::new(16_000, 1, Encoding::Int8));
    for container in [Container::Wav, Container::Flac] {
        let expected = decode(&encode(&samples, container, spec).unwrap().0);
        for (block, expected_frames, is_pipe) in [
            (1, None, true),
            (160, Some(9_001), true),
            (4_000, None, false),
            (77, Some(5), false),
        ] {
            let mut file = Cursor::new(Vec::new());
            let mut writer = Writer::new(&mut file, container, spec, expected_frames).unwrap();
            samples
                .chunks(block)
                .for_each(|block| writer.write(block).unwrap());
            if is_pipe {
                writer.finish_pipe()
            } else {
                writer.finish()
            }
            .unwrap();
            assert!(
                decode(file.get_ref()) == expected,
                "{container:?} in blocks of {block}"
            );
        }
    }
}

#[test]
fn past_four_gigabytes_wav_becomes_rf64() {
    /// A file that keeps only its opening.
    struct Opening {
        bytes: [u8; 128],
        position: u64,
    }
    impl Write for Opening {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.bytes
                .iter_mut()
                .skip(self.position as usize)
                .zip(bytes)
                .for_each(|(slot, byte)| *slot = *byte);
            self.position += bytes.len() as u64;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    impl Seek for Opening {
        fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
            if let SeekFrom::Start(position) = target {
                self.position = position;
            }
            Ok(self.position)
        }
    }

    let mut file = Opening {
        bytes: [0; 128],
        position: 0,
    };
    let mut writer = Writer::new(
        &mut file,
        Container::Wav,
        Spec::new(48_000, 1, Encoding::Float64),
        None,
    )
    .unwrap();
    (0..(1 << 17) + 1).for_each(|_| writer.write(&[0.5; 1 << 12]).unwrap());
    let frames = writer.finish().unwrap().frames;
    assert!(8 * frames > 1 << 32 && file.bytes.starts_with(b"RF64"));
    let audio = decode(&file.bytes);
    assert_eq!(audio.samples, [0.5; 4]);
    assert_eq!(audio.warnings, [cut_short(4, 48_000, Some(frames))]);
}
