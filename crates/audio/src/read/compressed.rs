//! FLAC, MP3, Ogg Vorbis and M4A, through symphonia, less the samples that their encoders added.

use std::io;

use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;

use super::Decoder;
use super::mp4_edit::Edit;
use super::stream::{Stream, translate};
use super::trim::Trim;
use crate::{Error, Result, Spec, Warning};

/// No lossy packet is longer, whatever a damaged index says.
const MAX_PACKET_FRAMES: u64 = 8192;

pub(super) struct CompressedDecoder {
    demuxer: Box<dyn FormatReader>,
    stream: Stream,
    trim: Trim,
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

    /// Appends the packet's samples.
    fn decode_packet(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Result<()> {
        let start = samples.len();
        let (spec, is_lossless) = (self.stream.spec, self.stream.is_lossless());
        match self.stream.decoder.decode(packet) {
            Ok(audio) => {
                if (audio.spec().rate(), audio.num_planes()) != (spec.sample_rate_hz, spec.channels)
                {
                    return Err(changing_spec());
                }
                samples.resize(start + audio.samples_interleaved(), 0.0);
                audio.copy_to_slice_interleaved(&mut samples[start..]);
            }
            Err(SymphoniaError::DecodeError(_) | SymphoniaError::IoError(_)) if !is_lossless => {
                self.damaged_packets += 1;
                let frames = packet.dur.get().min(MAX_PACKET_FRAMES) as usize;
                samples.resize(start + frames * spec.channels, 0.0);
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
            self.decode_packet(&packet, samples)?;
            let frames = ((samples.len() - start) / channels) as u64;
            let index = |frame: u64| {
                start + frame.saturating_sub(self.position).min(frames) as usize * channels
            };
            samples.drain(index(self.trim.padding.start)..index(self.trim.padding.end));
            samples.drain(start..index(self.trim.delay_frames));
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

fn changing_spec() -> Error {
    Error::Unsupported("a change of rate or channels within a file".to_owned())
}
