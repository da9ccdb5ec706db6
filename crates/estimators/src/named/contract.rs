//! How a named algorithm describes itself.

use garchkit_stft::Framing;

use crate::{
    about::About,
    chain::Chain,
    composition::Composition,
    error::Error,
    grid::{Grid, enhancer_framing},
    knowledge::{Knowledge, ParameterSource},
    model::Model,
    parts::Setup,
    real_gain::RealGain,
    recipe::Curves,
    settings::Settings,
    spectral::SpectralEnhancer,
};

/// A blind algorithm. It uses none of an experiment's settings.
#[derive(Debug)]
pub struct Named {
    /// Its name and source.
    pub about: About,
    /// What it is made of.
    pub design: Design,
}

impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        self.about.id == other.about.id
    }
}

impl Eq for Named {}

/// What an algorithm is made of.
#[derive(Clone, Copy, Debug)]
pub enum Design {
    /// The four parts.
    Parts(Parts),
    /// Anything that turns spectra into spectra.
    Own(fn(&Request) -> Result<Box<dyn SpectralEnhancer>, Error>),
}

/// What an enhancer is built for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The sample rate.
    pub rate_hz: u32,
    /// The channels that are cleaned together.
    pub channels: usize,
    /// The user's numbers, in place of those that ship.
    pub model: Option<&'a Model>,
}

/// Four parts, with all that they need to run blind.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// The parts.
    pub composition: Composition,
    /// Where their parameters come from.
    pub parameters: ParameterSource<'static>,
    /// Their constants.
    pub settings: Settings,
    /// The frames at a sample rate.
    pub framing: fn(u32) -> Result<Framing, Error>,
}

impl Parts {
    /// A composition with its tuned recipe, on the usual frames.
    pub const fn tuned(composition: Composition) -> Self {
        Self {
            composition,
            parameters: ParameterSource::Blind,
            settings: Settings::PAPER,
            framing: enhancer_framing,
        }
    }

    /// Its constants, and no oracle.
    pub fn knowledge<'a>(self) -> Knowledge<'a> {
        Knowledge {
            parameters: self.parameters,
            settings: self.settings,
            ..Knowledge::default()
        }
    }

    pub(crate) fn build(
        self,
        id: &str,
        request: &Request,
    ) -> Result<Box<dyn SpectralEnhancer>, Error> {
        let is_tuned = matches!(self.parameters, ParameterSource::Blind);
        let recipe = match request.model {
            None => &self.composition.tuned_recipe(),
            Some(Model::Recipe(recipe)) if is_tuned => {
                self.composition.check_recipe(recipe)?;
                recipe
            }
            Some(model) => return Err(model.refusal_by(id)),
        };
        let framing = (self.framing)(request.rate_hz)?;
        let grid = Grid::new(&framing, request.rate_hz);
        let setup = Setup {
            grid,
            knowledge: self.knowledge(),
            curves: Curves::new(recipe, grid),
        };
        let chain = Chain::new(self.composition, &setup)?;
        Ok(Box::new(RealGain::new(
            chain,
            &framing,
            request.rate_hz,
            request.channels,
        )))
    }
}
