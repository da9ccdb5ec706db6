//! The model file of a network. Numbers are little-endian.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | `GARCHKIT` |
//! | 4 | The format version, 2 |
//! | 4 | The header's length |
//! | that length | JSON: `{"kind": "steered", "layers": [{"name": "encoder", "inputs": 192, "outputs": 128}, …]}` |
//! | (8 + inputs) × outputs, for each layer | Its quantisation steps and biases as f32, then its weights as i8, input after input |
//! | 4 | The CRC-32 of all before |
//!
//! Version 1 has neither the header nor its length, and always holds the same layers.

use garchkit_simd::aligned;
use serde::{Deserialize, Serialize};

use crate::{dense::Dense, shape::Shape};

const MAGIC: &[u8; 8] = b"GARCHKIT";
const FORMAT_VERSION: u32 = 2;
/// What every file of version 1 holds.
const VERSION_1_HEADER: &[u8] = br#"{"kind": "steered", "layers": [
    {"name": "encoder", "inputs": 192, "outputs": 128},
    {"name": "gru1.input", "inputs": 128, "outputs": 384},
    {"name": "gru1.state", "inputs": 128, "outputs": 384},
    {"name": "gru2.input", "inputs": 128, "outputs": 384},
    {"name": "gru2.state", "inputs": 128, "outputs": 384},
    {"name": "output", "inputs": 256, "outputs": 160}
]}"#;
/// No trained step or bias comes near this, and below it every layer's output is finite.
const MAX_MAGNITUDE: f32 = 1e6;

/// Why some bytes are not the network that was wanted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// They do not start as a model file does.
    #[error("this is not a garchkit model file")]
    Foreign,
    /// They are in a format that this release does not know.
    #[error(
        "the model file has format version {0}, but this release reads versions 1 to {FORMAT_VERSION}"
    )]
    Version(u32),
    /// There are fewer or more than the header describes.
    #[error("the model file is cut short or has grown")]
    Length,
    /// The checksum is wrong, or a step or bias is not a usable number.
    #[error("the model file is damaged")]
    Damaged,
    /// The file is as it was written, but its header is not valid.
    #[error("the model file's header cannot be read: {0}")]
    Header(String),
    /// They are another kind of network.
    #[error("the model file holds a network of the kind {found:?}, not {wanted:?}")]
    Kind {
        /// The kind in the file.
        found: String,
        /// The kind that was asked for.
        wanted: &'static str,
    },
    /// No layer has this name.
    #[error("the model file has no layer `{0}`")]
    MissingLayer(&'static str),
    /// A layer does not fit the network.
    #[error("the model file's layer `{name}` has {found}, but needs {wanted}")]
    Shape {
        /// The layer's name.
        name: &'static str,
        /// Its shape in the file.
        found: Shape,
        /// The shape that would fit.
        wanted: Shape,
    },
    /// There are layers that the network would not use.
    #[error("the model file has {found} layers, but its kind of network has {wanted}")]
    LayerCount {
        /// The layers in the file.
        found: usize,
        /// The layers of the network.
        wanted: usize,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    kind: String,
    layers: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    inputs: usize,
    outputs: usize,
}

/// The contents of a model file, with its length and checksum verified.
pub struct NetworkFile<'a> {
    /// Each layer's entry in the header, and its bytes.
    layers: Vec<(Entry, &'a [u8])>,
}

impl<'a> NetworkFile<'a> {
    /// Opens a file of any version, which must hold a network of this `kind`.
    pub fn parse(bytes: &'a [u8], kind: &'static str) -> Result<Self, FileError> {
        let mut rest = bytes.strip_prefix(MAGIC).ok_or(FileError::Foreign)?;
        let header = match take_u32(&mut rest)? {
            1 => VERSION_1_HEADER,
            FORMAT_VERSION => {
                let len = take_u32(&mut rest)?;
                take(&mut rest, len as usize)?
            }
            other => return Err(FileError::Version(other)),
        };
        let is_intact = bytes
            .split_last_chunk()
            .is_some_and(|(contents, checksum)| {
                crc32fast::hash(contents) == u32::from_le_bytes(*checksum)
            });
        let header: Header = match serde_json::from_slice(header) {
            Ok(header) => header,
            Err(cause) if is_intact => return Err(FileError::Header(cause.to_string())),
            Err(_) => return Err(FileError::Damaged),
        };
        let layers = header.layers.into_iter().map(|entry| {
            let len = entry.inputs.saturating_add(8).saturating_mul(entry.outputs);
            Ok((entry, take(&mut rest, len)?))
        });
        let layers = layers.collect::<Result<_, _>>()?;
        if rest.len() != size_of::<u32>() {
            Err(FileError::Length)
        } else if !is_intact {
            Err(FileError::Damaged)
        } else if header.kind != kind {
            Err(FileError::Kind {
                found: header.kind,
                wanted: kind,
            })
        } else {
            Ok(Self { layers })
        }
    }

    /// The shape of a layer, from which a network learns its size.
    pub fn shape_of(&self, name: &'static str) -> Result<Shape, FileError> {
        Ok(self.find(name)?.0)
    }

    /// The layers of these names and shapes, which must be all that the file holds.
    ///
    /// # Panics
    /// If a wanted shape is past the limits of [`Shape`].
    pub fn layers<const N: usize>(
        &self,
        wanted: [(&'static str, Shape); N],
    ) -> Result<[Dense; N], FileError> {
        let layers = wanted.iter().map(|&(name, shape)| self.layer(name, shape));
        let layers: Vec<Dense> = layers.collect::<Result<_, _>>()?;
        match layers.try_into() {
            Ok(layers) if self.layers.len() == N => Ok(layers),
            _ => Err(FileError::LayerCount {
                found: self.layers.len(),
                wanted: N,
            }),
        }
    }

    /// The contents of a file that holds these named layers.
    pub fn write(kind: &str, layers: &[(&str, &Dense)]) -> Vec<u8> {
        let entries = layers.iter().map(|&(name, layer)| {
            let Shape { inputs, outputs } = layer.shape();
            Entry {
                name: name.to_owned(),
                inputs,
                outputs,
            }
        });
        let header = Header {
            kind: kind.to_owned(),
            layers: entries.collect(),
        };
        let header = serde_json::to_vec(&header).expect("a header is text and integers");
        let [version, header_len] = [FORMAT_VERSION, header.len() as u32].map(u32::to_le_bytes);
        let mut bytes = [&MAGIC[..], &version, &header_len, &header].concat();
        for (_, layer) in layers {
            let floats = layer.steps.iter().chain(layer.biases.iter());
            bytes.extend(floats.flat_map(|number| number.to_le_bytes()));
            bytes.extend(layer.weights().map(i8::cast_unsigned));
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn find(&self, name: &'static str) -> Result<(Shape, &'a [u8]), FileError> {
        let found = self.layers.iter().find(|(entry, _)| entry.name == name);
        let (entry, bytes) = found.ok_or(FileError::MissingLayer(name))?;
        Ok((Shape::new(entry.inputs, entry.outputs), bytes))
    }

    fn layer(&self, name: &'static str, wanted: Shape) -> Result<Dense, FileError> {
        let (found, bytes) = self.find(name)?;
        if found != wanted {
            return Err(FileError::Shape {
                name,
                found,
                wanted,
            });
        }
        let (floats, weights) = bytes.split_at(8 * found.outputs);
        let (steps, biases) = floats.as_chunks().0.split_at(found.outputs);
        let [steps, biases] =
            [steps, biases].map(|floats| aligned(floats.iter().copied().map(f32::from_le_bytes)));
        let mut numbers = steps.iter().chain(biases.iter());
        if !numbers.all(|number| number.abs() < MAX_MAGNITUDE) {
            return Err(FileError::Damaged);
        }
        Ok(Dense::new(bytemuck::cast_slice(weights), steps, biases))
    }
}

fn take<'a>(rest: &mut &'a [u8], len: usize) -> Result<&'a [u8], FileError> {
    rest.split_off(..len).ok_or(FileError::Length)
}

fn take_u32(rest: &mut &[u8]) -> Result<u32, FileError> {
    let bytes = take(rest, size_of::<u32>())?;
    Ok(u32::from_le_bytes(
        bytes.try_into().expect("four bytes were taken"),
    ))
}
