//! Side-scan sonar files in the eXtended Triton Format (XTF).

mod format;
mod sample;
mod seabed;

use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use garchkit_anomaly::Raster;

use crate::Problem;
pub use format::Side;
use format::{Ping, Trace};
use seabed::{Altitude, Vote};

/// Rows are padded to the longest echo. This keeps the waterfall in proportion to the file.
const MAX_ECHO_LENGTH_RATIO: u64 = 32;
/// So many pings, evenly spread, are asked how the samples are stored.
const POLLED_PINGS: usize = 256;

/// Where a pixel of the waterfall lies in the survey.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    /// The ping's number, as recorded.
    pub ping: u32,
    /// The side of the sonar.
    pub side: Side,
    /// The range, if the file records one: slant range, unless the file is stored in ground range.
    pub range_m: Option<f64>,
}

/// A swath, seen as a waterfall: a row for each ping, port on the left, the track in the middle.
///
/// The water column is masked. Samples stay in the file until a row is read, so memory grows by
/// about 120 bytes a ping.
#[derive(Debug)]
pub struct Swath<R> {
    file: Mutex<R>,
    pings: Vec<Ping>,
    /// The length of the longest echo: half the waterfall's width.
    side_samples: usize,
    port_is_far_first: bool,
    /// For each side, whether its samples have a sign.
    is_bipolar: [bool; 2],
    /// For each side and ping, the first sample past the water column.
    seabed: [Vec<usize>; 2],
    warnings: Vec<String>,
}

impl<R: Read + Seek> Swath<R> {
    /// Indexes a file and tracks its seabed. `channel_pair` counts from 0.
    ///
    /// The whole pings of a file that is cut short or damaged are used, with a warning.
    pub fn new(mut file: R, channel_pair: usize) -> Result<Self, Problem> {
        let format::Index { pings, warnings } = format::index(&mut file, channel_pair)?;
        let traces = pings.iter().flat_map(|ping| ping.traces).flatten();
        let (side_samples, all_samples) = traces.fold((0, 0), |(longest, all), trace| {
            (trace.samples.max(longest), all + trace.samples as u64)
        });
        if pings.len() as u64 * side_samples as u64 > MAX_ECHO_LENGTH_RATIO * all_samples {
            return Err(Problem::Xtf(format!(
                "its longest echo has over {MAX_ECHO_LENGTH_RATIO} times the samples of its mean ping"
            )));
        }
        let mut swath = Self {
            side_samples,
            file: Mutex::new(file),
            pings,
            port_is_far_first: false,
            is_bipolar: [false; 2],
            seabed: Default::default(),
            warnings,
        };
        swath.is_bipolar = [
            swath.poll_sign(Side::Port)?,
            swath.poll_sign(Side::Starboard)?,
        ];
        swath.port_is_far_first = swath.poll_port_direction()?.unwrap_or_else(|| {
            let warning = "nothing shows which end of port's echoes is near; \
                           they are taken to run from far to near, as is usual";
            swath.warnings.push(warning.into());
            true
        });
        swath.seabed = [swath.track(Side::Port)?, swath.track(Side::Starboard)?];
        Ok(swath)
    }

    /// What was wrong with the file but did not stop it being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// One side's amplitudes of the ping in `row`, from near to far, water column included.
    /// Empty if there is no such ping or it lacks that side.
    pub fn echo(&self, row: usize, side: Side) -> io::Result<Vec<f32>> {
        let Some(trace) = self.trace(row, side) else {
            return Ok(Vec::new());
        };
        self.samples(trace, side, 0..trace.samples)
    }

    /// The survey position of the point (`x`, `y`) of the waterfall, in pixels.
    pub fn position(&self, x: f64, y: f64) -> Position {
        let row = (y as usize).min(self.pings.len() - 1);
        let from_track = x - self.side_samples as f64;
        let side = if from_track < 0.0 {
            Side::Port
        } else {
            Side::Starboard
        };
        let range_m = self.trace(row, side).and_then(|trace| {
            Some(f64::from(trace.start_m) + from_track.abs() * trace.metres_per_sample()?)
        });
        Position {
            ping: self.pings[row].number,
            side,
            range_m,
        }
    }

    fn trace(&self, row: usize, side: Side) -> Option<Trace> {
        self.pings.get(row)?.traces[side as usize]
    }

    /// Reads the amplitudes that lie `range` from the track, from near to far.
    fn samples(&self, trace: Trace, side: Side, range: Range<usize>) -> io::Result<Vec<f32>> {
        let is_far_first = side == Side::Port && self.port_is_far_first;
        let stored = match is_far_first {
            true => trace.samples - range.end..trace.samples - range.start,
            false => range,
        };
        let is_bipolar = self.is_bipolar[side as usize];
        let mut samples = trace
            .encoding
            .decode(&self.bytes(trace, stored)?, is_bipolar);
        let gain = 0.5_f32.powi(trace.weight.into());
        for sample in &mut samples {
            *sample = gain * if is_bipolar { sample.abs() } else { *sample };
        }
        if is_far_first {
            samples.reverse();
        }
        Ok(samples)
    }

    fn bytes(&self, trace: Trace, samples: Range<usize>) -> io::Result<Vec<u8>> {
        let offset = trace.offset + (samples.start * trace.encoding.bytes()) as u64;
        let mut bytes = vec![0; samples.len() * trace.encoding.bytes()];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        format::read_at(&mut *file, offset, &mut bytes)?;
        Ok(bytes)
    }

    /// Some rows that have this side, and their traces.
    fn polled(&self, side: Side) -> Vec<(usize, Trace)> {
        let traces = (0..self.pings.len()).filter_map(|row| Some((row, self.trace(row, side)?)));
        let step = traces.clone().count().div_ceil(POLLED_PINGS);
        traces.step_by(step.max(1)).collect()
    }

    fn poll_sign(&self, side: Side) -> io::Result<bool> {
        let polled = self.polled(side);
        let mut votes = 0;
        for &(_, trace) in polled.iter().filter(|(_, trace)| !trace.is_unipolar) {
            let bytes = self.bytes(trace, 0..trace.samples)?;
            votes += usize::from(trace.encoding.looks_bipolar(&bytes));
        }
        Ok(2 * votes > polled.len())
    }

    /// Most recorders store port from far to near, but no field says so. Its likeness to starboard
    /// does, or else the water column. Port must still be read as it is stored.
    fn poll_port_direction(&self) -> io::Result<Vote> {
        let (mut by_likeness, mut by_water) = (Vec::new(), Vec::new());
        for (row, trace) in self.polled(Side::Port) {
            let stored = self.echo(row, Side::Port)?;
            let starboard = self.echo(row, Side::Starboard)?;
            by_likeness.push(seabed::vote_by_likeness(&stored, &starboard));
            if trace.has_water_column {
                by_water.push(seabed::vote_by_water(&stored, self.altitude(row, trace)));
            }
        }
        if by_likeness.is_empty() {
            return Ok(Some(true));
        }
        Ok(seabed::consensus(&by_likeness).or_else(|| seabed::consensus(&by_water)))
    }

    /// The recorded altitude, if it is within the trace's reach.
    fn altitude(&self, row: usize, trace: Trace) -> Option<Altitude> {
        let altitude_m = self.pings[row].altitude_m;
        let sample_m = trace.metres_per_sample()?;
        (altitude_m > 0.0 && altitude_m < trace.start_m + trace.span_m).then(|| Altitude {
            samples: f64::from(altitude_m) / sample_m,
            delay: f64::from(trace.start_m) / sample_m,
        })
    }

    fn track(&self, side: Side) -> io::Result<Vec<usize>> {
        let first_return = |row: usize| {
            let Some(trace) = self.trace(row, side).filter(|trace| trace.has_water_column) else {
                return Ok(0);
            };
            let altitude = self.altitude(row, trace);
            // The margin covers the ragged edge that the median smooths over.
            let margin = trace.samples / 128;
            Ok(seabed::first_return(&self.echo(row, side)?, altitude) + margin)
        };
        let track: io::Result<Vec<_>> = (0..self.pings.len()).map(first_return).collect();
        Ok(seabed::smooth(&track?))
    }
}

impl<R: Read + Seek + Send> Raster for Swath<R> {
    fn size(&self) -> (usize, usize) {
        (self.pings.len(), 2 * self.side_samples)
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        out.fill(f32::NAN);
        let (track, end_column) = (self.side_samples, first_column + out.len());
        for side in Side::BOTH {
            let Some(trace) = self.trace(row, side) else {
                continue;
            };
            let (near, far) = match side {
                Side::Port => (
                    track.saturating_sub(end_column),
                    track.saturating_sub(first_column),
                ),
                Side::Starboard => (
                    first_column.saturating_sub(track),
                    end_column.saturating_sub(track),
                ),
            };
            let range = near.max(self.seabed[side as usize][row])..far.min(trace.samples);
            if range.is_empty() {
                continue;
            }
            for (from_track, sample) in range.clone().zip(self.samples(trace, side, range)?) {
                let column = match side {
                    Side::Port => track - 1 - from_track,
                    Side::Starboard => track + from_track,
                };
                out[column - first_column] = sample;
            }
        }
        Ok(())
    }
}
