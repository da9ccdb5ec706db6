//! Turning one compressed packet into samples, whatever container it came in.
//!
//! symphonia 0.6.1 decodes most, and is kept from what it would get wrong. Its Vorbis undoes several
//! couplings in the wrong order, so the slower lewton takes more than two channels.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_ALAC, CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{
    AudioCodecId, AudioCodecParameters, AudioDecoder, AudioDecoderOptions,
};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::packet::PacketRef;

use super::{bits, mp3, number};
use crate::{Encoding, Error, Result, Spec};

pub(super) const AAC_PACKET_FRAMES: u64 = 1024;
const OTHER_AAC: &str = "AAC other than mono or stereo AAC-LC";
/// So many packets in a row that look like HE-AAC's, or like mixed blocks, are not chance or damage.
const HE_AAC_EVIDENCE_PACKETS: u32 = 6;
const MIXED_BLOCK_EVIDENCE_PACKETS: u32 = 3;

pub(super) struct Codec {
    pub spec: Spec,
    engine: Engine,
    /// For each channel in WAV's order, the decoder's; empty where they agree.
    order: &'static [usize],
}

enum Engine {
    Symphonia(Box<dyn AudioDecoder>),
    Aac {
        decoder: Box<dyn AudioDecoder>,
        packets_with_extension: u32,
    },
    Mp3 {
        decoder: Box<dyn AudioDecoder>,
        mixed_packets: u32,
    },
    SurroundVorbis(Box<(IdentHeader, SetupHeader, PreviousWindowRight)>),
}

impl Codec {
    /// For frames that give their own depth, or have `bits`.
    pub(super) fn flac(spec: Spec, bits: u8) -> Result<Self> {
        // A file's own STREAMINFO may understate its blocks, or pass symphonia's highest rate.
        let shape = 48_000 << 44 | (spec.channels as u64 - 1) << 41 | u64::from(bits - 1) << 36;
        let stream_info = [
            &[0, 16, 255, 255, 0, 0, 0, 0, 0, 0][..],
            &shape.to_be_bytes(),
            &[0; 16],
        ];
        let engine = Engine::Symphonia(symphonia_decoder(CODEC_ID_FLAC, &stream_info.concat())?);
        Ok(Self {
            spec,
            engine,
            order: &[],
        })
    }

    /// From Apple's 24-byte `ALACSpecificConfig`.
    pub(super) fn alac(config: &[u8]) -> Result<Self> {
        let config = (config.get(..24))
            .filter(|config| number(&config[..4], true) <= 1 << 16)
            .ok_or_else(|| Error::malformed("the ALAC configuration is invalid"))?;
        let encoding = Encoding::integer(config[5].into())?;
        let mut spec = Spec::checked(number(&config[20..], true), config[9].into(), encoding)?;
        let decoder = symphonia_decoder(CODEC_ID_ALAC, config)?;
        if let (Channels::Positioned(speakers), 3..) =
            (decoder.last_decoded().spec().channels(), spec.channels)
        {
            spec.speaker_mask = speakers.bits() as u32;
        }
        // symphonia gives the last channels of 6.1 and 7.1 in another order than it names them.
        let order: &[usize] = match spec.channels {
            7 => &[0, 1, 2, 3, 5, 6, 4],
            8 => &[0, 1, 2, 3, 6, 7, 4, 5],
            _ => &[],
        };
        Ok(Self {
            spec,
            engine: Engine::Symphonia(decoder),
            order,
        })
    }

    /// From an `AudioSpecificConfig` (ISO/IEC 14496-3, 1.6.2.1).
    pub(super) fn aac(config: &[u8]) -> Result<Self> {
        // Some encoders announce a last field and leave it out, which players take for zeros.
        let decoder = symphonia_decoder(CODEC_ID_AAC, &[config, &[0; 2]].concat())?;
        let shape = decoder.last_decoded().spec().clone();
        let spec = Spec::checked(
            shape.rate().into(),
            shape.channels().count() as u64,
            Encoding::Int16,
        )?;
        Ok(Self {
            spec,
            engine: Engine::Aac {
                decoder,
                packets_with_extension: 0,
            },
            order: &[],
        })
    }

    pub(super) fn mp3(spec: Spec) -> Result<Self> {
        let decoder = symphonia_decoder(CODEC_ID_MP3, &[])?;
        Ok(Self {
            spec,
            engine: Engine::Mp3 {
                decoder,
                mixed_packets: 0,
            },
            order: &[],
        })
    }

    /// From the first and the third header packet.
    pub(super) fn vorbis(identification: &[u8], setup: &[u8]) -> Result<Self> {
        let damaged = |error| Error::malformed(format!("the Vorbis header is invalid ({error})"));
        let header = read_header_ident(identification).map_err(damaged)?;
        let channels = header.audio_channels;
        let spec = Spec::checked(
            header.audio_sample_rate.into(),
            channels.into(),
            Encoding::Int16,
        )?;
        if channels <= 2 {
            let engine = Engine::Symphonia(symphonia_decoder(
                CODEC_ID_VORBIS,
                &[identification, setup].concat(),
            )?);
            return Ok(Self {
                spec,
                engine,
                order: &[],
            });
        }
        let setup = read_header_setup(setup, channels, (header.blocksize_0, header.blocksize_1))
            .map_err(damaged)?;
        // Vorbis I, section 4.3.9.
        let (speaker_mask, order): (_, &[usize]) = match channels {
            3 => (0x7, &[0, 2, 1]),
            4 => (0x33, &[]),
            5 => (0x37, &[0, 2, 1, 3, 4]),
            6 => (0x3F, &[0, 2, 1, 5, 3, 4]),
            7 => (0x70F, &[0, 2, 1, 6, 5, 3, 4]),
            8 => (0x63F, &[0, 2, 1, 7, 5, 6, 3, 4]),
            _ => (0, &[]),
        };
        let engine = Engine::SurroundVorbis(Box::new((header, setup, PreviousWindowRight::new())));
        Ok(Self {
            spec: Spec {
                speaker_mask,
                ..spec
            },
            engine,
            order,
        })
    }

    /// Forgets the packets so far, since the next does not follow them.
    pub(super) fn reset(&mut self) -> Result<()> {
        match &mut self.engine {
            Engine::Symphonia(decoder) | Engine::Mp3 { decoder, .. } => decoder.reset(),
            // Its own reset keeps the channel elements that a damaged packet named.
            Engine::Aac { decoder, .. } => {
                let config = decoder
                    .codec_params()
                    .extra_data
                    .clone()
                    .unwrap_or_default();
                *decoder = symphonia_decoder(CODEC_ID_AAC, &config)?;
            }
            Engine::SurroundVorbis(state) => state.2 = PreviousWindowRight::new(),
        }
        Ok(())
    }

    /// Appends the packet's samples and says so, or finds it damaged and appends nothing.
    pub(super) fn decode(&mut self, packet: &[u8], samples: &mut Vec<f32>) -> Result<bool> {
        let (start, channels) = (samples.len(), self.spec.channels);
        let is_sound = match &mut self.engine {
            Engine::Symphonia(decoder) => symphonia_decode(&mut **decoder, packet, samples),
            Engine::Aac {
                decoder,
                packets_with_extension: count,
            } => {
                *count = if ends_with_band_replication(packet) {
                    *count + 1
                } else {
                    0
                };
                if *count == HE_AAC_EVIDENCE_PACKETS {
                    return Err(Error::unsupported("HE-AAC"));
                }
                // A packet with no channel, or too few, would leave the last one's samples there.
                let first_element = packet.first().map_or(7, |byte| byte >> 5);
                let is_short = first_element == 7 || (first_element == 0 && channels == 2);
                let is_sound = !is_short && symphonia_decode(&mut **decoder, packet, samples);
                if !is_sound {
                    self.reset()?;
                }
                is_sound
            }
            Engine::Mp3 {
                decoder,
                mixed_packets: count,
            } => {
                let header = mp3::Header::parse(packet).filter(|header| header.spec == self.spec);
                let is_mixed = header.is_some_and(|header| header.has_mixed_blocks(packet));
                *count = if is_mixed { *count + 1 } else { 0 };
                if *count == MIXED_BLOCK_EVIDENCE_PACKETS {
                    return Err(Error::unsupported("MP3 with mixed blocks"));
                }
                let is_sound = header.is_some()
                    && !is_mixed
                    && symphonia_decode(&mut **decoder, packet, samples);
                if !is_sound {
                    decoder.reset();
                }
                is_sound
            }
            Engine::SurroundVorbis(state) => {
                let (header, setup, overlap) = &mut **state;
                let planes =
                    read_audio_packet_generic::<Vec<Vec<f32>>>(header, setup, packet, overlap);
                for (channel, plane) in planes.iter().flatten().enumerate() {
                    samples.resize(start + plane.len() * channels, 0.0);
                    for (frame, &sample) in samples[start..].chunks_exact_mut(channels).zip(plane) {
                        frame[channel] = sample;
                    }
                }
                planes.is_ok()
            }
        };
        if !self.order.is_empty() {
            let mut decoded = [0.0; 8];
            for frame in samples[start..].chunks_exact_mut(channels) {
                decoded[..channels].copy_from_slice(frame);
                (frame.iter_mut().zip(self.order))
                    .for_each(|(sample, &from)| *sample = decoded[from]);
            }
        }
        Ok(is_sound)
    }
}

fn symphonia_decoder(codec: AudioCodecId, config: &[u8]) -> Result<Box<dyn AudioDecoder>> {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_extra_data(config.into());
    // So the first packet of Vorbis, which only starts the overlap, gives no samples.
    let options = AudioDecoderOptions::default().gapless(true);
    let outcome = symphonia::default::get_codecs().make_audio_decoder(&parameters, &options);
    outcome.map_err(|error| match error {
        SymphoniaError::Unsupported(_) if codec == CODEC_ID_AAC => Error::unsupported(OTHER_AAC),
        other => Error::malformed(other.to_string()),
    })
}

fn symphonia_decode(decoder: &mut dyn AudioDecoder, packet: &[u8], samples: &mut Vec<f32>) -> bool {
    let packet = PacketRef::new(0, Default::default(), Default::default(), packet);
    let outcome = decoder.decode_ref(&packet).map(|audio| {
        let start = samples.len();
        samples.resize(start + audio.samples_interleaved(), 0.0);
        audio.copy_to_slice_interleaved(&mut samples[start..]);
    });
    outcome.is_ok()
}

/// Whether an AAC packet closes with a fill element that holds HE-AAC's upper band (ISO/IEC 14496-3,
/// table 4.11). Most such files call themselves AAC-LC, and symphonia would give half their band.
fn ends_with_band_replication(packet: &[u8]) -> bool {
    const FILL: usize = 6;
    const END: usize = 7;
    let Some(last) = packet.iter().rposition(|&byte| byte != 0) else {
        return false;
    };
    let end = 8 * (last + 1) - packet[last].trailing_zeros() as usize;
    // The field of `width` bits that starts `back` bits before the end.
    let field = |back: usize, width| bits(packet, end.checked_sub(back)?, width);
    // The element gives the length of its payload, whose first four bits give the type.
    let holds = |bytes: usize| {
        let (header, width) = match bytes {
            ..15 => (FILL << 4 | bytes, 7),
            _ => ((FILL << 4 | 15) << 8 | (bytes - 14), 15),
        };
        let payload = 3 + 8 * bytes;
        matches!(field(payload, 4), Some(0b1101 | 0b1110))
            && field(payload + width, width) == Some(header)
    };
    field(3, 3) == Some(END) && (2..last.min(128)).any(holds)
}
