//! Markov-switching GARCH with the log-spectral gain, as Abramson and Cohen use it.

use super::contract::{Design, Named, Parts};
use crate::{
    about::About,
    composition::Composition,
    parts::{gain::lsa, speech_variance::ms_garch},
};

/// `ms-garch`.
pub static ALGORITHM: Named = Named {
    about: About {
        id: "ms-garch",
        label: "Markov-switching GARCH",
        citation: "Abramson and Cohen (2006, 2007)",
    },
    design: Design::Parts(Parts::tuned(Composition::new(&ms_garch::PART, &lsa::PART))),
};
