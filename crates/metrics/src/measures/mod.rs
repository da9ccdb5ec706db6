//! The description of each metric, with a file for the variants of each measure.

pub mod lsd;
pub mod pesq;
pub mod segsnr;
pub mod si_sdr;
pub mod stoi;
