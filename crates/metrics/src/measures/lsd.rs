//! Log-spectral distortion.

use crate::{
    Setting,
    description::{Description, Measure},
    lsd::{ReferenceSpectrum, WaveformReference},
};

pub static COEFFICIENTS: Description = Description {
    column: "lsd",
    key: "lsd",
    label: "LSD, coefficients",
    short_label: "LSD",
    citation: "Cohen (2004), reconstructed",
    caveat: None,
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: false,
    settings: &[Setting::LsdRange],
    is_standard: false,
    is_available: true,
    measure: Measure::Coefficients(ReferenceSpectrum::lsd),
};

pub static ACTIVE_BINS: Description = Description {
    column: "lsd_active",
    key: "lsd_active",
    label: "LSD, active bins",
    short_label: "active-bin LSD",
    citation: "Cohen's WiSSAP 2016 slides, reconstructed",
    caveat: Some("LSD over active bins measures damage to speech alone, not residual noise."),
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: false,
    settings: &[Setting::LsdActiveRange],
    is_standard: false,
    is_available: true,
    measure: Measure::Coefficients(ReferenceSpectrum::lsd_active),
};

pub static WAVEFORM: Description = Description {
    column: "lsd_waveform",
    key: "lsd_waveform",
    label: "LSD, waveform",
    short_label: "LSD, waveform",
    citation: "garchkit, after Cohen (2004)",
    caveat: None,
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: false,
    settings: &[Setting::LsdRange],
    is_standard: true,
    is_available: true,
    measure: Measure::Waveforms(|pair| {
        let (clean, processed) = pair.in_step()?;
        let prepare = || WaveformReference::new(&clean.signal, &clean.settings);
        clean.prepared.get(prepare)?.lsd_db(&processed)
    }),
};
