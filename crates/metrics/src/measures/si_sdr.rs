//! Scale-invariant signal-to-distortion ratio.

use crate::{
    description::{Description, Measure},
    snr::si_sdr_db,
};

pub static SI_SDR: Description = Description {
    column: "si_sdr",
    key: "si_sdr",
    label: "SI-SDR",
    short_label: "SI-SDR",
    citation: "Le Roux, Wisdom, Erdogan and Hershey (2019)",
    caveat: None,
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: true,
    settings: &[],
    is_standard: true,
    is_available: true,
    measure: Measure::Waveforms(|pair| {
        let (clean, processed) = pair.in_step()?;
        si_sdr_db(&clean.signal, &processed)
    }),
};
