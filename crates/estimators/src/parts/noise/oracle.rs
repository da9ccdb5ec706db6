//! The noise variance as the experiment knows it.

use ndarray::{Array2, s};

use crate::{
    about::About,
    error::Error,
    frame::Frame,
    parts::contract::{NoisePart, NoiseVariance},
};

/// `oracle`: σ² is [`Knowledge::noise_variance`](crate::Knowledge::noise_variance).
pub static PART: NoisePart = NoisePart {
    about: About {
        id: "oracle",
        label: "Known noise",
        citation: "The reconstructed protocol of Cohen (2004)",
    },
    is_oracle: true,
    build: &|setup| {
        let known = setup
            .knowledge
            .noise_variance
            .ok_or(Error::NoOracle("noise variance"))?;
        let bins = setup.grid.bins;
        let mut rows = Array2::zeros((known.nrows(), setup.grid.filled(0.0).len()));
        rows.slice_mut(s![.., ..bins]).assign(&known);
        rows.slice_mut(s![.., bins..])
            .assign(&known.slice(s![.., bins - 1..]));
        Ok(Box::new(Known(rows)))
    },
};

/// Padded rows: one for each frame, or one for all.
#[derive(Clone)]
struct Known(Array2<f32>);

impl NoiseVariance for Known {
    fn track(&mut self, _: &Frame) {}

    fn variance(&self, frame: &Frame) -> &[f32] {
        let row = self.0.row(frame.index.min(self.0.nrows() - 1));
        row.to_slice().expect("a new array's rows are contiguous")
    }

    fn start_from(&mut self, _: &[f32]) {}

    fn reset(&mut self) {}
}
