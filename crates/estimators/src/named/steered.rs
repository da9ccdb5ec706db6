//! GARCH whose parameters a small network sets for each band and frame.

use super::contract::{Design, Named};
use crate::{
    about::About,
    grid::{Grid, enhancer_framing},
    model::Model,
    real_gain::RealGain,
    steered::{Steered, Weights},
};

/// `steered`, the default.
pub static ALGORITHM: Named = Named {
    about: About {
        id: "steered",
        label: "Steered GARCH",
        citation: "garchkit, after Cohen (2004)",
    },
    design: Design::Own(|request| {
        let weights = match request.model {
            None => Weights::built_in(),
            Some(Model::Network(weights)) => weights.clone(),
            Some(model) => return Err(model.refusal_by("steered")),
        };
        let framing = enhancer_framing(request.rate_hz)?;
        let steered = Steered::new(Grid::new(&framing, request.rate_hz), weights);
        Ok(Box::new(RealGain::new(
            steered,
            &framing,
            request.rate_hz,
            request.channels,
        )))
    }),
};
