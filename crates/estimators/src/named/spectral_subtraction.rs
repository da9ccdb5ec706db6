//! Spectral subtraction in every bin, as Berouti, Schwartz and Makhoul (1979) use it.

use super::contract::{Design, Named, Parts};
use crate::{
    about::About,
    composition::Composition,
    grid::enhancer_framing,
    knowledge::ParameterSource,
    parts::{gain::subtraction, presence::everywhere, speech_variance::decision_directed},
    settings::Settings,
};

/// `spectral-subtraction`. Neither its gain nor its presence takes ξ, so any speech variance would serve.
pub static ALGORITHM: Named = Named {
    about: About {
        id: "spectral-subtraction",
        label: "Spectral subtraction",
        citation: "Berouti, Schwartz and Makhoul (1979)",
    },
    design: Design::Parts(Parts {
        composition: Composition::new(&decision_directed::PART, &subtraction::PART)
            .with_presence(&everywhere::PART),
        parameters: ParameterSource::Stated,
        settings: Settings::PAPER,
        framing: enhancer_framing,
    }),
};
