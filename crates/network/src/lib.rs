//! Neural network layers with 8-bit weights, and a file format that names them and their shapes.
//!
//! A network is the caller's own arrangement of [`Dense`] and [`Gru`] layers. Running one allocates
//! nothing.
//!
//! ```
//! use garchkit_network::{Dense, NetworkFile, Shape, quantise_input};
//! use garchkit_simd::{dispatch, level};
//!
//! let shape = Shape { inputs: 64, outputs: 32 };
//! let trained = Dense::quantise(&[1.0 / 64.0; 64 * 32], &[0.0; 32]);
//! let bytes = NetworkFile::write("example", &[("mean", &trained)]);
//!
//! let [layer] = NetworkFile::parse(&bytes, "example")?.layers([("mean", shape)])?;
//! let (mut input, mut output) = ([0; 64 / 2], [0.0; 32]);
//! dispatch!(level(), simd => {
//!     quantise_input(simd, &[3.0; 64], &mut input);
//!     layer.apply(simd, &input, &mut output);
//! });
//! assert!((output[0] - 3.0).abs() < 1e-5);
//! # Ok::<(), garchkit_network::FileError>(())
//! ```

mod dense;
mod file;
mod gru;
mod shape;

pub use dense::{Dense, INPUT_LIMIT, InputPair, quantise_input};
pub use file::{FileError, NetworkFile};
pub use gru::{Gru, GruState, update_gru_state};
pub use shape::Shape;
