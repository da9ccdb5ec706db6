//! GARCH models of series, spectra and random fields.

pub mod field;
pub mod spectral;
