//! Refuses a file for `report --config` that asks for other results than those that were saved.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::source::Source;

/// The table whose keys change no result.
const PRESENTATION_KEY: &str = "report";

/// A file that states no setting but those of the presentation passes too.
pub fn check_same_computation<E: Serialize>(saved: &E, edited: &E, source: &Source) -> Result<()> {
    let [mut saved, mut edited] = [serde_json::to_value(saved)?, serde_json::to_value(edited)?];
    let mut keys = edited
        .as_object()
        .into_iter()
        .flat_map(|table| table.keys());
    if !keys.any(|key| key != PRESENTATION_KEY && source.states(key)) {
        return Ok(());
    }
    // `--corpus` is saved as an absolute path, and overrides the file's key here as it did then.
    let corpus = saved["corpus"].as_str().map(Path::new);
    let is_overridden = corpus.is_some_and(Path::is_absolute);
    for settings in [&mut saved, &mut edited] {
        settings[PRESENTATION_KEY] = Value::Null;
        if is_overridden {
            settings["corpus"] = Value::Null;
        }
    }
    match first_difference(&saved, &edited) {
        None => Ok(()),
        Some((keys, value)) => Err(source.invalid(
            &keys.join("."),
            format!(
                "the results were computed with {value}, and `report` only redraws them; to \
                 change this, use `experiments run`"
            ),
        )),
    }
}

/// The keys that lead to a value that differs, and the saved value.
fn first_difference<'a>(saved: &'a Value, edited: &Value) -> Option<(Vec<&'a str>, &'a Value)> {
    match saved {
        Value::Object(table) if edited.is_object() => table.iter().find_map(|(key, value)| {
            let (mut keys, value) = first_difference(value, &edited[key])?;
            keys.insert(0, key);
            Some((keys, value))
        }),
        _ => (saved != edited).then_some((Vec::new(), saved)),
    }
}
