//! Detections as CSV or JSON, written as the images are searched.

use std::io::Write;

use anyhow::Result;
use garchkit::anomaly::{Detection, Summary};
use garchkit::detect::Found;
use garchkit::imagery::xtf::Position;
use garchkit::output::guard_csv_text;
use serde::Serialize;

const JSON_VERSION: u32 = 1;
const COLUMNS: [&str; 7] = ["image", "x", "y", "score", "ping", "side", "range_m"];

#[derive(Serialize)]
struct Row {
    x: f64,
    y: f64,
    /// Scores are computed in `f32`; more digits would be noise.
    score: f32,
    ping: Option<u32>,
    side: Option<&'static str>,
    range_m: Option<f32>,
}

impl Row {
    fn new((detection, position): &(Detection, Option<Position>)) -> Self {
        Self {
            x: detection.x,
            y: detection.y,
            score: detection.score as f32,
            ping: position.map(|position| position.ping),
            side: position.map(|position| position.side.name()),
            range_m: position
                .and_then(|position| position.range_m)
                .map(|range_m| range_m as f32),
        }
    }
}

#[derive(Serialize)]
struct Image<'a> {
    image: &'a str,
    width: usize,
    height: usize,
    detections: Vec<Row>,
}

pub enum Listing<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    /// One line for each image.
    Json {
        out: &'a mut dyn Write,
        is_empty: bool,
    },
}

impl<'a> Listing<'a> {
    pub fn new(out: &'a mut dyn Write, is_json: bool, summary: &Summary) -> Result<Self> {
        if is_json {
            let detector = serde_json::to_string(summary)?;
            write!(
                out,
                r#"{{"version":{JSON_VERSION},"detector":{detector},"images":["#
            )?;
            return Ok(Self::Json {
                out,
                is_empty: true,
            });
        }
        let mut csv = csv::WriterBuilder::new()
            .has_headers(false)
            .from_writer(out);
        csv.write_record(COLUMNS)?;
        Ok(Self::Csv(Box::new(csv)))
    }

    pub fn add(&mut self, found: &Found) -> Result<()> {
        let name = found.name.to_string_lossy();
        let mut rows = found.rows.iter().map(Row::new);
        match self {
            Self::Csv(csv) => {
                rows.try_for_each(|row| csv.serialize((guard_csv_text(&name), row)))?
            }
            Self::Json { out, is_empty } => {
                let image = serde_json::to_string(&Image {
                    image: &name,
                    width: found.size.1,
                    height: found.size.0,
                    detections: rows.collect(),
                })?;
                let comma = if std::mem::take(is_empty) { "" } else { "," };
                write!(out, "{comma}\n{image}")?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Csv(mut csv) => csv.flush()?,
            Self::Json { out, .. } => {
                writeln!(out, "\n]}}")?;
                out.flush()?;
            }
        }
        Ok(())
    }
}
