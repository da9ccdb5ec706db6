//! The network's weights, to and from a model file.

use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use garchkit_network::{Dense, FileError, Gru, NetworkFile};

use super::shapes::{HiddenSize, HiddenSizeError, LAYERS};

/// What a model file calls this kind of network.
const KIND: &str = "steered";

/// Why some bytes are not [`Weights`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightsError {
    /// They are no whole model file, or it holds other layers.
    #[error(transparent)]
    File(#[from] FileError),
    /// The network has a size that cannot be run.
    #[error(transparent)]
    HiddenSize(#[from] HiddenSizeError),
}

pub(super) struct Layers {
    pub encoder: Dense,
    pub grus: [Gru; 2],
    pub output: Dense,
}

/// The weights of the `steered` algorithm. Clones share them.
#[derive(Clone)]
pub struct Weights {
    hidden: HiddenSize,
    pub(super) layers: Arc<Layers>,
}

impl Weights {
    /// The weights that ship with garchkit.
    pub fn built_in() -> Self {
        static MODEL: LazyLock<Weights> = LazyLock::new(|| {
            Weights::from_bytes(include_bytes!("../../weights/steered.gkm"))
                .expect("the shipped model is whole")
        });
        MODEL.clone()
    }

    /// Quantises trained layers, each given as weights (inputs × outputs) and biases.
    ///
    /// # Panics
    /// If a layer does not have its shape in [`HiddenSize::layers`].
    pub fn quantise(hidden: HiddenSize, layers: [(&[f32], &[f32]); LAYERS]) -> Self {
        let layers = layers.map(|(weights, biases)| Dense::quantise(weights, biases));
        for (layer, (name, shape)) in layers.iter().zip(hidden.layers()) {
            assert_eq!(layer.shape(), shape, "{name}");
        }
        Self::new(hidden, layers)
    }

    /// Reads the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let file = NetworkFile::parse(bytes, KIND)?;
        let hidden = HiddenSize::try_from(file.shape_of("encoder")?.outputs)?;
        Ok(Self::new(hidden, file.layers(hidden.layers())?))
    }

    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Layers {
            encoder,
            grus,
            output,
        } = &*self.layers;
        let recurrent = grus.iter().flat_map(|gru| [&gru.on_input, &gru.on_state]);
        let layers = [encoder].into_iter().chain(recurrent).chain([output]);
        let names = self.hidden.layers().map(|(name, _)| name);
        NetworkFile::write(KIND, &names.into_iter().zip(layers).collect::<Vec<_>>())
    }

    /// The units in each hidden layer.
    pub fn hidden_size(&self) -> HiddenSize {
        self.hidden
    }

    fn new(hidden: HiddenSize, layers: [Dense; LAYERS]) -> Self {
        let [encoder, input_1, state_1, input_2, state_2, output] = layers;
        let grus = [(input_1, state_1), (input_2, state_2)]
            .map(|(on_input, on_state)| Gru { on_input, on_state });
        let layers = Arc::new(Layers {
            encoder,
            grus,
            output,
        });
        Self { hidden, layers }
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Weights")
            .field("hidden", &self.hidden)
            .finish_non_exhaustive()
    }
}
