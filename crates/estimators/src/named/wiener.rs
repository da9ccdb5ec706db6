//! The Wiener gain of the decision-directed ξ, with speech everywhere: Scalart and Filho (1996).

use super::contract::{Design, Named, Parts};
use crate::{
    about::About,
    composition::Composition,
    grid::enhancer_framing,
    knowledge::ParameterSource,
    parts::{gain::wiener, presence::everywhere, speech_variance::decision_directed},
    settings::Settings,
};

/// `wiener`.
pub static ALGORITHM: Named = Named {
    about: About {
        id: "wiener",
        label: "Wiener filter",
        citation: "Scalart and Filho (1996)",
    },
    design: Design::Parts(Parts {
        composition: Composition::new(&decision_directed::PART, &wiener::PART)
            .with_presence(&everywhere::PART),
        parameters: ParameterSource::Stated,
        settings: Settings {
            alpha: 0.98,
            // The method has no floor. This one only keeps ξ positive.
            xi_min_db: -80.0,
            ..Settings::PAPER
        },
        framing: enhancer_framing,
    }),
};
