//! Short-time objective intelligibility.

use crate::{
    Error,
    description::{Description, Measure},
    pair::Pair,
    stoi::{Envelopes, Reference},
};

pub static STOI: Description = Description {
    column: "stoi",
    key: "stoi",
    label: "STOI",
    short_label: "STOI",
    citation: "Taal, Hendriks, Heusdens and Jensen (2011)",
    caveat: None,
    unit: None,
    decimals: 3,
    higher_is_better: true,
    settings: &[],
    is_standard: true,
    is_available: true,
    measure: Measure::Waveforms(|pair| correlate(pair, Reference::stoi)),
};

pub static EXTENDED: Description = Description {
    column: "estoi",
    key: "estoi",
    label: "ESTOI",
    short_label: "ESTOI",
    citation: "Jensen and Taal (2016)",
    caveat: None,
    unit: None,
    decimals: 3,
    higher_is_better: true,
    settings: &[],
    is_standard: true,
    is_available: true,
    measure: Measure::Waveforms(|pair| correlate(pair, Reference::estoi)),
};

fn correlate(pair: &Pair, measure: fn(&Reference, &Envelopes) -> f64) -> Result<f64, Error> {
    let (clean, processed) = pair.in_step()?;
    let reference = clean.prepared.get(|| Reference::new(&clean.signal))?;
    let envelopes = pair.prepared.get(|| reference.envelopes_of(&processed))?;
    Ok(measure(&reference, &envelopes))
}
