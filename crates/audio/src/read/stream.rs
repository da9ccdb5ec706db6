//! A compressed file's audio track, as symphonia describes it.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_AC3, CODEC_ID_ALAC, CODEC_ID_EAC3, CODEC_ID_FLAC, CODEC_ID_MP1,
    CODEC_ID_MP2, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecId, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::{FormatReader, Track, TrackType};

use crate::{Encoding, Error, Result, Spec};

/// The audio track and its decoder.
pub(super) struct Stream {
    pub track: Track,
    pub codec: AudioCodecId,
    pub decoder: Box<dyn AudioDecoder>,
    pub spec: Spec,
    pub next_timestamp: Option<i64>,
}

impl Stream {
    pub(super) fn open(demuxer: &dyn FormatReader) -> Result<Self> {
        let no_track =
            || Error::Unsupported("a file with no FLAC, MP3, Vorbis, AAC or ALAC track".to_owned());
        let track = demuxer
            .default_track(TrackType::Audio)
            .ok_or(Error::NoAudioTrack)?
            .clone();
        let parameters = track
            .codec_params
            .as_ref()
            .and_then(|codec| codec.audio())
            .ok_or_else(no_track)?;
        let codec = parameters.codec;
        // Ogg marks the samples to drop exactly. For a bare MP3 symphonia would cut at an estimate.
        let options = AudioDecoderOptions::default().gapless(codec == CODEC_ID_VORBIS);
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &options)
            .map_err(|error| {
                let name = match (&error, codec) {
                    (SymphoniaError::Unsupported(_), CODEC_ID_AAC) => {
                        "AAC other than mono or stereo AAC-LC"
                    }
                    (_, CODEC_ID_OPUS) => "Opus",
                    (_, CODEC_ID_AC3 | CODEC_ID_EAC3) => "AC-3",
                    (_, CODEC_ID_MP1 | CODEC_ID_MP2) => "MPEG audio layer I or II",
                    (SymphoniaError::Unsupported(what), _) if what.contains("audio codec") => {
                        return no_track();
                    }
                    _ => return translate(error),
                };
                Error::Unsupported(name.to_owned())
            })?;

        // The decoder has read the codec's own header, which outranks the container's.
        let decoded = decoder.last_decoded();
        let (rate_hz, channels) = match decoded.spec().channels().count() {
            0 => (
                parameters.sample_rate.unwrap_or(0),
                parameters.channels.clone().unwrap_or(Channels::None),
            ),
            _ => (decoded.spec().rate(), decoded.spec().channels().clone()),
        };
        let bits = match codec {
            CODEC_ID_FLAC => decoder.codec_params().bits_per_sample,
            // The sixth byte of ALAC's configuration.
            CODEC_ID_ALAC => parameters
                .extra_data
                .as_ref()
                .and_then(|data| data.get(5))
                .map(|&bits| bits.into()),
            _ => None,
        };
        let encoding = Encoding::integer(bits.unwrap_or(16).into())?;
        let mut spec = Spec::checked(rate_hz.into(), channels.count() as u64, encoding)?;
        if let (Channels::Positioned(speakers), 3..) = (channels, spec.channels) {
            spec.speaker_mask = speakers.bits() as u32;
        }
        Ok(Self {
            track,
            codec,
            decoder,
            spec,
            next_timestamp: None,
        })
    }

    pub(super) fn is_lossless(&self) -> bool {
        matches!(self.codec, CODEC_ID_FLAC | CODEC_ID_ALAC)
    }

    pub(super) fn ticks_to_frames(&self, ticks: u64) -> u64 {
        let Some(tick) = self.track.time_base else {
            return ticks;
        };
        let seconds = ticks as f64 * f64::from(tick.numer.get()) / f64::from(tick.denom.get());
        self.seconds_to_frames(seconds)
    }

    pub(super) fn seconds_to_frames(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.spec.sample_rate_hz)).round() as u64
    }
}

pub(super) fn translate(error: SymphoniaError) -> Error {
    match error {
        SymphoniaError::IoError(error) => Error::Io(error),
        SymphoniaError::DecodeError(what) | SymphoniaError::LimitError(what) => {
            Error::malformed(what)
        }
        SymphoniaError::Unsupported(what) if what.contains("probe") => Error::UnknownFormat,
        SymphoniaError::Unsupported(what) if what.contains("missing") => Error::malformed(what),
        SymphoniaError::Unsupported(what) => Error::Unsupported(format!("this encoding ({what})")),
        other => Error::malformed(other.to_string()),
    }
}
