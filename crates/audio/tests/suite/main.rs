//! The audio crate, used as its callers use it.

mod compressed;
mod corpus;
mod mixing;
mod public_files;
mod resampling;
mod signals;
mod sphere;
mod wav;
mod writing;
