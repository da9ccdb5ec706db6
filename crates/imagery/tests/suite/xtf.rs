use std::io::Cursor;
use std::path::PathBuf;
use std::process::Command;

use garchkit_anomaly::Raster;
use garchkit_imagery::Problem;
use garchkit_imagery::xtf::{Position, Side, Swath};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::pixels;

const PINGS: usize = 20;
const SAMPLES: usize = 200;
const WATER: usize = 40;

/// The ways in which recorders differ.
#[derive(Clone, Copy)]
struct Recorder {
    sample_bytes: usize,
    is_float: bool,
    port_is_far_first: bool,
    /// At 0.1 m a sample the truth is 4.
    altitude_m: f32,
    channels: usize,
    channels_per_packet: usize,
    starboard_is_first: bool,
    /// The `ChannelNumber` of each channel.
    number: fn(usize) -> u8,
    /// The `Weight` of each ping.
    weight: fn(usize) -> i16,
    is_bipolar: bool,
    /// Samples that pass before recording starts.
    delay: usize,
    slant_range_m: f32,
    records_duration: bool,
}

const USUAL: Recorder = Recorder {
    sample_bytes: 2,
    is_float: false,
    port_is_far_first: true,
    altitude_m: 4.0,
    channels: 2,
    channels_per_packet: 2,
    starboard_is_first: false,
    number: |channel| channel as u8,
    weight: |_| 0,
    is_bipolar: false,
    delay: 0,
    slant_range_m: 20.0,
    records_duration: true,
};

fn echo(ping: usize, channel: usize) -> Vec<f32> {
    let level = |sample| if sample < WATER { 2 } else { 220 - sample / 2 };
    (0..SAMPLES)
        .map(|sample| (level(sample) + (sample * 3 + ping + channel) % 5) as f32)
        .collect()
}

impl Recorder {
    /// Like pyxtf, it leaves `UniPolar` at 0 whether or not the samples have a sign.
    fn file(self) -> Vec<u8> {
        let mut file = vec![0; if self.channels > 6 { 2048 } else { 1024 }];
        file[0] = 0x7B;
        file[166] = self.channels as u8;
        for channel in 0..self.channels {
            let info = &mut file[256 + 128 * channel..];
            info[0] = 1 + channel as u8 % 2;
            info[6] = self.sample_bytes as u8;
            info[74] = if self.is_float { 5 } else { 0 };
        }
        for ping in 0..PINGS {
            let order: Vec<usize> = (0..self.channels)
                .map(|channel| channel ^ usize::from(self.starboard_is_first))
                .collect();
            for channels in order.chunks(self.channels_per_packet) {
                let mut packet = vec![0; 256];
                packet[4] = self.channels_per_packet as u8;
                packet[28] = 100 + ping as u8;
                packet[196..200].copy_from_slice(&self.altitude_m.to_le_bytes());
                for &channel in channels {
                    packet.extend(self.trace(ping, channel));
                }
                file.extend(sealed(packet, 0));
            }
            // An attitude packet, which the reader must step over.
            file.extend(sealed(vec![0; 64], 3));
        }
        file
    }

    fn trace(self, ping: usize, channel: usize) -> Vec<u8> {
        let mut trace = vec![0; 64];
        let [delay_s, duration_s] = [self.delay, SAMPLES - self.delay].map(|n| n as f32 / 7500.0);
        trace[0] = (self.number)(channel);
        trace[4..8].copy_from_slice(&self.slant_range_m.to_le_bytes());
        trace[12..16].copy_from_slice(&delay_s.to_le_bytes());
        if self.records_duration {
            trace[16..20].copy_from_slice(&duration_s.to_le_bytes());
        }
        trace[42] = (SAMPLES - self.delay) as u8;
        trace[58..60].copy_from_slice(&(self.weight)(ping).to_le_bytes());
        let mut samples = echo(ping, channel).split_off(self.delay);
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample *= 2_f32.powi((self.weight)(ping).into());
            if self.is_bipolar && index % 6 < 3 {
                *sample = -*sample;
            }
        }
        if channel.is_multiple_of(2) && self.port_is_far_first {
            samples.reverse();
        }
        for sample in samples {
            let bits = if self.is_float {
                sample.to_bits()
            } else {
                sample as i32 as u32
            };
            trace.extend(&bits.to_le_bytes()[..self.sample_bytes]);
        }
        trace
    }
}

fn sealed(mut packet: Vec<u8>, kind: u8) -> Vec<u8> {
    let length = packet.len() as u32;
    packet[..3].copy_from_slice(&[0xCE, 0xFA, kind]);
    packet[10..14].copy_from_slice(&length.to_le_bytes());
    packet
}

fn open(bytes: &[u8], pair: usize) -> Result<Swath<Cursor<&[u8]>>, Problem> {
    Swath::new(Cursor::new(bytes), pair)
}

#[test]
fn every_recorder_gives_the_same_waterfall_with_the_water_masked() {
    let changes: [fn(&mut Recorder); _] = [
        |_| {},
        |recorder| recorder.sample_bytes = 1,
        |recorder| recorder.sample_bytes = 4,
        |recorder| (recorder.sample_bytes, recorder.is_float) = (4, true),
        |recorder| recorder.port_is_far_first = false,
        |recorder| recorder.altitude_m = 0.0,
        |recorder| recorder.altitude_m = 3.2,
        |recorder| recorder.channels_per_packet = 1,
        |recorder| recorder.channels = 8,
        |recorder| recorder.weight = |ping| (ping % 7) as i16,
        |recorder| {
            (recorder.sample_bytes, recorder.is_float, recorder.weight) =
                (4, true, |ping| 9 - ping as i16)
        },
        |recorder| recorder.starboard_is_first = true,
        |recorder| (recorder.starboard_is_first, recorder.channels_per_packet) = (true, 1),
        |recorder| (recorder.starboard_is_first, recorder.channels) = (true, 4),
        |recorder| recorder.number = |_| 0,
        |recorder| recorder.number = |channel| channel as u8 + 1,
        |recorder| recorder.is_bipolar = true,
        |recorder| (recorder.is_bipolar, recorder.sample_bytes) = (true, 4),
        |recorder| {
            (
                recorder.is_bipolar,
                recorder.sample_bytes,
                recorder.is_float,
            ) = (true, 4, true)
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut recorder = USUAL;
        change(&mut recorder);
        let waterfall = pixels(&open(&recorder.file(), 0).unwrap());
        assert_eq!(waterfall.dim(), (PINGS, 2 * SAMPLES), "{index}");
        for (ping, row) in waterfall.rows().into_iter().enumerate() {
            for sample in 0..SAMPLES {
                let seen = [row[SAMPLES - 1 - sample], row[SAMPLES + sample]];
                if sample < WATER {
                    assert!(seen.iter().all(|value| value.is_nan()), "{index}");
                } else if sample > WATER + 2 {
                    assert_eq!(
                        seen,
                        [0, 1].map(|channel| echo(ping, channel)[sample]),
                        "{index}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_pixel_has_a_ping_a_side_and_a_range() {
    let file = USUAL.file();
    let swath = open(&file, 0).unwrap();
    let position = |ping, side, range_m| Position {
        ping,
        side,
        range_m: Some(range_m),
    };
    assert_eq!(swath.position(50.0, 3.5), position(103, Side::Port, 15.0));
    assert_eq!(
        swath.position(260.0, 0.5),
        position(100, Side::Starboard, 6.0)
    );
}

#[test]
fn a_delay_offsets_the_range_and_the_seabed() {
    // `SlantRange` may be the last sample's range, or the range that the samples span.
    for (delay, slant_range_m, records_duration) in [
        (20, 20.0, true),
        (20, 18.0, true),
        (20, 20.0, false),
        (120, 20.0, true),
        (120, 8.0, true),
        (120, 8.0, false),
    ] {
        let file = Recorder {
            delay,
            slant_range_m,
            records_duration,
            ..USUAL
        }
        .file();
        let swath = open(&file, 0).unwrap();
        let track = SAMPLES - delay;
        for x in [track + (150 - delay), track - (150 - delay)] {
            assert!((swath.position(x as f64, 0.5).range_m.unwrap() - 15.0).abs() < 1e-4);
        }
        let masked = pixels(&swath)
            .row(0)
            .iter()
            .filter(|value| value.is_nan())
            .count();
        assert!((masked / 2).abs_diff(WATER.saturating_sub(delay)) <= 2);
    }
}

#[test]
fn port_alone_takes_its_direction_from_the_water_column() {
    let alone = Recorder {
        channels: 1,
        channels_per_packet: 1,
        ..USUAL
    };
    for (port_is_far_first, altitude_m) in [(true, 4.0), (false, 4.0), (true, 0.0), (false, 0.0)] {
        let file = Recorder {
            port_is_far_first,
            altitude_m,
            ..alone
        }
        .file();
        let swath = open(&file, 0).unwrap();
        assert_eq!(swath.echo(3, Side::Port).unwrap(), echo(3, 0));
        assert!(swath.warnings().is_empty());
    }
    let without_water = Recorder { delay: 60, ..alone }.file();
    assert!(open(&without_water, 0).unwrap().warnings()[0].contains("which end"));
}

#[test]
fn a_ping_that_overruns_its_packet_is_left_out() {
    let mut file = USUAL.file();
    file[1024 + 256 + 43] = 200;
    assert!(open(&file, 0).unwrap().warnings()[0].contains("its 19 whole pings"));
}

#[test]
fn a_second_frequency_can_be_chosen_and_is_never_dropped_silently() {
    let file = Recorder {
        channels: 4,
        channels_per_packet: 4,
        ..USUAL
    }
    .file();
    let swath = open(&file, 1).unwrap();
    assert_eq!(swath.echo(5, Side::Starboard).unwrap(), echo(5, 3));
    assert!(swath.warnings()[0].contains("pair 2 of its 2"));
    assert!(
        open(&file, 2)
            .unwrap_err()
            .to_string()
            .contains("2 pair(s)")
    );
}

#[test]
fn a_cut_file_gives_its_whole_pings_and_a_warning() {
    let file = USUAL.file();
    assert!(open(&file, 0).unwrap().warnings().is_empty());
    let ping_bytes = (file.len() - 1024) / PINGS;
    for extra in [1, 13, 300, ping_bytes - 65] {
        let swath = open(&file[..1024 + 7 * ping_bytes + extra], 0).unwrap();
        assert_eq!(swath.size().0, 7);
        assert!(swath.warnings()[0].contains("its 7 whole pings"));
    }
    for length in [0, 500, 1024, 1500] {
        assert!(matches!(open(&file[..length], 0), Err(Problem::Xtf(_))));
    }
}

#[test]
fn the_pings_after_a_damaged_stretch_are_kept() {
    let whole = USUAL.file();
    let ping_bytes = (whole.len() - 1024) / PINGS;
    let seam = 1024 + 7 * ping_bytes;
    // Ping 7 gives way to rubbish that is full of packet marks.
    let rubbish = [0xCE, 0xFA, 0].repeat(3000);
    let file = [&whole[..seam], &rubbish, &whole[seam + ping_bytes..]].concat();
    let swath = open(&file, 0).unwrap();
    assert!(swath.warnings()[0].contains("its 19 whole pings"));
    assert_eq!(swath.position(0.0, 7.0).ping, 108);
    assert_eq!(swath.echo(18, Side::Starboard).unwrap(), echo(19, 1));
}

#[test]
fn one_huge_echo_among_short_ones_is_refused() {
    const HUGE: u32 = 100_000;
    let whole = USUAL.file();
    let mut packet = vec![0; 256 + 64 + 2 * HUGE as usize];
    packet[4] = 1;
    packet[256 + 42..][..4].copy_from_slice(&HUGE.to_le_bytes());
    let file = [&whole[..], &whole[1024..], &sealed(packet, 0)].concat();
    assert!(
        open(&file, 0)
            .unwrap_err()
            .to_string()
            .contains("over 32 times")
    );
}

#[test]
fn damaged_bytes_give_an_error_or_a_readable_swath() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let whole = USUAL.file();
    let mut refused = 0;
    for _ in 0..500 {
        let mut file = whole[..5000].to_vec();
        for _ in 0..30 {
            file[rng.random_range(0..2500)] = rng.random();
        }
        match open(&file, 0) {
            Ok(swath) => assert!(!pixels(&swath).is_empty()),
            Err(_) => refused += 1,
        }
    }
    assert!((1..500).contains(&refused));
}

#[test]
#[ignore = "needs GARCHKIT_TEST_DATA, and python3 with pyxtf"]
fn agrees_with_pyxtf() {
    const DUMP: &str = "import sys, numpy, pyxtf
for ping in pyxtf.xtf_read(sys.argv[1])[1][pyxtf.XTFHeaderType.sonar]:
    head = [ping.PingNumber, ping.ping_chan_headers[0].SlantRange]
    sys.stdout.buffer.write(numpy.concatenate([head, *ping.data]).astype('<f4').tobytes())";
    let data = PathBuf::from(std::env::var_os("GARCHKIT_TEST_DATA").expect("the data folder"));
    let path = data.join("xtf/scotsman-iver2.xtf");
    let output = Command::new("python3")
        .args(["-c", DUMP])
        .arg(&path)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let expected: Vec<f32> = output
        .stdout
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect();

    let file = std::fs::read(path).unwrap();
    let swath = open(&file, 0).unwrap();
    let mut found = Vec::new();
    for row in 0..swath.size().0 {
        let far_port = swath.position(0.0, row as f64);
        found.extend([far_port.ping as f32, far_port.range_m.unwrap() as f32]);
        found.extend(swath.echo(row, Side::Port).unwrap().iter().rev());
        found.extend(swath.echo(row, Side::Starboard).unwrap());
    }
    assert_eq!(swath.size(), (461, 2048));
    assert!(found == expected);
}

#[test]
fn a_file_in_ground_range_has_no_water_to_mask() {
    let mut file = USUAL.file();
    for channel in 0..2 {
        file[256 + 128 * channel + 2] = 2;
    }
    assert!(
        pixels(&open(&file, 0).unwrap())
            .iter()
            .all(|value| value.is_finite())
    );
}
