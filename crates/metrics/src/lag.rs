//! Finds by how much a processed signal lags the clean one.

use std::ops::Range;

use crate::{
    correlation::{Correlator, at_lag, best_lag},
    signal::Signal,
    vector::{energy, sum, sum_pairs},
};

/// The longest delay that is sought, early or late.
pub const MAX_DELAY_SECONDS: usize = 2;

/// The search takes the loudest stretch of this many half seconds of the clean signal.
const EXCERPT_BLOCKS: usize = 8;
/// Signals that correlate this well in step, and no better a sample away, need no search.
const CERTAIN_CORRELATION: f64 = 0.9;
/// Under this correlation, signals do not match in step.
const CHANCE_CORRELATION: f64 = 0.1;
/// If they do, a lag must raise their SI-SDR by this power ratio (0.5 dB) to count.
const LEAST_GAIN: f64 = 1.12;
/// The peak of the whitened correlation counts if it is this many times the RMS around it. By chance
/// it reaches about 5.
const LEAST_PROMINENCE: f64 = 7.0;
const PROMINENCE_RADIUS_MS: isize = 50;
/// Speech that correlates this well is in its place, unless a clear peak lies elsewhere.
const FAIR_CORRELATION: f64 = 0.3;
/// A block has a delay of its own if it correlates this well there, as a low-rate codec still does,
const OWN_CORRELATION: f64 = 0.4;
/// and keeps under this share of its peak at the common delay. An echo would leave both peaks.
const VANISHED_PEAK: f32 = 0.3;

/// Envelopes have a value for each millisecond, the RMS over this many around it.
const ENVELOPE_SPAN_MS: usize = 20;
const LEAST_ENVELOPE_CORRELATION: f64 = 0.85;
/// Envelopes cannot tell a shorter lag from none.
const ENVELOPE_ACCURACY_MS: isize = 4;

/// The lag in samples at which the signals match, which is 0 if they are in step. `None` if they
/// match at no lag within [`MAX_DELAY_SECONDS`].
pub(crate) fn find(clean: &Signal, processed: &Signal) -> Option<isize> {
    clean.require_sound().and(processed.require_sound()).ok()?;
    if is_plainly_in_step(clean, processed) {
        return Some(0);
    }
    let search = Search::new(clean, processed, loudest_excerpt(clean), max_lag(clean))?;
    (search.by_waveform())
        .or_else(|| (search.correlation(0).abs() >= FAIR_CORRELATION).then_some(0))
        .or_else(|| find_other(clean, processed, 0))
        .or_else(|| search.by_envelope())
}

/// A lag over 2 ms from `lag` that some of the speech evidently has, as after a jitter buffer, a
/// dropped block or a drifting clock.
pub(crate) fn find_other(clean: &Signal, processed: &Signal, lag: isize) -> Option<isize> {
    /// Each costs a search.
    const MOST_SUSPECTS: usize = 5;
    let correlation = |block: &Range<usize>, lag| block_correlation(clean, processed, block, lag);
    let suspects = loud_blocks(clean).into_iter();
    (suspects.filter(|block| correlation(block, lag) < FAIR_CORRELATION))
        .take(MOST_SUSPECTS)
        .find_map(|block| {
            let search = Search::new(clean, processed, block.clone(), max_lag(clean))?;
            let peaks = search.whitened();
            let own = search.clear_peak(&peaks)?;
            let height = |lag| at_lag(&peaks, search.lead + lag).abs();
            (own.abs_diff(lag) > 2 * clean.rate_hz as usize / 1000
                && height(lag) < VANISHED_PEAK * height(own)
                && correlation(&block, own) >= OWN_CORRELATION)
                .then_some(own)
        })
}

/// The places in a clean and a processed signal that answer to each other at this lag.
pub(crate) fn overlap(clean_len: usize, processed_len: usize, lag: isize) -> [Range<usize>; 2] {
    let clean_start = ((-lag).max(0) as usize).min(clean_len);
    let processed_start = (lag.max(0) as usize).min(processed_len);
    let len = (clean_len - clean_start).min(processed_len - processed_start);
    [clean_start, processed_start].map(|start| start..start + len)
}

/// A quick look at the loudest half second, which spares most pairs the whole search.
fn is_plainly_in_step(clean: &Signal, processed: &Signal) -> bool {
    let Some(block) = loud_blocks(clean).into_iter().next() else {
        return false;
    };
    let correlation = |lag| block_correlation(clean, processed, &block, lag);
    let in_step = correlation(0);
    if in_step >= CERTAIN_CORRELATION {
        return in_step >= correlation(-1).max(correlation(1));
    }
    in_step >= FAIR_CORRELATION
        && Search::new(clean, processed, block, block_len(clean) / 2)
            .is_some_and(|nearby| nearby.clear_peak(&nearby.whitened()) == Some(0))
}

fn max_lag(signal: &Signal) -> usize {
    MAX_DELAY_SECONDS * signal.rate_hz as usize
}

fn block_len(signal: &Signal) -> usize {
    signal.rate_hz as usize / 2
}

/// Half seconds of speech, the loudest first and the others within 10 dB of it. They are chosen
/// among 16 at most, so that a long signal takes no longer.
fn loud_blocks(clean: &Signal) -> Vec<Range<usize>> {
    let (len, block_len) = (clean.samples.len(), block_len(clean));
    let mut blocks: Vec<(f64, Range<usize>)> = (0..len)
        .step_by(block_len.max(len.div_ceil(16)))
        .map(|start| start..len.min(start + block_len))
        .map(|block| (energy(&clean.samples[block.clone()]), block))
        .collect();
    blocks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least_energy = blocks.first().map_or(0.0, |loudest| 0.1 * loudest.0);
    let loud = blocks.into_iter().filter(|block| block.0 > least_energy);
    loud.map(|(_, block)| block).collect()
}

/// The magnitude of a clean block's correlation with the processed signal at a lag.
fn block_correlation(clean: &Signal, processed: &Signal, block: &Range<usize>, lag: isize) -> f64 {
    let place = block.start as isize + lag;
    correlation_at(&clean.samples[block.clone()], &processed.samples, place).abs()
}

fn loudest_excerpt(clean: &Signal) -> Range<usize> {
    let (samples, block_len) = (&clean.samples, block_len(clean));
    let energies: Vec<f64> = samples.chunks(block_len).map(energy).collect();
    let totals = (energies.windows(EXCERPT_BLOCKS)).map(|blocks| blocks.iter().sum::<f64>());
    let loudest = totals.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    let start = loudest.map_or(0, |(block, _)| block * block_len);
    start..samples.len().min(start + EXCERPT_BLOCKS * block_len)
}

/// The values less their mean, times `gain`.
fn centred(values: &[f32], gain: f32) -> Vec<f32> {
    let mean = (sum(values) / values.len() as f64) as f32 * gain;
    values.iter().map(|value| value * gain - mean).collect()
}

/// Pearson's correlation of x\[i\] with y\[i + lag\], or 0 where it is undefined.
fn correlation_at(x: &[f32], y: &[f32], lag: isize) -> f64 {
    let [in_x, in_y] = overlap(x.len(), y.len(), lag);
    let (x, y) = (&x[in_x], &y[in_y]);
    let [x_mean, y_mean] = [x, y].map(|values| sum(values) / values.len() as f64);
    let covariance = sum_pairs(x, y, |x, y| (x - x_mean) * (y - y_mean));
    let variances =
        sum_pairs(x, x, |x, _| (x - x_mean).powi(2)) * sum_pairs(y, y, |y, _| (y - y_mean).powi(2));
    if variances > 0.0 {
        covariance / variances.sqrt()
    } else {
        0.0
    }
}

/// An excerpt of the clean signal, and the part of the processed one in which to look for it.
struct Search {
    clean: Vec<f32>,
    processed: Vec<f32>,
    /// Where the excerpt would start in `processed` if they were in step.
    lead: isize,
    /// The longest lag.
    reach: isize,
    samples_per_ms: isize,
}

impl Search {
    /// `None` if the processed signal ends before the excerpt could start.
    fn new(
        clean: &Signal,
        processed: &Signal,
        excerpt: Range<usize>,
        reach: usize,
    ) -> Option<Self> {
        let lead = excerpt.start.min(reach);
        let end = processed.samples.len().min(excerpt.end + reach);
        let surroundings = processed.samples.get(excerpt.start - lead..end)?;
        Some(Self {
            clean: centred(&clean.samples[excerpt], clean.full_scale_gain()),
            processed: centred(surroundings, processed.full_scale_gain()),
            lead: lead as isize,
            reach: reach as isize,
            samples_per_ms: clean.rate_hz as isize / 1000,
        })
    }

    /// The correlation after whitening, which keeps the pitch, and a filter's phase at low
    /// frequencies, from moving its peak.
    fn whitened(&self) -> Vec<f32> {
        let [x, y] = [&self.clean, &self.processed].map(|values| values.iter().copied());
        (Correlator::default().correlate_whitened(self.period(), x, y)).to_vec()
    }

    /// The lag of the highest peak in either polarity, if it stands out.
    fn clear_peak(&self, correlation: &[f32]) -> Option<isize> {
        let (lag, peak) = best_lag(self.by_lag(correlation).map(|(lag, c)| (lag, c.abs())));
        let radius = PROMINENCE_RADIUS_MS * self.samples_per_ms;
        let around = (lag - radius..lag + radius).map(|lag| at_lag(correlation, self.lead + lag));
        let rms = (energy(&around.collect::<Vec<_>>()) / (2 * radius) as f64).sqrt();
        (f64::from(peak) > LEAST_PROMINENCE * rms).then_some(lag)
    }

    /// Exact to the sample.
    fn by_waveform(&self) -> Option<isize> {
        let lag = self.clear_peak(&self.whitened())?;
        // A correlation ρ is an SI-SDR of ρ² / (1 − ρ²).
        let [in_step, lagged] = [0, lag].map(|lag| self.correlation(lag).powi(2));
        let is_better = lagged * (1.0 - in_step) > LEAST_GAIN * in_step * (1.0 - lagged);
        let counts = is_better || in_step < CHANCE_CORRELATION.powi(2);
        Some(if counts { lag } else { 0 })
    }

    /// For speech that was synthesised anew, as by a vocoder, and keeps none of the waveform.
    fn by_envelope(&self) -> Option<isize> {
        let step = self.samples_per_ms;
        let envelope = |samples: &[f32]| {
            let energies: Vec<f64> = samples.chunks(step as usize).map(energy).collect();
            let spans = energies.windows(ENVELOPE_SPAN_MS);
            let levels = spans.map(|span| span.iter().sum::<f64>().sqrt() as f32);
            centred(&levels.collect::<Vec<_>>(), 1.0)
        };
        let search = Self {
            clean: envelope(&self.clean),
            processed: envelope(&self.processed),
            lead: self.lead / step,
            reach: self.reach / step,
            samples_per_ms: 1,
        };
        let mut correlator = Correlator::default();
        let [x, y] = [&search.clean, &search.processed].map(|values| values.iter().copied());
        let correlation = correlator.correlate(search.period(), x, y);
        let (lag_ms, _) = best_lag(search.by_lag(correlation));
        let counts = lag_ms.abs() > ENVELOPE_ACCURACY_MS;
        (search.correlation(lag_ms) >= LEAST_ENVELOPE_CORRELATION).then_some(if counts {
            lag_ms * step
        } else {
            0
        })
    }

    /// Long enough that no lag wraps round onto another.
    fn period(&self) -> usize {
        let needed = self.clean.len() + 2 * self.reach as usize;
        needed.max(self.processed.len()).next_power_of_two()
    }

    fn by_lag(&self, correlation: &[f32]) -> impl Iterator<Item = (isize, f32)> {
        (-self.reach..=self.reach).map(move |lag| (lag, at_lag(correlation, self.lead + lag)))
    }

    fn correlation(&self, lag: isize) -> f64 {
        correlation_at(&self.clean, &self.processed, self.lead + lag)
    }
}
