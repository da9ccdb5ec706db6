//! Audio files and pipes, resampling, corpora and mixing.
//!
//! ```
//! use garchkit_audio::{Container, Encoding, Noise, Reader, Spec, Writer, mix};
//!
//! let tone: Vec<f32> = (0..16_000).map(|n| 0.1 * (n as f32 * 0.2).sin()).collect();
//! let noise = Noise::White.generate(tone.len(), 16_000, 7)?;
//! let noisy = mix(&tone, &noise, 5.0)?.noisy;
//!
//! let spec = Spec::new(16_000, 1, Encoding::Int16);
//! let mut flac = std::io::Cursor::new(Vec::new());
//! let mut writer = Writer::new(&mut flac, Container::Flac, spec, None)?;
//! writer.write(&noisy)?;
//! writer.finish()?;
//!
//! flac.set_position(0);
//! let audio = Reader::from_pipe(flac)?.read_to_end()?;
//! assert_eq!((audio.spec, audio.frame_count()), (spec, 16_000));
//! # Ok::<(), garchkit_audio::Error>(())
//! ```
//!
//! Samples are interleaved `f32` with full scale at ±1. A *frame* is one sample of every channel.
//! WAV, NIST SPHERE, FLAC, MP3, Ogg Vorbis and M4A are read, told apart by content; WAV and FLAC
//! are written.

mod audio;
mod checks;
mod corpus;
mod error;
mod flac_format;
mod mix;
mod noise;
mod read;
mod resample;
mod spec;
mod timecode;
mod warning;
mod write;

pub use audio::Audio;
pub use corpus::{Inventory, Pair, Pairing, Utterance, pair_folders, scan_corpus, take_inventory};
pub use error::{Error, Result};
pub use mix::{Mixture, mix, utterance_seed};
pub use noise::{Noise, Recordings};
pub use read::{Reader, read};
pub use resample::resample;
pub use spec::{Encoding, MAX_CHANNELS, MAX_HOURS, MAX_LOADED_SAMPLES, SAMPLE_RATES_HZ, Spec};
pub use timecode::Timecode;
pub use warning::Warning;
pub use write::{Container, Writer, Written, encode, quantize};
