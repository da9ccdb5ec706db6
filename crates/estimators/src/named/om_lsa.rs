//! The optimally modified log-spectral amplitude estimator of Cohen and Berdugo (2001), with Cohen's
//! (2003) noise tracker:
//!
//! ```text
//! G = G_LSA^p · Gmin^(1−p)      their equation 16
//! ```
//!
//! ξ is decision-directed. α, ξmin, Gmin and the window are those of Cohen's own program, `omlsa.m`.
//! A frame is three hops long where the papers' is four, which saves a quarter of the time.

use garchkit_stft::Window;

use super::contract::{Design, Named, Parts};
use crate::{
    about::About,
    composition::Composition,
    grid::fast_framing,
    knowledge::ParameterSource,
    parts::{noise::imcra, presence::cohen_berdugo},
    settings::Settings,
};

/// `om-lsa`.
pub static ALGORITHM: Named = Named {
    about: About {
        id: "om-lsa",
        label: "OM-LSA",
        citation: "Cohen and Berdugo (2001), Cohen (2003)",
    },
    design: Design::Parts(Parts {
        composition: Composition::DD_LSA
            .with_noise(&imcra::PART)
            .with_presence(&cohen_berdugo::PART),
        parameters: ParameterSource::Stated,
        settings: Settings {
            // The program's 0.95 for 8 ms, at the hop of 10.5 ms.
            alpha: 0.935,
            xi_min_db: -18.0,
            gain_floor_db: -18.0,
            ..Settings::PAPER
        },
        framing: |rate_hz| fast_framing(rate_hz, Window::Hamming, 3),
    }),
};
