//! Segmental SNR.

use crate::{
    Error, Setting,
    description::{Description, Measure},
    pair::Pair,
    snr::Segments,
};

pub static ACTIVE_FRAMES: Description = Description {
    column: "segsnr",
    key: "segsnr",
    label: "SegSNR, active frames",
    short_label: "SegSNR",
    citation: "Cohen (2004), reconstructed",
    caveat: None,
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: true,
    settings: &[
        Setting::SegSnrFrame,
        Setting::SegSnrMin,
        Setting::SegSnrMax,
        Setting::SegSnrActiveRange,
    ],
    is_standard: false,
    is_available: true,
    measure: Measure::Waveforms(|pair| mean_db(pair, pair.clean.settings.segsnr_active_range_db)),
};

pub static ALL_FRAMES: Description = Description {
    column: "segsnr_all",
    key: "segsnr_all",
    label: "SegSNR, all frames",
    short_label: "SegSNR, all frames",
    citation: "The usual form of the measure of Cohen (2004)",
    caveat: None,
    unit: Some("dB"),
    decimals: 2,
    higher_is_better: true,
    settings: &[Setting::SegSnrFrame, Setting::SegSnrMin, Setting::SegSnrMax],
    is_standard: true,
    is_available: true,
    measure: Measure::Waveforms(|pair| mean_db(pair, f64::INFINITY)),
};

fn mean_db(pair: &Pair, range_db: f64) -> Result<f64, Error> {
    let (clean, processed) = pair.in_step()?;
    let segments = clean
        .prepared
        .get(|| Segments::new(&clean.signal, &clean.settings))?;
    Ok(segments.mean_snr_db(&clean.signal, &processed, range_db, &clean.settings))
}
