//! The network's weights, and their file format.
//!
//! A file is the 8 bytes `GARCHKIT`, the format version, the layers, and a CRC-32 of all before
//! it. A layer is its steps and its biases as f32, then its weights as i8, input after input.
//! Numbers are little-endian.

use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use garchkit_simd::aligned;

use super::{dense::Dense, shapes::LAYER_SHAPES};

const MAGIC: &[u8; 8] = b"GARCHKIT";
const FORMAT_VERSION: u32 = 1;
/// No trained step or bias comes near this, and below it every layer's output is finite.
const MAX_MAGNITUDE: f32 = 1e6;

/// Why some bytes are not [`Weights`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightsError {
    /// They do not start as a model does.
    #[error("this is not a garchkit model file")]
    Foreign,
    /// They are in a format that this release does not know.
    #[error(
        "the model file has format version {0}, but this release reads version {FORMAT_VERSION}"
    )]
    Version(u32),
    /// There are too few or too many.
    #[error("the model file is cut short or has grown: a whole one has {len} bytes", len = Weights::FILE_LEN)]
    Length,
    /// The checksum is wrong, or a weight is not a usable number.
    #[error("the model file is damaged")]
    Damaged,
}

/// The weights of the `steered` algorithm. Clones share them.
#[derive(Clone)]
pub struct Weights(Arc<[Dense; 6]>);

impl Weights {
    /// The size of every model file, in bytes.
    pub const FILE_LEN: usize = {
        let (mut len, mut layer) = (MAGIC.len() + 4 + 4, 0);
        while layer < LAYER_SHAPES.len() {
            let (inputs, outputs) = LAYER_SHAPES[layer];
            len += (inputs + 8) * outputs;
            layer += 1;
        }
        len
    };

    /// The weights that ship with garchkit.
    pub fn built_in() -> Self {
        static MODEL: LazyLock<Weights> = LazyLock::new(|| {
            Weights::from_bytes(include_bytes!("../../weights/steered.gkm"))
                .expect("the shipped model is whole")
        });
        MODEL.clone()
    }

    /// Rounds trained layers, each given as weights (inputs × outputs) and biases.
    ///
    /// # Panics
    /// If a layer does not have its shape in `LAYER_SHAPES`.
    pub fn quantise(layers: [(&[f32], &[f32]); 6]) -> Self {
        for ((weights, biases), (inputs, outputs)) in layers.iter().zip(LAYER_SHAPES) {
            assert_eq!((weights.len(), biases.len()), (inputs * outputs, outputs));
        }
        Self(Arc::new(
            layers.map(|(weights, biases)| Dense::quantise(weights, biases)),
        ))
    }

    /// Reads the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let after_magic = bytes.strip_prefix(MAGIC).ok_or(WeightsError::Foreign)?;
        let (version, mut rest) = after_magic
            .split_first_chunk()
            .ok_or(WeightsError::Length)?;
        match u32::from_le_bytes(*version) {
            FORMAT_VERSION => {}
            other => return Err(WeightsError::Version(other)),
        }
        if bytes.len() != Self::FILE_LEN {
            return Err(WeightsError::Length);
        }
        let mut take = |len| rest.split_off(..len).expect("the length was checked");
        let floats =
            |bytes: &[u8]| aligned(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let layers = LAYER_SHAPES.map(|(inputs, outputs)| {
            let (steps, biases) = (floats(take(4 * outputs)), floats(take(4 * outputs)));
            let weights: Vec<i8> = take(inputs * outputs)
                .iter()
                .map(|byte| byte.cast_signed())
                .collect();
            Dense::new(&weights, steps, biases)
        });
        let mut numbers = layers
            .iter()
            .flat_map(|layer| layer.steps.iter().chain(layer.biases.iter()));
        let checksum = crc32fast::hash(&bytes[..bytes.len() - 4]);
        if rest != checksum.to_le_bytes() || !numbers.all(|number| number.abs() < MAX_MAGNITUDE) {
            return Err(WeightsError::Damaged);
        }
        Ok(Self(Arc::new(layers)))
    }

    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat();
        for layer in self.layers() {
            bytes.extend(
                layer
                    .steps
                    .iter()
                    .chain(layer.biases.iter())
                    .flat_map(|number| number.to_le_bytes()),
            );
            bytes.extend(layer.weights().map(i8::cast_unsigned));
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn layers(&self) -> &[Dense; 6] {
        &self.0
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Weights").finish_non_exhaustive()
    }
}
