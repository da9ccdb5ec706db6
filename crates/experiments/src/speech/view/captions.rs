//! What a reader must know to interpret a table or a figure.

use garchkit_estimators::Composition;
use garchkit_metrics::Metric;

use super::summary::Summary;
use crate::phrases;
use crate::protocol::{ParameterOrigin, Stage, Sweeps};
use crate::speech::grid::{Grid, text};
use crate::speech::method::Method;
use crate::speech::reach::{Conditions, Reach};

const KNOWLEDGE_KEYS: [&str; 3] = ["presence", "noise_variance", "parameters"];

/// Joins `opening` and `legend` with the sentences that all captions of these metrics share.
pub fn caption(summary: &Summary, metrics: &[usize], opening: &str, legend: &[String]) -> String {
    let mut sentences = vec![format!("{opening} {}.", data(summary))];
    sentences.extend(fixed_settings(summary));
    sentences.extend(knowledge(summary));
    sentences.extend(ignored_settings(summary, metrics));
    sentences.extend(metrics.iter().filter_map(|&metric| caveat(summary, metric)));
    sentences.extend(left_out(summary, metrics));
    sentences.extend(legend.iter().cloned());
    sentences.push(summary.config.report.note.clone());
    sentences.join(" ").trim_end().to_owned()
}

/// Where the published values come from, after `lead`, if any is shown.
pub fn published(summary: &Summary, metrics: &[usize], lead: &str) -> Option<String> {
    let is_shown =
        |&metric: &usize| (0..summary.methods.len()).any(|m| summary.has_published(m, metric));
    let publication = summary
        .config
        .report
        .published
        .filter(|_| metrics.iter().any(is_shown))?;
    let mut sentence = format!("{lead} {}", publication.citation());
    if metrics
        .iter()
        .any(|m| summary.metric(*m) == Metric::LsdActive && is_shown(m))
    {
        sentence += ", whose LSD is not defined there and is not comparable with this one";
    }
    Some(sentence + ".")
}

/// What a figure's whiskers are, if there are any.
pub fn whiskers(summary: &Summary, metric: usize) -> Option<String> {
    let samplings = summary.samplings(metric);
    (!samplings.is_empty()).then(|| {
        format!(
            "Whiskers show intervals. {}",
            phrases::intervals(&samplings)
        )
    })
}

/// The utterances and their corpus.
pub fn data(summary: &Summary) -> String {
    let corpus = summary
        .config
        .corpus
        .as_ref()
        .and_then(|path| path.file_name());
    format!(
        "{} (corpus: {})",
        phrases::sample(summary.utterance_count, summary.speaker_count),
        corpus.map_or(".".into(), |name| name.to_string_lossy()),
    )
}

/// The noise, the SNR and all that departs from the defaults, unless it is swept or told elsewhere.
fn fixed_settings(summary: &Summary) -> Vec<String> {
    let (grid, defaults) = (&summary.grid, Sweeps::default().axes());
    let is_paired = summary.config.pairs.is_some();
    let (averaged, fixed): (Vec<usize>, Vec<usize>) = (0..defaults.len())
        .filter(|&number| {
            let axis = &grid.axes()[number];
            let is_always_told = ["noise", "snr_db"].contains(&axis.key) && !is_paired;
            axis.values.len() == 1 && (is_always_told || axis.values != defaults[number].values)
        })
        .partition(|&axis| {
            summary
                .config
                .report
                .average_over
                .iter()
                .any(|k| k == defaults[axis].key)
        });
    let is_knowledge = |axis: &usize| KNOWLEDGE_KEYS.contains(&defaults[*axis].key);
    let fixed: Vec<usize> = fixed
        .into_iter()
        .filter(|axis| !is_knowledge(axis))
        .collect();

    let mut sentences = Vec::new();
    if is_paired {
        sentences.push("Ready-made noisy recordings.".to_owned());
    }
    if !fixed.is_empty() {
        sentences.push(format!("{}.", grid.describe(0, &fixed)));
    }
    sentences.extend(
        averaged
            .iter()
            .map(|&axis| format!("{}, averaged.", grid.describe(0, &[axis]))),
    );
    sentences
}

fn knowledge(summary: &Summary) -> Vec<String> {
    let mut sentences = Vec::new();
    if summary.methods.iter().any(Method::follows_protocol) {
        let values = KNOWLEDGE_KEYS.map(|key| {
            let axis = &summary.grid.axes()[summary.grid.find(key).expect("a setting")];
            axis.values
                .iter()
                .map(text)
                .collect::<Vec<_>>()
                .join(" or ")
        });
        sentences.push(phrases::knowledge(values));
        sentences.extend(exceptions(summary));
    }
    if summary.methods.contains(&Method::OracleMask) {
        sentences.push("The oracle mask always knows the presence.".to_owned());
    }
    let blind = summary
        .methods
        .iter()
        .filter(|method| method.takes_waveform());
    let blind: Vec<String> = blind.map(Method::label).collect();
    if !blind.is_empty() {
        let names = match blind.len() > 2
            && summary
                .methods
                .iter()
                .all(|m| m.takes_waveform() || *m == Method::Noisy)
        {
            true => "every algorithm".to_owned(),
            false => blind.join("; "),
        };
        sentences.push(format!("With no oracle at all: {names}."));
    }
    let models = summary.config.model_files();
    sentences
        .extend(models.map(|(_, id, path)| format!("`{id}` runs the model {}.", path.display())));
    sentences
}

/// The algorithms that are not told all that the protocol grants.
fn exceptions(summary: &Summary) -> Vec<String> {
    let grants_fit =
        (summary.config.protocol.parameters.values()).contains(&ParameterOrigin::Oracle);
    let sentence = |method: &Method| {
        let algorithm = method.composition()?;
        let standing = |is_oracle| if is_oracle { "an oracle" } else { "blind" };
        let mut facts = Vec::new();
        facts.extend(algorithm.noise.map(|it| {
            format!(
                "its noise variance is its own, and {}",
                standing(it.is_oracle)
            )
        }));
        facts.extend(
            algorithm
                .presence
                .map(|it| format!("its presence is its own, and {}", standing(it.is_oracle))),
        );
        // That the paper fits nothing for its baseline goes without saying.
        let variance = algorithm.speech_variance;
        if grants_fit && !variance.is_fitted && variance != Composition::DD_LSA.speech_variance {
            facts.push("no parameter is fitted for it".to_owned());
        }
        (!facts.is_empty()).then(|| format!("{}: {}.", method.label(), facts.join("; ")))
    };
    let sentence = |method: &Method| match method {
        Method::Recorded(_) => Some(format!(
            "{} comes from another program; scores.csv says what it was told.",
            method.label()
        )),
        _ => sentence(method),
    };
    summary.methods.iter().filter_map(sentence).collect()
}

/// Names the enhancers whose scores a swept setting cannot change.
fn ignored_settings(summary: &Summary, metrics: &[usize]) -> Vec<String> {
    let metrics: Vec<Metric> = metrics.iter().map(|&m| summary.metric(m)).collect();
    let sweeps = &summary.config.protocol;
    let conditions = Conditions::new(sweeps);
    let enhancers = (summary.methods.iter())
        .filter(|method| **method != Method::Noisy && metrics.iter().any(|&m| method.has(m)));
    let mut sentences = Vec::new();
    for axis in sweeps.axes().iter().filter(|axis| axis.values.len() > 1) {
        for (reach, extent) in [(Reach::None, ""), (Reach::Some, " under some conditions")] {
            let labels: Vec<String> = (enhancers.clone())
                .filter(|method| conditions.reach(axis, method, &metrics) == reach)
                .map(Method::label)
                .collect();
            if !labels.is_empty() {
                let (setting, labels) = (axis.label, labels.join("; "));
                sentences.push(format!(
                    "The setting “{setting}” is ignored{extent} by: {labels}."
                ));
            }
        }
    }
    sentences
}

fn caveat(summary: &Summary, metric: usize) -> Option<String> {
    let metric = summary.metric(metric);
    let grid = Grid::new(&summary.config.protocol);
    let is_framing = |&axis: &usize| grid.axes()[axis].stage == Stage::Analysis;
    let mut sentences = Vec::from_iter(metric.caveat());
    if metric.needs_coefficients() && grid.swept().iter().any(is_framing) {
        sentences.push("LSD on coefficients does not compare across framings; lsd_waveform does.");
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn left_out(summary: &Summary, metrics: &[usize]) -> Option<String> {
    let counts = (summary.comparisons.iter()).flat_map(|by_metric| {
        metrics
            .iter()
            .map(|&metric| by_metric[metric].left_out_count)
    });
    let most = counts.max().filter(|&most| most > 0)?;
    Some(format!(
        "Utterances left out of a mean, because an algorithm has no score for them: up to {most}."
    ))
}
