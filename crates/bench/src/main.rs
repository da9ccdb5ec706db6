//! The Rust side of `bench/run.py`: times one library call, and prints the result as JSON.

use std::fs;
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use cpu_time::{ProcessTime, ThreadTime};
use garchkit_anomaly::{Detector, Method};
use garchkit_estimators::{
    Algorithm, Composition, Enhancer, Options, named,
    parts::{noise, presence},
};
use garchkit_garch_model::series;
use garchkit_metrics::{Metric, Reference};
use garchkit_stft::{Framing, Window};
use ndarray::Array2;
use serde_json::{Value, json};

// The rule of `bench/measure.py` for how often a call is repeated.
const BUDGET: Duration = Duration::from_millis(250);
const SLOW: Duration = Duration::from_secs(2);
const MAX_RUNS: usize = 20;
const LIVE_BLOCK_MS: u32 = 16;
const LIVE_BLOCK_COUNT: usize = 3_600_000 / LIVE_BLOCK_MS as usize;

/// Times one of garchkit's Rust calls. Run bench/run.py rather than this.
#[derive(Parser)]
enum Job {
    /// List the algorithms, the default first
    Algorithms,
    /// Enhance a recording
    Enhance {
        audio: PathBuf,
        algorithm: Algorithm,
    },
    /// Enhance an hour of the recording, over and over, in blocks of 16 ms
    Live {
        audio: PathBuf,
        algorithm: Algorithm,
    },
    /// Analyse a recording and synthesise it again
    Stft { audio: PathBuf },
    /// Score a recording
    Score {
        clean: PathBuf,
        processed: PathBuf,
        metric: Metric,
    },
    /// Fit GARCH(1,1) to a file of little-endian doubles
    Fit { series: PathBuf },
    /// Search a square image, given as raw bytes
    Detect { pixels: PathBuf, method: Method },
}

fn main() -> Result<()> {
    let result = run(Job::parse())?;
    Ok(writeln!(std::io::stdout(), "{result}")?)
}

/// The default first. Then the other named algorithms, and each part in at least one composition.
fn timed_algorithms() -> Vec<Algorithm> {
    let baseline = Composition::DD_LSA;
    let papers = [Composition::GARCH_LSA, baseline].map(|it| it.speech_variance);
    let pairs = Composition::all()
        .filter(|it| papers.contains(&it.speech_variance) || it.gain == baseline.gain);
    let noises = noise::ALL
        .iter()
        .filter(|&&part| !part.is_oracle && part != baseline.noise_part());
    let presences = presence::ALL
        .iter()
        .filter(|&&part| !part.is_oracle && part != baseline.presence_part());
    let compositions = pairs
        .chain(noises.map(|part| baseline.with_noise(part)))
        .chain(presences.map(|part| baseline.with_presence(part)));
    let mut algorithms: Vec<_> = named::ALL.iter().copied().map(Algorithm::Named).collect();
    algorithms.extend(compositions.map(Algorithm::Composed));
    algorithms.sort_by_key(|&algorithm| algorithm != Algorithm::default());
    algorithms
}

fn run(job: Job) -> Result<Value> {
    let options = |algorithm| Options {
        algorithm,
        ..Options::default()
    };
    match job {
        Job::Algorithms => Ok(json!(timed_algorithms())),
        Job::Enhance { audio, algorithm } => {
            let (samples, rate_hz) = read_mono(&audio)?;
            least_cpu_s(|| {
                Ok(garchkit_estimators::enhance(
                    &samples,
                    rate_hz,
                    1,
                    &options(algorithm),
                )?)
            })
        }
        Job::Live { audio, algorithm } => {
            let (samples, rate_hz) = read_mono(&audio)?;
            live_stream(&samples, rate_hz, &options(algorithm))
        }
        Job::Stft { audio } => {
            let (samples, _) = read_mono(&audio)?;
            least_cpu_s(|| {
                let framing = Framing::new(Window::SqrtHann, 512, 256)?;
                Ok(framing.synthesize(framing.analyze(&samples).view(), samples.len()))
            })
        }
        Job::Score {
            clean,
            processed,
            metric,
        } => {
            let ((clean, rate_hz), (processed, _)) = (read_mono(&clean)?, read_mono(&processed)?);
            least_cpu_s(|| Ok(Reference::new(&clean, rate_hz)?.score(metric, &processed)?))
        }
        Job::Fit { series } => {
            let bytes = fs::read(series)?;
            let values: Vec<f64> = bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f64::from_le_bytes)
                .collect();
            least_cpu_s(|| Ok(series::fit(&values, &series::Specification::default())?))
        }
        Job::Detect { pixels, method } => {
            let bytes = fs::read(pixels)?;
            let side = bytes.len().isqrt();
            let image = Array2::from_shape_vec((side, side), bytes)?;
            let options = garchkit_anomaly::Options {
                method,
                ..Default::default()
            };
            least_cpu_s(|| Ok(Detector::new(&options)?.detect(&image)?))
        }
    }
}

fn read_mono(path: &Path) -> Result<(Vec<f32>, u32)> {
    let audio = garchkit_audio::read(path)?;
    let rate_hz = audio.spec.sample_rate_hz;
    Ok((audio.into_mono(), rate_hz))
}

fn least_cpu_s<T>(mut call: impl FnMut() -> Result<T>) -> Result<Value> {
    let mut times: Vec<Duration> = Vec::new();
    let limit = |runs| if runs == 1 { SLOW } else { BUDGET };
    while times.len() < MAX_RUNS && times.iter().sum::<Duration>() < limit(times.len()) {
        let start = ProcessTime::now();
        black_box(call()?);
        times.push(start.elapsed());
    }
    Ok(json!(times.iter().min().map(Duration::as_secs_f64)))
}

/// The time of a block by the wall clock, which also counts whatever else the system ran meanwhile.
/// CPU time still counts interrupts, but they seldom strike the same block in two passes.
fn live_stream(samples: &[f32], rate_hz: u32, options: &Options) -> Result<Value> {
    let mut block = vec![0.0; (rate_hz * LIVE_BLOCK_MS / 1000) as usize];
    ensure!(
        samples.len() >= block.len(),
        "the recording is shorter than a block"
    );
    let mut pass = || -> Result<(Vec<Duration>, Vec<Duration>)> {
        let mut enhancer = Enhancer::new(rate_hz, 1, options)?;
        let blocks = samples.chunks_exact(block.len()).cycle();
        let time = |input| {
            block.copy_from_slice(input);
            let (cpu, wall) = (ThreadTime::now(), Instant::now());
            enhancer.process(black_box(&mut block));
            (wall.elapsed(), cpu.elapsed())
        };
        Ok(blocks.take(LIVE_BLOCK_COUNT).map(time).unzip())
    };
    let ((mut times, first_cpu), (_, second_cpu)) = (pass()?, pass()?);
    let own_times = first_cpu.into_iter().zip(second_cpu);
    let own_slowest = own_times.map(|(first, second)| first.min(second)).max();
    times.sort();
    let quantile_s = |share: f64| times[(share * (times.len() - 1) as f64) as usize].as_secs_f64();
    Ok(json!({
        "median_s": quantile_s(0.5),
        "permille_s": quantile_s(0.999),
        "slowest_s": quantile_s(1.0),
        "own_slowest_s": own_slowest.map(|time| time.as_secs_f64()),
    }))
}
