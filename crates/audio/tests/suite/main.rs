//! The audio crate, used as its callers use it.

mod compressed;
mod corpus;
mod damage;
mod foreign;
mod mixing;
mod mp4;
mod public_files;
mod resampling;
mod signals;
mod sphere;
mod timecode;
mod wav;
mod writing;
