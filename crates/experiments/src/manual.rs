//! Keeps `docs/configuration.md` and the shipped experiments in step with the code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::experiment::Experiment;
use crate::kinds::for_kind;
use crate::source::Source;
use crate::speech;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The keys in the tables under a heading, with their defaults where those are given as TOML.
fn documented(heading: &str) -> BTreeMap<String, Option<Value>> {
    let manual = fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    let section = manual
        .split("\n## ")
        .find(|section| section.lines().next().unwrap().contains(heading));
    let entry = |line: &str| {
        let (key, rest) = line.strip_prefix("| `")?.split_once("` | ")?;
        let default = rest
            .strip_prefix('`')
            .and_then(|rest| rest.split_once("` |"));
        let parse = |(toml, _)| toml::from_str::<Value>(&format!("x = {toml}")).ok();
        Some((
            key.to_owned(),
            default.and_then(parse).map(|table| table["x"].clone()),
        ))
    };
    section
        .unwrap_or_else(|| panic!("no section {heading}"))
        .lines()
        .filter_map(entry)
        .collect()
}

/// Every dotted key that holds a value. The tables of a list share their keys.
fn flatten(key: &str, value: &Value, keys: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(table) => table.iter().for_each(|(name, value)| {
            flatten(format!("{key}.{name}").trim_start_matches('.'), value, keys);
        }),
        Value::Array(list) if list.first().is_some_and(Value::is_object) => {
            list.iter().for_each(|table| flatten(key, table, keys));
        }
        _ => drop(keys.insert(key.to_owned(), value.clone())),
    }
}

fn settings<E: Experiment>(source: &Source) -> BTreeMap<String, Value> {
    let mut keys = BTreeMap::new();
    flatten("", &json!(source.settings::<E>().unwrap()), &mut keys);
    keys
}

/// Equal, but for writing 5.0 as 5.
fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| is_same(l, r))
        }
        _ => {
            left == right
                || left
                    .as_f64()
                    .is_some_and(|number| Some(number) == right.as_f64())
        }
    }
}

#[test]
fn the_manual_gives_every_speech_key_with_its_default() {
    let source = Source::new(
        "x.toml",
        "models.ID = ''\n[pairs]\n[[external]]\nname = ''\ncommand = []",
    );
    let (actual, documented) = (
        settings::<speech::Config>(&source),
        documented("\"speech\""),
    );
    assert_eq!(
        Vec::from_iter(actual.keys()),
        Vec::from_iter(documented.keys())
    );
    for (key, default) in documented {
        let is_required = ["external.name", "external.command", "models.ID"].contains(&&*key);
        assert!(
            is_required || is_same(&default.unwrap_or_default(), &actual[&key]),
            "{key}"
        );
    }
}

#[test]
fn the_manual_gives_the_keys_of_every_kind() {
    let header = json!(Source::new("x.toml", "").header().unwrap());
    let common = documented("Every kind");
    assert!(
        header
            .as_object()
            .unwrap()
            .keys()
            .all(|key| common.contains_key(key))
    );

    for entry in fs::read_dir(repository().join("experiments")).unwrap() {
        let source = Source::read(entry.unwrap().path()).unwrap();
        let kind = source.header().unwrap().kind;
        let documented = documented(&json!(kind).to_string());
        for key in for_kind!(kind, settings(&source)).keys() {
            // A table that is left out stands for its keys, and `protocol` is shared between kinds.
            let is_listed = |listed: &String| {
                listed == key
                    || listed.starts_with(&format!("{key}."))
                    || key.starts_with(&format!("{listed}."))
            };
            assert!(
                documented.keys().any(is_listed),
                "`{key}` of {}",
                source.stem()
            );
        }
    }
}
