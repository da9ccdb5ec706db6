//! An algorithm as a choice of four parts.

use std::fmt;

use crate::{
    error::Error,
    knowledge::ParameterSource,
    parts::{
        GainPart, NoisePart, PresencePart, SpeechVariancePart, gain, noise, presence,
        speech_variance,
    },
    recipe::{Coefficient, Recipe},
    settings::Setting,
};

/// A choice of [`parts`](crate::parts).
///
/// Its id is `VARIANCE-GAIN`, followed by `+NOISE` and `+PRESENCE` if those are chosen:
/// `garch-gaussian-lsa`, or `dd-gamma-mmse+imcra+everywhere`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Composition {
    /// The speech variance estimator.
    pub speech_variance: &'static SpeechVariancePart,
    /// The gain.
    pub gain: &'static GainPart,
    /// The noise variance estimator, if not the default.
    pub noise: Option<&'static NoisePart>,
    /// The presence estimator, if not the one that goes with `speech_variance`.
    pub presence: Option<&'static PresencePart>,
}

impl Composition {
    /// `garch-gaussian-lsa`, the paper's method.
    pub const GARCH_LSA: Self = Self::new(&speech_variance::garch::PART, &gain::lsa::PART);
    /// `dd-gaussian-lsa`, the paper's baseline.
    pub const DD_LSA: Self = Self::new(&speech_variance::decision_directed::PART, &gain::lsa::PART);

    /// These two parts, with the default noise and presence estimators.
    pub const fn new(
        speech_variance: &'static SpeechVariancePart,
        gain: &'static GainPart,
    ) -> Self {
        Self {
            speech_variance,
            gain,
            noise: None,
            presence: None,
        }
    }

    /// With this noise variance estimator.
    pub const fn with_noise(self, noise: &'static NoisePart) -> Self {
        Self {
            noise: Some(noise),
            ..self
        }
    }

    /// With this presence estimator.
    pub const fn with_presence(self, presence: &'static PresencePart) -> Self {
        Self {
            presence: Some(presence),
            ..self
        }
    }

    /// Every speech variance estimator with every gain.
    pub fn all() -> impl Iterator<Item = Self> {
        let with_gains = |&variance| gain::ALL.iter().map(move |gain| Self::new(variance, gain));
        speech_variance::ALL.iter().flat_map(with_gains)
    }

    /// The composition with this id. Oracles have none: an experiment's protocol grants them.
    pub fn from_id(id: &str) -> Option<Self> {
        let mut names = id.split('+');
        let base = names.next()?;
        let mut found = Self::all().find(|composition| composition.to_string() == base)?;
        for name in names {
            let noise = noise::ALL
                .iter()
                .find(|part| part.about.id == name && !part.is_oracle);
            let presence = presence::ALL
                .iter()
                .find(|part| part.about.id == name && !part.is_oracle);
            found = match (noise, presence) {
                (Some(noise), _) if found.noise.is_none() => found.with_noise(noise),
                (_, Some(presence)) if found.presence.is_none() => found.with_presence(presence),
                _ => return None,
            };
        }
        Some(found)
    }

    /// The noise variance estimator that runs.
    pub fn noise_part(self) -> &'static NoisePart {
        self.noise.unwrap_or(noise::ALL[0])
    }

    /// The presence estimator that runs.
    pub fn presence_part(self) -> &'static PresencePart {
        self.presence.unwrap_or(self.speech_variance.presence)
    }

    /// Its name within the family of its speech variance estimator: the labels of the other chosen parts.
    pub fn variant_label(self) -> String {
        let chosen = [
            self.noise.map(|part| part.about),
            self.presence.map(|part| part.about),
        ];
        let labels = [self.gain.about]
            .into_iter()
            .chain(chosen.into_iter().flatten());
        labels
            .map(|about| about.label)
            .collect::<Vec<_>>()
            .join(" + ")
    }

    /// Whether a setting can change its output, when its parameters have this source.
    pub fn uses(self, setting: Setting, source: ParameterSource) -> bool {
        let presence = self.presence_part();
        let presence_takes_xi = !presence.is_oracle && *presence != presence::everywhere::PART;
        let through_xi = if self.gain.takes_xi || presence_takes_xi {
            (self.speech_variance.settings)(source)
        } else {
            &[]
        };
        let lists = [through_xi, self.gain.settings, presence.settings];
        lists.iter().any(|settings| settings.contains(&setting))
    }

    /// All that its parts take from a recipe.
    pub fn coefficients(self) -> impl Iterator<Item = Coefficient> {
        let presence = self.presence_part();
        let groups = self
            .speech_variance
            .coefficients
            .iter()
            .copied()
            .chain([presence.coefficients]);
        groups.flatten().copied().chain(presence.tuned_floor)
    }

    /// The recipe that ships with its speech variance estimator.
    ///
    /// # Panics
    /// If the part's JSON is no recipe.
    pub fn tuned_recipe(self) -> Recipe {
        match self.speech_variance.recipe {
            Some(json) => Recipe::from_json(json.as_bytes()).expect("a part's own recipe is valid"),
            None => Recipe::untuned(self.speech_variance.about.id),
        }
    }

    /// Refuses a recipe that was made for other parts.
    pub(crate) fn check_recipe(self, recipe: &Recipe) -> Result<(), Error> {
        let algorithm = self.to_string();
        if recipe.speech_variance != self.speech_variance.about.id {
            let made_for = format!("`{}` algorithms", recipe.speech_variance);
            return Err(Error::WrongModel {
                made_for,
                algorithm,
            });
        }
        let usual = Self {
            presence: None,
            ..self
        };
        let is_known = |name: &str| {
            self.coefficients()
                .chain(usual.coefficients())
                .any(|it| it.name == name)
        };
        match recipe.coefficients.keys().find(|name| !is_known(name)) {
            Some(name) => Err(Error::UnknownCoefficient {
                name: name.clone(),
                algorithm,
            }),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Composition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut id = format!("{}-{}", self.speech_variance.about.id, self.gain.about.id);
        let chosen = [
            self.noise.map(|part| part.about.id),
            self.presence.map(|part| part.about.id),
        ];
        id.extend(chosen.into_iter().flatten().flat_map(|name| ["+", name]));
        formatter.pad(&id)
    }
}
