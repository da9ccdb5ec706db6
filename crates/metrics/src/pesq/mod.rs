//! PESQ: ITU-T P.862 (narrowband) and P.862.2 (wideband, without its 2018 corrigendum, as in PyPI's
//! `pesq`).
//!
//! Both signals are brought to one listening level and filtered ([`filters`]). The clean one is
//! divided into [`utterances`], each with its own [`delay`]. The [`model`] then compares their
//! loudness frame by frame ([`hearing`]) and pools the differences.

mod activity;
mod delay;
mod filters;
mod hearing;
mod layout;
mod mode;
mod model;
mod realign;
mod tables;
mod utterances;

pub(crate) use self::mode::Mode;
use self::{
    delay::{Cues, DelayFinder},
    layout::Layout,
    model::Model,
};
use crate::{Error, resample::Resampler, signal::Signal};

const MINIMUM_SECONDS: f64 = 0.25;
/// The filters transform a whole signal at once; this keeps them to 2²⁴ points.
const MAXIMUM_SECONDS: f64 = 900.0;
const WIDEBAND_RATE_HZ: u32 = 16_000;
const TOO_LITTLE_SPEECH: Error = Error::TooLittleSpeech {
    minimum_seconds: utterances::SHORTEST_UTTERANCE as f64 * 0.004,
};

/// What takes a signal to the buffer that the model hears.
struct Playback {
    mode: Mode,
    resampler: Resampler,
    /// That of the longer signal. The standard measures both levels over its length, and pads the
    /// shorter signal to it only once the two are aligned.
    longer: Layout,
}

impl Playback {
    /// The buffer for the model, and the cues for the alignment.
    fn play(&self, signal: &Signal) -> Result<(Vec<f32>, Cues), Error> {
        signal.require_seconds(MINIMUM_SECONDS)?;
        signal.require_sound()?;
        let samples = self
            .resampler
            .convert(&signal.samples, signal.full_scale_gain());
        let layout = Layout {
            sample_count: samples.len() as isize,
            ..self.longer
        };
        let mut heard = filters::as_heard(&samples, layout, self.longer, self.mode)
            .ok_or(Error::Silent { role: signal.role })?;
        let cues = Cues::new(&heard, layout);
        heard.resize(self.longer.buffer_len() as usize, 0.0);
        Ok((heard, cues))
    }
}

/// The clean side of PESQ in one mode.
pub(crate) struct Reference {
    playback: Playback,
    cues: Cues,
    model: Model,
}

impl Reference {
    /// Serves every pair whose longer signal has `longer_len` samples.
    pub fn new(clean: &Signal, longer_len: usize, mode: Mode) -> Result<Self, Error> {
        if mode == Mode::Wideband && clean.rate_hz < WIDEBAND_RATE_HZ {
            return Err(Error::RateTooLow {
                rate_hz: clean.rate_hz,
                minimum_hz: WIDEBAND_RATE_HZ,
            });
        }
        let seconds = longer_len as f64 / f64::from(clean.rate_hz);
        if seconds > MAXIMUM_SECONDS {
            return Err(Error::TooLong {
                seconds,
                maximum_seconds: MAXIMUM_SECONDS,
            });
        }
        // The standard defines the model at these two rates.
        let rate_hz = if clean.rate_hz == 8_000 {
            8_000
        } else {
            WIDEBAND_RATE_HZ
        };
        let resampler = Resampler::new(clean.rate_hz, rate_hz);
        let longer = Layout {
            rate_hz,
            sample_count: resampler.converted_len(longer_len) as isize,
        };
        let playback = Playback {
            mode,
            resampler,
            longer,
        };
        let (heard, cues) = playback.play(clean)?;
        Ok(Self {
            playback,
            cues,
            model: Model::new(heard, longer).ok_or(TOO_LITTLE_SPEECH)?,
        })
    }

    /// The raw score in narrowband mode, and MOS-LQO in wideband mode.
    pub fn score(&self, processed: &Signal) -> Result<f64, Error> {
        let (heard, cues) = self.playback.play(processed)?;
        let utterances = utterances::locate(&mut DelayFinder::new(&self.cues, &cues));
        if utterances.is_empty() {
            return Err(TOO_LITTLE_SPEECH);
        }
        let raw = self.model.raw_score(&heard, &utterances);
        Ok(match self.playback.mode {
            Mode::Narrowband => raw,
            // The mapping of P.862.2.
            Mode::Wideband => 0.999 + 4.0 / (1.0 + (3.8224 - 1.3669 * raw).exp()),
        })
    }
}
