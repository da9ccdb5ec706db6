//! FLAC, MP3, Ogg Vorbis and M4A, through symphonia, less the samples that their encoders added.

use std::io;
use std::ops::Range;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_AC3, CODEC_ID_ALAC, CODEC_ID_EAC3, CODEC_ID_FLAC, CODEC_ID_MP1,
    CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecId, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;

use super::Decoder;
use super::mp4_edit::Edit;
use crate::{Encoding, Error, Result, Spec, Warning};

/// No lossy packet is longer, whatever a damaged index says.
const MAX_PACKET_FRAMES: u64 = 8192;

pub(super) struct CompressedDecoder {
    demuxer: Box<dyn FormatReader>,
    stream: Stream,
    trim: Trim,
    packet_samples: Vec<f32>,
    /// Frames decoded, before and after trimming.
    position: u64,
    frames_kept: u64,
    damaged_packets: u64,
    ending: Option<Ending>,
}

#[derive(PartialEq)]
enum Ending {
    Orderly,
    Abrupt,
}

impl CompressedDecoder {
    pub(super) fn open(source: Box<dyn MediaSource>, edits: &[Edit]) -> Result<Box<dyn Decoder>> {
        let bytes = MediaSourceStream::new(source, Default::default());
        let mut demuxer = symphonia::default::get_probe()
            .probe(
                &Hint::new(),
                bytes,
                FormatOptions::default(),
                MetadataOptions::default(),
            )
            .map_err(translate)?;
        let stream = Stream::open(&*demuxer)?;
        let trim = Trim::find(&mut *demuxer, &stream, edits);
        stream
            .spec
            .check_length(trim.declared_frames.unwrap_or(0))?;
        Ok(Box::new(Self {
            demuxer,
            stream,
            trim,
            packet_samples: Vec::new(),
            position: 0,
            frames_kept: 0,
            damaged_packets: 0,
            ending: None,
        }))
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        while self.ending.is_none() {
            match self.demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.stream.track.id => {
                    return Ok(Some(packet));
                }
                Ok(Some(_)) => {}
                Ok(None) => self.ending = Some(Ending::Orderly),
                Err(SymphoniaError::IoError(error))
                    if error.kind() == io::ErrorKind::UnexpectedEof =>
                {
                    self.ending = Some(Ending::Abrupt);
                }
                // Ogg files may be joined end to end.
                Err(SymphoniaError::ResetRequired) => {
                    let next = Stream::open(&*self.demuxer)?;
                    if next.spec != self.stream.spec {
                        return Err(changing_spec());
                    }
                    self.stream = next;
                }
                Err(error) => return Err(translate(error)),
            }
        }
        Ok(None)
    }

    fn decode_packet(&mut self, packet: &Packet) -> Result<()> {
        let (spec, is_lossless) = (self.stream.spec, self.stream.is_lossless());
        match self.stream.decoder.decode(packet) {
            Ok(audio) => {
                if (audio.spec().rate(), audio.num_planes()) != (spec.sample_rate_hz, spec.channels)
                {
                    return Err(changing_spec());
                }
                audio.copy_to_vec_interleaved(&mut self.packet_samples);
            }
            Err(SymphoniaError::DecodeError(_) | SymphoniaError::IoError(_)) if !is_lossless => {
                self.damaged_packets += 1;
                self.packet_samples.clear();
                self.packet_samples.resize(
                    packet.dur.get().min(MAX_PACKET_FRAMES) as usize * spec.channels,
                    0.0,
                );
            }
            Err(error) => return Err(translate(error)),
        }
        Ok(())
    }

    /// The FLAC demuxer passes over a frame whose checksum fails, which would shift all that follows.
    fn check_continuity(&mut self, packet: &Packet) -> Result<()> {
        let expected = self
            .stream
            .next_timestamp
            .replace(packet.pts.get().saturating_add_unsigned(packet.dur.get()));
        if self.stream.codec == CODEC_ID_FLAC
            && expected.is_some_and(|expected| packet.pts.get() > expected)
        {
            return Err(Error::malformed(format!(
                "a FLAC frame is lost after sample {}",
                self.frames_kept
            )));
        }
        Ok(())
    }
}

impl Decoder for CompressedDecoder {
    fn spec(&self) -> Spec {
        self.stream.spec
    }

    fn frame_count(&self) -> Option<u64> {
        self.trim
            .declared_frames
            .filter(|_| self.stream.is_lossless())
    }

    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()> {
        let (start, channels) = (samples.len(), self.stream.spec.channels);
        while samples.len() == start
            && let Some(packet) = self.next_packet()?
        {
            self.check_continuity(&packet)?;
            self.decode_packet(&packet)?;
            let frames = (self.packet_samples.len() / channels) as u64;
            let offset =
                |frame: u64| frame.saturating_sub(self.position).min(frames) as usize * channels;
            let Trim {
                delay_frames,
                padding,
                ..
            } = &self.trim;
            samples.extend(&self.packet_samples[offset(*delay_frames)..offset(padding.start)]);
            samples.extend(&self.packet_samples[offset(padding.end)..]);
            self.position += frames;
        }
        self.frames_kept += ((samples.len() - start) / channels) as u64;
        Ok(())
    }

    fn warnings(&self) -> Vec<Warning> {
        let (frames, declared_frames) = (self.frames_kept, self.trim.declared_frames);
        let is_cut = match declared_frames {
            Some(declared) => self.ending.is_some() && frames < declared,
            None => self.ending == Some(Ending::Abrupt),
        };
        let cut = is_cut.then_some(Warning::CutShort {
            frames,
            declared_frames,
        });
        let damaged =
            (self.damaged_packets > 0).then_some(Warning::DamagedPackets(self.damaged_packets));
        cut.into_iter().chain(damaged).collect()
    }
}

/// The audio track and its decoder.
struct Stream {
    track: Track,
    codec: AudioCodecId,
    decoder: Box<dyn AudioDecoder>,
    spec: Spec,
    next_timestamp: Option<i64>,
}

impl Stream {
    fn open(demuxer: &dyn FormatReader) -> Result<Self> {
        let no_track =
            || Error::Unsupported("a file with no FLAC, MP3, Vorbis, AAC or ALAC track".to_owned());
        let track = demuxer
            .default_track(TrackType::Audio)
            .ok_or_else(no_track)?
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

    fn is_lossless(&self) -> bool {
        matches!(self.codec, CODEC_ID_FLAC | CODEC_ID_ALAC)
    }

    fn ticks_to_frames(&self, ticks: u64) -> u64 {
        let Some(tick) = self.track.time_base else {
            return ticks;
        };
        let seconds = ticks as f64 * f64::from(tick.numer.get()) / f64::from(tick.denom.get());
        self.seconds_to_frames(seconds)
    }

    fn seconds_to_frames(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.spec.sample_rate_hz)).round() as u64
    }
}

/// Which decoded frames are the encoder's and not the recording's.
struct Trim {
    delay_frames: u64,
    /// Whatever follows this range is kept: it is the next of several files joined end to end.
    padding: Range<u64>,
    declared_frames: Option<u64>,
}

impl Trim {
    fn new(delay_frames: u64, declared_frames: Option<u64>, padding_frames: u64) -> Self {
        let end = declared_frames.map_or(u64::MAX, |frames| frames.saturating_add(delay_frames));
        Self {
            delay_frames,
            padding: end..end.saturating_add(padding_frames),
            declared_frames,
        }
    }

    fn find(demuxer: &mut dyn FormatReader, stream: &Stream, edits: &[Edit]) -> Self {
        let track = &stream.track;
        if let (CODEC_ID_MP3, Some(delay), Some(padding)) =
            (stream.codec, track.delay, track.padding)
        {
            // From the LAME tag.
            Self::new(
                delay.into(),
                track.num_frames.filter(|&frames| frames > 0),
                padding.into(),
            )
        } else if let Some((delay, frames)) =
            itunes_gapless(demuxer).filter(|_| stream.codec == CODEC_ID_AAC)
        {
            Self::new(delay, Some(frames), u64::MAX)
        } else if let Some(edit) = edits.iter().find(|edit| edit.track_id == track.id) {
            Self::from_edit(edit, stream)
        } else {
            // The length of a bare MP3 or AAC stream is only estimated.
            let is_stated = !matches!(stream.codec, CODEC_ID_MP3 | CODEC_ID_AAC);
            Self::new(
                0,
                track.num_frames.filter(|&frames| frames > 0 && is_stated),
                0,
            )
        }
    }

    fn from_edit(edit: &Edit, stream: &Stream) -> Self {
        let delay = stream.ticks_to_frames(edit.start_ticks);
        let track_ticks = stream.track.duration.map_or(0, |ticks| ticks.get());
        let to_track_end = stream.ticks_to_frames(track_ticks).saturating_sub(delay);
        let edited = stream.seconds_to_frames(edit.duration_seconds);
        // The edit's length is rounded to the movie's clock; the track's is exact where they agree.
        let agree =
            to_track_end.abs_diff(edited) <= stream.seconds_to_frames(edit.precision_seconds);
        let frames = if agree { to_track_end } else { edited };
        Self::new(delay, (edited > 0).then_some(frames), u64::MAX)
    }
}

/// Delay and length from Apple's `iTunSMPB` tag, whose hexadecimal fields are 0, delay, padding, length.
fn itunes_gapless(demuxer: &mut dyn FormatReader) -> Option<(u64, u64)> {
    let mut metadata = demuxer.metadata();
    let tags = &metadata.skip_to_latest()?.media.tags;
    let text = tags
        .iter()
        .find(|tag| tag.raw.key.ends_with("iTunSMPB"))?
        .raw
        .value
        .to_string();
    let field = |index| u64::from_str_radix(text.split_ascii_whitespace().nth(index)?, 16).ok();
    Some((field(1)?, field(3).filter(|&frames| frames > 0)?))
}

fn changing_spec() -> Error {
    Error::Unsupported("a change of rate or channels within a file".to_owned())
}

fn translate(error: SymphoniaError) -> Error {
    match error {
        SymphoniaError::IoError(error) => Error::Io(error),
        SymphoniaError::DecodeError(what) | SymphoniaError::LimitError(what) => {
            Error::malformed(what)
        }
        SymphoniaError::Unsupported(what) if what.contains("missing") || what.contains("probe") => {
            Error::malformed(what)
        }
        SymphoniaError::Unsupported(what) => Error::Unsupported(format!("this encoding ({what})")),
        other => Error::malformed(other.to_string()),
    }
}
