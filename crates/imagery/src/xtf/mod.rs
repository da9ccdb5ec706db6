//! Side-scan sonar files in the eXtended Triton Format (XTF).

mod format;
mod seabed;

use std::io::{self, Read, Seek};
use std::sync::{Mutex, PoisonError};

use garchkit_anomaly::Raster;

use crate::Problem;
use format::{Ping, Trace};

/// Rows are padded to the longest echo. This keeps the waterfall in proportion to the file.
const MAX_ECHO_LENGTH_RATIO: u64 = 32;

/// A side of the sonar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The left half of the waterfall.
    Port,
    /// The right half.
    Starboard,
}

impl Side {
    /// Port, then starboard.
    pub const BOTH: [Self; 2] = [Self::Port, Self::Starboard];

    /// `port` or `starboard`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Port => "port",
            Self::Starboard => "starboard",
        }
    }
}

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
/// about 100 bytes a ping.
#[derive(Debug)]
pub struct Swath<R> {
    file: Mutex<R>,
    pings: Vec<Ping>,
    /// The length of the longest echo: half the waterfall's width.
    side_samples: usize,
    port_is_far_first: bool,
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
            port_is_far_first: true,
            seabed: Default::default(),
            warnings,
        };
        swath.port_is_far_first = swath.port_mirrors_starboard()?;
        swath.seabed = [swath.track(Side::Port)?, swath.track(Side::Starboard)?];
        Ok(swath)
    }

    /// What was wrong with the file but did not stop it being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// One side's samples of the ping in `row`, from near to far, water column included.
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
        let range_m = self
            .trace(row, side)
            .filter(|trace| trace.range_m.is_normal() && trace.range_m > 0.0)
            .map(|trace| from_track.abs() * f64::from(trace.range_m) / trace.samples as f64);
        Position {
            ping: self.pings[row].number,
            side,
            range_m,
        }
    }

    fn trace(&self, row: usize, side: Side) -> Option<Trace> {
        self.pings.get(row)?.traces[side as usize]
    }

    /// Reads the samples that lie `range` from the track, from near to far.
    fn samples(
        &self,
        trace: Trace,
        side: Side,
        range: std::ops::Range<usize>,
    ) -> io::Result<Vec<f32>> {
        let is_far_first = side == Side::Port && self.port_is_far_first;
        let first = if is_far_first {
            trace.samples - range.end
        } else {
            range.start
        };
        let offset = trace.offset + (first * trace.encoding.bytes()) as u64;
        let mut bytes = vec![0; range.len() * trace.encoding.bytes()];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        format::read_at(&mut *file, offset, &mut bytes)?;
        drop(file);
        let mut samples = trace.encoding.decode(&bytes);
        if is_far_first {
            samples.reverse();
        }
        Ok(samples)
    }

    /// Most recorders store port from far to near, but no field says so; the two sides' likeness does.
    fn port_mirrors_starboard(&self) -> io::Result<bool> {
        let mut evidence = 0.0;
        for row in (0..self.pings.len()).step_by(self.pings.len().div_ceil(256)) {
            let mut stored_port = self.echo(row, Side::Port)?;
            if self.port_is_far_first {
                stored_port.reverse();
            }
            evidence += seabed::mirror_evidence(&stored_port, &self.echo(row, Side::Starboard)?);
        }
        Ok(evidence >= 0.0)
    }

    fn track(&self, side: Side) -> io::Result<Vec<usize>> {
        let first_return = |(row, ping): (usize, &Ping)| {
            let Some(trace) = self.trace(row, side).filter(|trace| trace.has_water_column) else {
                return Ok(0);
            };
            let altitude = ping.altitude_m / trace.range_m;
            let altitude =
                (altitude > 0.0 && altitude < 1.0).then_some(altitude * trace.samples as f32);
            // The margin covers the ragged edge that the median smooths over.
            let margin = trace.samples / 128;
            Ok(seabed::first_return(&self.echo(row, side)?, altitude) + margin)
        };
        let track: io::Result<Vec<_>> = self.pings.iter().enumerate().map(first_return).collect();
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
