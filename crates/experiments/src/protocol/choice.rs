//! Which noise or presence estimator the protocol gives an algorithm.

use garchkit_estimators::parts::{NoisePart, PresencePart, noise, presence};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Leaves the algorithm its own blind estimator.
const BLIND: &str = "blind";

/// A kind of part that a setting chooses.
pub trait Listed: 'static {
    fn all() -> &'static [&'static Self];
    fn id(&self) -> &'static str;
}

impl Listed for NoisePart {
    fn all() -> &'static [&'static Self] {
        noise::ALL
    }

    fn id(&self) -> &'static str {
        self.about.id
    }
}

impl Listed for PresencePart {
    fn all() -> &'static [&'static Self] {
        presence::ALL
    }

    fn id(&self) -> &'static str {
        self.about.id
    }
}

/// A part by its id, or `blind`.
#[derive(Debug, PartialEq)]
pub struct Choice<P: Listed>(pub Option<&'static P>);

impl<P: Listed> Choice<P> {
    pub const BLIND: Self = Self(None);

    pub const fn of(part: &'static P) -> Self {
        Self(Some(part))
    }

    pub fn id(&self) -> &'static str {
        self.0.map_or(BLIND, P::id)
    }
}

// Deriving would ask the same of `P`.
impl<P: Listed> Clone for Choice<P> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<P: Listed> Serialize for Choice<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

impl<'de, P: Listed> Deserialize<'de> for Choice<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let choices = || P::all().iter().copied().map(Self::of).chain([Self::BLIND]);
        choices().find(|choice| choice.id() == id).ok_or_else(|| {
            let ids: Vec<_> = choices()
                .map(|choice| format!("`{}`", choice.id()))
                .collect();
            de::Error::custom(format!(
                "unknown estimator `{id}`, expected one of {}",
                ids.join(", ")
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Captions and `scores.csv` give a part by its id alone.
    #[test]
    fn an_id_says_whether_its_part_is_an_oracle() {
        let noises = noise::ALL
            .iter()
            .map(|part| (part.about.id, part.is_oracle));
        let presences = presence::ALL
            .iter()
            .map(|part| (part.about.id, part.is_oracle));
        for (id, is_oracle) in noises.chain(presences) {
            assert_eq!(id.contains("oracle"), is_oracle, "{id}");
        }
    }
}
