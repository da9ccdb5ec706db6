//! Fixed mixtures of held-out speakers and noise recordings, scored through the real enhancer.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use garchkit_audio::{Container, Encoding, Noise, Spec, encode, mix};
use garchkit_estimators::{Options, enhance};
use garchkit_metrics::{Metric, Reference};
use rand::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Corpus, RATE_HZ, Random, excerpt, mean_square, random};

/// Each condition's name and its number of mixtures.
const CONDITIONS: [(&str, usize); 3] = [("changing", 96), ("white", 16), ("clean", 16)];
const SPEECH_SAMPLES: usize = 4 * RATE_HZ as usize;
/// A usual recording level: −30 dB of full scale.
const SPEECH_RMS: f32 = 0.03;

struct Case {
    condition: &'static str,
    clean: Vec<f32>,
    noisy: Vec<f32>,
}

pub struct Validation(Vec<Case>);

/// Means over one condition's mixtures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub condition: String,
    /// Absent from a build without PESQ.
    pub pesq_wb: Option<f64>,
    pub stoi: Option<f64>,
    pub si_sdr_db: Option<f64>,
}

impl std::fmt::Display for Scores {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:", self.condition)?;
        for (name, score) in [
            ("PESQ", self.pesq_wb),
            ("STOI", self.stoi),
            ("SI-SDR", self.si_sdr_db),
        ] {
            score.map_or(Ok(()), |score| write!(formatter, " {name} {score:.3}"))?;
        }
        Ok(())
    }
}

impl Validation {
    /// `changing` is one recording that fades into another, at 0 to 15 dB; `white` is white noise
    /// at 5 dB; `clean` has no noise.
    pub fn new(held_out: &Corpus) -> Result<Self> {
        // The cleaner half, since its own background would count against an enhancer.
        let mut speakers: Vec<_> = held_out.speech.iter().collect();
        speakers.sort_by(|a, b| b.snr_db.total_cmp(&a.snr_db));
        speakers.truncate(speakers.len().div_ceil(2));

        let (mut cases, mut random) = (Vec::new(), random(0, u64::MAX));
        for (condition, count) in CONDITIONS {
            for (index, speech) in speakers.iter().cycle().take(count).enumerate() {
                let len = speech.recorded.len().min(SPEECH_SAMPLES);
                let start = random.random_range(0..=speech.recorded.len() - len);
                let clean: Vec<f32> = speech.recorded[start..][..len]
                    .iter()
                    .map(|x| x * SPEECH_RMS)
                    .collect();
                let noisy = match condition {
                    "changing" => {
                        let noise = changing_noise(held_out, index, len, &mut random)?;
                        mix(&clean, &noise, random.random_range(0.0..15.0))?.noisy
                    }
                    "white" => {
                        mix(
                            &clean,
                            &Noise::White.generate(len, RATE_HZ, random.random())?,
                            5.0,
                        )?
                        .noisy
                    }
                    _ => clean.clone(),
                };
                cases.push(Case {
                    condition,
                    clean,
                    noisy,
                });
            }
        }
        Ok(Self(cases))
    }

    pub fn score(&self, options: &Options) -> Result<Vec<Scores>> {
        let rows: Vec<[Option<f64>; 3]> = (self.0.par_iter())
            .map(|case| {
                let (enhanced, reference) = (
                    enhance(&case.noisy, RATE_HZ, 1, options)?,
                    Reference::new(&case.clean, RATE_HZ)?,
                );
                Ok([Metric::PesqWb, Metric::Stoi, Metric::SiSdr]
                    .map(|metric| reference.score(metric, &enhanced).ok()))
            })
            .collect::<Result<_>>()?;
        let summarise = |(condition, _): (&str, usize)| {
            let [pesq_wb, stoi, si_sdr_db] = [0, 1, 2].map(|metric| {
                let ours = self
                    .0
                    .iter()
                    .zip(&rows)
                    .filter(|(case, _)| case.condition == condition);
                let values: Vec<f64> = ours.filter_map(|(_, row)| row[metric]).collect();
                (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
            });
            Scores {
                condition: condition.to_owned(),
                pesq_wb,
                stoi,
                si_sdr_db,
            }
        };
        Ok(CONDITIONS.map(summarise).to_vec())
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        for (index, case) in self.0.iter().enumerate() {
            for (kind, samples) in [("clean", &case.clean), ("noisy", &case.noisy)] {
                let folder = folder.join(case.condition).join(kind);
                fs::create_dir_all(&folder)?;
                let (bytes, _) = encode(
                    samples,
                    Container::Wav,
                    Spec::new(RATE_HZ, 1, Encoding::Float32),
                )?;
                garchkit_output::write(folder.join(format!("{index:03}.wav")), bytes)?;
            }
        }
        Ok(())
    }
}

/// The `index`th recording, crossing over into a random one within half a second.
fn changing_noise(
    held_out: &Corpus,
    index: usize,
    len: usize,
    random: &mut Random,
) -> Result<Vec<f32>> {
    let recordings = [
        &held_out.noise[index % held_out.noise.len()],
        held_out.noise.choose(random).expect("there is noise"),
    ];
    let [first, second] = recordings.map(|recording| excerpt(recording, len, 1.0, random));
    let centre = random.random_range(0.3..1.0) * len as f32;
    let noise: Vec<f32> = (first.iter().zip(second).enumerate())
        .map(|(at, (first, second))| {
            let share = ((at as f32 - centre) / (0.5 * RATE_HZ as f32) + 0.5).clamp(0.0, 1.0);
            (1.0 - share).sqrt() * first + share.sqrt() * second
        })
        .collect();
    ensure!(
        mean_square(&noise) > 0.0,
        "a held-out noise recording has seconds of digital silence"
    );
    Ok(noise)
}
