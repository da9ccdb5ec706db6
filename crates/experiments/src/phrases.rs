//! Wording that the captions of several kinds of experiment share.

use garchkit_metrics::Metric;

use crate::protocol::Protocol;

/// Such as `16 utterances of 16 speakers`.
pub fn sample(utterance_count: usize, speaker_count: usize) -> String {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!(
        "{} of {}",
        counted(utterance_count, "utterance"),
        counted(speaker_count, "speaker")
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

/// The paper's own heading for its three metrics, and a name of its own for any other.
pub fn short_name(metric: Metric) -> &'static str {
    match metric {
        Metric::SegSnr => "SegSNR",
        Metric::Lsd => "LSD",
        Metric::LsdActive => "active-bin LSD",
        Metric::PesqNbRaw => "PESQ",
        _ => metric.label(),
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
