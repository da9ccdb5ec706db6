//! Computes a shard of the corpus, and joins finished shards into results.

use std::env;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::config::Config;
use super::design::Design;
use super::evaluate::evaluate;
use super::journal::{Contents, Head, Journal, Shard};
use super::plan::Plan;
use super::record::{Record, delay_notes};
use super::speakers::SpeakerFits;
use super::{examples, parameters, rows};
use crate::destination::Destination;
use crate::events::{Event, Listener};
use crate::experiment::Experiment;
use crate::inputs::record_noise;
use crate::manifest::{Manifest, hash_file};
use crate::outcome::Outcome;
use crate::own::OwnAlgorithm;
use crate::pipeline::compute_and_publish;
use crate::results::Run;

/// Scores the shard's utterances that its journal lacks, and returns the records of all of them.
pub fn compute(config: &Config, plan: &Plan, shard: Shard, run: &Run) -> Result<Vec<Record>> {
    for folder in &plan.corpus.folders {
        run.check_is_outside(folder)?;
    }
    for orphan in &plan.corpus.orphans {
        run.problem(format!("{}: no clean file has this name", orphan.id));
    }
    for (index, noise) in plan.noises.iter().enumerate() {
        record_noise(noise, &format!("noise/{index}"), run)?;
    }
    run.record_hashes(plan.hash_inputs(config));
    let head = Head {
        shard,
        utterance_count: plan.corpus.items.len(),
        built: env::current_exe()
            .and_then(|path| path.metadata()?.modified())
            .ok(),
        program_hash: (shard != Shard::WHOLE)
            .then(|| env::current_exe().and_then(|path| hash_file(&path)).ok())
            .flatten(),
        manifest: run.manifest(),
    };
    let (journal, mut records) = Journal::resume(run.destination(), &head)?;
    let pending: Vec<usize> = (shard.utterances(head.utterance_count))
        .filter(|index| !records.contains_key(index))
        .collect();
    if !records.is_empty() {
        let (done, total) = (records.len(), records.len() + pending.len());
        run.tell(Event::Resumed { done, total });
    }
    for record in records.values() {
        record.announce(&plan.design, run);
    }

    let speaker_fits = SpeakerFits::new(config, plan, &pending, run);
    let progress = run.progress(pending.len() * plan.design.tasks.len());
    let complete = |index| {
        let record = evaluate(
            config,
            plan,
            &speaker_fits,
            index,
            journal.folder(),
            &progress,
        );
        journal.append(&record)?;
        record.announce(&plan.design, run);
        Ok((index, record))
    };
    records.extend(
        pending
            .into_par_iter()
            .map(complete)
            .collect::<Result<Vec<_>>>()?,
    );
    Ok(records.into_values().collect())
}

/// Saves the scores and audio of the whole corpus, which `shard_count` shards computed.
pub fn save(config: &Config, records: Vec<Record>, shard_count: usize, run: &Run) -> Result<()> {
    let design = Design::new(config);
    let has_score = |record: &Record| {
        (0..design.tasks.len()).any(|task| record.scores(task).0.iter().any(Option::is_some))
    };
    ensure!(
        records.iter().any(has_score),
        "no utterance could be scored"
    );
    delay_notes(&records).for_each(|note| run.note(note));
    parameters::save(&design.grid, &records, run)?;
    examples::save(config, &design, &records, run, |index| {
        Shard {
            number: index % shard_count + 1,
            count: shard_count,
        }
        .folder(run.out())
    })?;
    rows::save(config, design, records, run)
}

/// Computes a shard, for [`merge`] to join.
pub fn run_shard(
    config: &Config,
    plan: &Plan,
    shard: Shard,
    manifest: Manifest,
    out: Destination,
    listener: &Listener,
) -> Result<Outcome> {
    // A shard saves nothing but its journal.
    let run = Run::new(out, &shard.folder(out.folder), manifest, listener);
    compute(config, plan, shard, &run)?;
    Ok(run.finish())
}

/// Joins the shards in a folder. The shard that was written to last says which experiment is meant.
pub fn merge(
    destination: Destination,
    own: &[OwnAlgorithm],
    listener: &Listener,
) -> Result<Outcome> {
    let out = destination.folder;
    let head = Contents::read_latest(out)
        .with_context(|| {
            format!(
                "{} holds no shards of `experiments run --shard`",
                out.display()
            )
        })?
        .head;
    destination.check_results(&head.manifest)?;
    let count = head.shard.count;
    let (mut records, mut gaps) = (Vec::new(), Vec::new());
    for shard in (1..=count).map(|number| Shard { number, count }) {
        let expected = shard.utterances(head.utterance_count).count();
        match Contents::read(&shard.folder(out)) {
            None => gaps.push(format!("shard {shard} is missing")),
            Some(contents) if !contents.head.is_same_experiment(&head) => gaps.push(format!(
                "shard {shard} has another config, corpus or program version than shard {}",
                head.shard
            )),
            Some(contents) if contents.records.len() < expected => gaps.push(format!(
                "shard {shard} is unfinished: {} of {expected} utterances",
                contents.records.len()
            )),
            Some(contents)
                if contents.head.program_hash != head.program_hash && !destination.force =>
            {
                gaps.push(format!(
                    "shard {shard} comes from another build of the program than shard {}; \
                     --force joins them all the same",
                    head.shard
                ));
            }
            Some(contents) => records.extend(contents.records.into_values()),
        }
    }
    if !gaps.is_empty() {
        bail!("cannot merge {}:\n  {}", out.display(), gaps.join("\n  "));
    }
    records.sort_by_key(|record| record.index);

    let mut manifest = head.manifest;
    let ids = |algorithms: &[OwnAlgorithm]| {
        Vec::from_iter(algorithms.iter().map(|it| it.id.clone())).join(", ")
    };
    ensure!(
        ids(own) == ids(&manifest.own_algorithms),
        "the program that computed the shards added the algorithms [{}], and the one that merges them must add the same",
        ids(&manifest.own_algorithms)
    );
    let mut config: Config = serde_json::from_value(manifest.config.clone())?;
    config.set_own_algorithms(own)?;
    let earlier_problems = std::mem::take(&mut manifest.problems);
    compute_and_publish(&config, manifest, destination, listener, |run| {
        earlier_problems
            .iter()
            .for_each(|problem| run.problem(problem));
        let design = Design::new(&config);
        records
            .iter()
            .for_each(|record| record.announce(&design, run));
        save(&config, records, count, run)
    })
}
