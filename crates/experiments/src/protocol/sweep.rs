//! A setting that takes one value or a list of them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One or more distinct values.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep<T>(Vec<T>);

impl<T> Sweep<T> {
    pub fn values(&self) -> &[T] {
        &self.0
    }
}

impl<T> From<T> for Sweep<T> {
    fn from(value: T) -> Self {
        Self(vec![value])
    }
}

impl<T: Serialize> Serialize for Sweep<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.values() {
            [value] => value.serialize(serializer),
            values => values.serialize(serializer),
        }
    }
}

// An untagged enum would replace the message that lists the valid choices with its own.
impl<'de, T: Deserialize<'de> + PartialEq> Deserialize<'de> for Sweep<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SweepVisitor(PhantomData))
    }
}

struct SweepVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + PartialEq> Visitor<'de> for SweepVisitor<T> {
    type Value = Sweep<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, a string or a list of them")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Sweep<T>, E> {
        T::deserialize(value.into_deserializer()).map(Sweep::from)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Sweep<T>, E> {
        T::deserialize(value.into_deserializer()).map(Sweep::from)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Sweep<T>, E> {
        T::deserialize(value.into_deserializer()).map(Sweep::from)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Sweep<T>, E> {
        T::deserialize(value.into_deserializer()).map(Sweep::from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Sweep<T>, A::Error> {
        let values = Vec::deserialize(SeqAccessDeserializer::new(list))?;
        check_list(&values).map_err(de::Error::custom)?;
        Ok(Sweep(values))
    }
}

/// Refuses a list that is empty or holds a value twice.
pub fn check_list<T: PartialEq>(values: &[T]) -> Result<(), String> {
    if values.is_empty() {
        return Err("the list is empty".to_owned());
    }
    match (1..values.len()).find(|&index| values[..index].contains(&values[index])) {
        Some(index) => Err(format!(
            "entry {} of the list repeats an earlier one",
            index + 1
        )),
        None => Ok(()),
    }
}
