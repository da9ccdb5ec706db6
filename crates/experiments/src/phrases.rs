//! Wording that the captions of several kinds of experiment share.

use std::collections::BTreeSet;

use garchkit_garch_model::spectral::Likelihood;

use crate::protocol::Protocol;
use crate::statistics::{Comparison, FEWEST_TO_RESAMPLE, Sampling};

/// Such as `16 utterances of 16 speakers`.
pub fn sample(utterance_count: usize, speaker_count: usize) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!(
        "{} of {}",
        counted(utterance_count, "utterance"),
        counted(speaker_count, "speaker")
    )
}

/// The ways in which these comparisons came by their intervals.
pub fn samplings<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> BTreeSet<Sampling> {
    let with_intervals = comparisons.into_iter().filter(|c| c.utterance_count > 1);
    with_intervals.map(|c| c.sampling).collect()
}

/// Says what the intervals are, and for whom they hold.
pub fn intervals(samplings: &BTreeSet<Sampling>) -> String {
    let few = |units: &str, method: &str| {
        format!(
            "With fewer than {FEWEST_TO_RESAMPLE} {units}, intervals are 95%, from {method} the \
             utterances, and a result holds for these speakers only."
        )
    };
    let sentences = samplings.iter().map(|sampling| match sampling {
        Sampling::Speakers => "Intervals are 95%, from a bootstrap of the speakers.".to_owned(),
        Sampling::Utterances => few("speakers", "a bootstrap of"),
        Sampling::FewUtterances => few("utterances", "Student's t over"),
    });
    sentences.collect::<Vec<_>>().join(" ")
}

/// Says what the p-values are.
pub fn paired_test(samplings: &BTreeSet<Sampling>) -> String {
    let units = match (samplings.contains(&Sampling::Speakers), samplings.len()) {
        (true, 1) => "the speakers' means",
        (true, _) => "the speakers' means or, where they are few, the utterances",
        (false, _) => "the utterances",
    };
    format!(
        "p is from a two-sided paired t test on {units}, with no correction for multiple tests."
    )
}

/// Says where presence, noise variance and parameters came from.
pub fn knowledge([presence, noise, parameters]: [String; 3]) -> String {
    if presence != noise || presence != parameters {
        return format!(
            "Speech presence: {presence}; noise variance: {noise}; parameters: {parameters}."
        );
    }
    let plural = if presence == "oracle" { "s" } else { "" };
    format!("Speech presence, noise variance and model parameters are {presence}{plural}.")
}

pub fn density(likelihood: Likelihood) -> &'static str {
    match likelihood {
        Likelihood::Gaussian => "Gaussian",
        Likelihood::Gamma => "Gamma",
        Likelihood::Laplacian => "Laplacian",
        Likelihood::StudentT => "Student-t",
    }
}

impl Protocol {
    /// Such as `white noise at 5 dB SNR`.
    pub fn noise_phrase(&self) -> String {
        let noise = serde_json::json!(self.noise);
        format!(
            "{} noise at {} dB SNR",
            noise.as_str().unwrap_or_default(),
            self.snr_db
        )
    }
}
