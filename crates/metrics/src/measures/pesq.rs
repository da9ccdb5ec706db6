//! Perceptual evaluation of speech quality.

use crate::{
    Error,
    description::{Description, Measure},
    pair::Pair,
};

pub static NARROWBAND: Description = Description {
    column: "pesq",
    key: "pesq_nb_raw",
    label: "PESQ, raw narrowband",
    short_label: "PESQ",
    citation: "ITU-T P.862",
    caveat: None,
    unit: None,
    decimals: 2,
    higher_is_better: true,
    settings: &[],
    is_standard: true,
    is_available: cfg!(feature = "pesq"),
    measure: Measure::Waveforms(score::<false>),
};

pub static WIDEBAND: Description = Description {
    column: "pesq_wb",
    key: "pesq_wb",
    label: "PESQ, wideband MOS-LQO",
    short_label: "PESQ, wideband MOS-LQO",
    citation: "ITU-T P.862.2",
    caveat: None,
    unit: None,
    decimals: 2,
    higher_is_better: true,
    settings: &[],
    is_standard: true,
    is_available: cfg!(feature = "pesq"),
    measure: Measure::Waveforms(score::<true>),
};

/// PESQ takes both signals whole, and aligns them itself.
#[cfg(feature = "pesq")]
fn score<const IS_WIDEBAND: bool>(pair: &Pair) -> Result<f64, Error> {
    use crate::pesq::{Mode, Reference};

    /// A type for each mode, so that the cache holds both.
    struct Prepared<const IS_WIDEBAND: bool>(Reference);

    let mode = if IS_WIDEBAND {
        Mode::Wideband
    } else {
        Mode::Narrowband
    };
    let (clean, processed) = (&pair.clean.signal, &pair.processed);
    let longer_len = clean.samples.len().max(processed.samples.len());
    let prepare = || Reference::new(clean, longer_len, mode).map(Prepared::<IS_WIDEBAND>);
    if longer_len > clean.samples.len() {
        return prepare()?.0.score(processed);
    }
    pair.clean.prepared.get(prepare)?.0.score(processed)
}

#[cfg(not(feature = "pesq"))]
fn score<const IS_WIDEBAND: bool>(_: &Pair) -> Result<f64, Error> {
    Err(Error::PesqNotBuilt)
}
