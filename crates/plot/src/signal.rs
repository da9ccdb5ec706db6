//! Spectrograms over waveforms.

use garchkit_stft::{Analyzer, Framing, Window};
use ndarray::Array2;
use num_complex::Complex32;

use crate::{Axis, ColorMap, ColorScale, Figure, HeatMap, Panel, Series, Width};

const HOP_S: f64 = 0.008;
const HOPS_PER_FRAME: usize = 4;
const MAX_HOP: usize = 1 << 14;
const MAX_BANDS: usize = 257;
const MAX_COLUMNS: usize = 1536;
const DYNAMIC_RANGE_DB: f64 = 70.0;

/// What a figure shows of one channel of audio, gathered from blocks in at most a few megabytes.
#[derive(Debug, Clone)]
pub struct SignalSketch {
    sample_rate_hz: f64,
    analyzer: Analyzer,
    hop: Vec<f32>,
    hop_len: usize,
    spectrum: Vec<Complex32>,
    bins_per_band: usize,
    /// Averages a band's bins, and brings a full-scale sinusoid in one bin to a power of 1.
    power_scale: f32,
    /// Each band's summed power.
    powers: Columns,
    /// The greatest value of the signal and of its negative.
    peaks: Columns,
}

impl SignalSketch {
    /// A sketch of no samples yet. Its spectrogram has Hamming windows of 32 ms.
    pub fn new(sample_rate_hz: u32) -> Self {
        let sample_rate_hz = f64::from(sample_rate_hz.max(1));
        let hop_len = ((sample_rate_hz * HOP_S) as usize).clamp(1, MAX_HOP);
        let frame_len = hop_len * HOPS_PER_FRAME;
        let framing = Framing::new(Window::Hamming, frame_len, hop_len)
            .expect("Hamming windows that overlap are invertible");
        let window_sum: f64 = Window::Hamming.samples(frame_len).sum();
        let bins_per_band = framing.bins().div_ceil(MAX_BANDS);
        Self {
            sample_rate_hz,
            analyzer: Analyzer::new(&framing),
            hop: Vec::with_capacity(hop_len),
            hop_len,
            spectrum: vec![Complex32::ZERO; framing.bins()],
            bins_per_band,
            power_scale: (2.0 / window_sum).powi(2) as f32 / bins_per_band as f32,
            powers: Columns::new(framing.bins() / bins_per_band, 0.0, |a, b| a + b),
            peaks: Columns::new(2, f32::NEG_INFINITY, f32::max),
        }
    }

    /// The sketch of a whole signal.
    pub fn of(samples: &[f32], sample_rate_hz: u32) -> Self {
        let mut sketch = Self::new(sample_rate_hz);
        sketch.push(samples);
        sketch
    }

    /// Takes the next block of the signal, of any length.
    pub fn push(&mut self, samples: &[f32]) {
        let mut rest = samples;
        while !rest.is_empty() {
            let room = (self.hop_len - self.hop.len()).min(self.peaks.room());
            let (head, tail) = rest.split_at(room.min(rest.len()));
            rest = tail;
            let peaks = self.peaks.current(head.len());
            peaks[0] = peaks[0].max(greatest(head, 1.0));
            peaks[1] = peaks[1].max(greatest(head, -1.0));
            self.hop.extend_from_slice(head);
            if self.hop.len() == self.hop_len {
                self.analyze_hop();
            }
        }
    }

    fn analyze_hop(&mut self) {
        self.analyzer.process(&self.hop, &mut self.spectrum);
        self.hop.clear();
        // The first frame is centred before the signal starts.
        if self.peaks.total < self.hop_len * HOPS_PER_FRAME / 2 {
            return;
        }
        let bands = self.powers.current(1);
        let (bins, bins_per_band) = (&self.spectrum, self.bins_per_band);
        // One pass for each place within a band keeps the inner loop long.
        for place in 0..bins_per_band {
            for (power, band) in bands.iter_mut().zip(bins.chunks_exact(bins_per_band)) {
                *power += band[place].norm_sqr();
            }
        }
    }

    /// Columns × bands, in dB relative to a full-scale sinusoid.
    fn levels_db(&self) -> Array2<f32> {
        let shape = (self.powers.len(), self.powers.width);
        Array2::from_shape_fn(shape, |(column, band)| {
            let mean =
                self.powers.values[column * shape.1 + band] / self.powers.count_in(column) as f32;
            10.0 * (mean * self.power_scale + f32::MIN_POSITIVE).log10()
        })
    }

    /// Time in seconds, least value and greatest value of each column of the waveform.
    fn envelope(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let column_s = self.peaks.span as f64 / self.sample_rate_hz;
        let columns = self.peaks.values.chunks_exact(2).enumerate();
        columns.map(move |(column, peaks)| {
            (
                (column as f64 + 0.5) * column_s,
                f64::from(-peaks[1]),
                f64::from(peaks[0]),
            )
        })
    }

    /// The outer edges of the bands.
    fn frequency_range_khz(&self) -> (f64, f64) {
        let covered = (self.powers.width * self.bins_per_band) as f64 / self.spectrum.len() as f64;
        (0.0, covered * self.sample_rate_hz / 2000.0)
    }

    fn duration_s(&self) -> f64 {
        self.peaks.total as f64 / self.sample_rate_hz
    }
}

/// The greatest of `sign` times each sample, in independent lanes so that it vectorises.
fn greatest(samples: &[f32], sign: f32) -> f32 {
    let greater = |a: f32, b: f32| if b > a { b } else { a };
    let (blocks, rest) = samples.as_chunks::<8>();
    let lanes = blocks.iter().fold([f32::NEG_INFINITY; 8], |lanes, block| {
        std::array::from_fn(|lane| greater(lanes[lane], sign * block[lane]))
    });
    let rest = rest.iter().map(|sample| sign * sample);
    rest.chain(lanes).fold(f32::NEG_INFINITY, greater)
}

/// Summaries of equal spans of a stream. The span doubles whenever there would be too many.
#[derive(Debug, Clone)]
struct Columns {
    /// `width` values for each column.
    values: Vec<f32>,
    width: usize,
    /// Items of the stream in a full column.
    span: usize,
    total: usize,
    empty: f32,
    merge: fn(f32, f32) -> f32,
}

impl Columns {
    fn new(width: usize, empty: f32, merge: fn(f32, f32) -> f32) -> Self {
        Self {
            values: Vec::new(),
            width,
            span: 1,
            total: 0,
            empty,
            merge,
        }
    }

    fn len(&self) -> usize {
        self.values.len() / self.width
    }

    fn count_in(&self, column: usize) -> usize {
        self.span.min(self.total - column * self.span)
    }

    /// How many items the next call of `current` may take.
    fn room(&self) -> usize {
        self.span - self.total % self.span
    }

    /// The column to which the next `count` items belong.
    fn current(&mut self, count: usize) -> &mut [f32] {
        if self.total == self.span * MAX_COLUMNS {
            let pairs = self.values.chunks_exact(2 * self.width).flat_map(|pair| {
                let (first, second) = pair.split_at(self.width);
                first.iter().zip(second).map(|(&a, &b)| (self.merge)(a, b))
            });
            self.values = pairs.collect();
            self.span *= 2;
        }
        let start = self.total / self.span * self.width;
        self.values.resize(start + self.width, self.empty);
        self.total += count;
        &mut self.values[start..]
    }
}

impl Figure {
    /// Each titled signal's spectrogram over its waveform, in rows of `columns`, a page wide.
    /// All share one colour scale of 70 dB and one amplitude range.
    pub fn signals<'a>(
        columns: usize,
        signals: impl IntoIterator<Item = (impl Into<String>, &'a SignalSketch)>,
    ) -> Self {
        let signals: Vec<(String, &SignalSketch, Array2<f32>)> = signals
            .into_iter()
            .map(|(title, sketch)| (title.into(), sketch, sketch.levels_db()))
            .collect();
        let columns = columns.min(signals.len()).max(1);
        let levels = signals.iter().flat_map(|(_, _, levels)| levels);
        let top_db = ColorScale::spanning("", levels).range.1.max(-200.0).ceil();
        let scale = ColorScale::new("Level (dBFS)", top_db - DYNAMIC_RANGE_DB, top_db)
            .color_map(ColorMap::Magma);
        let peaks = signals
            .iter()
            .flat_map(|(_, sketch, _)| &sketch.peaks.values);
        let limit = 1.1 * ColorScale::spanning("", peaks).range.1;

        let mut panels = Vec::new();
        for row in signals.chunks(columns) {
            let gaps = || (row.len()..columns).map(|_| Panel::new(Axis::hidden(), Axis::hidden()));
            panels.extend(row.iter().map(|(title, sketch, levels)| {
                let (times, frequencies) =
                    ((0.0, sketch.duration_s()), sketch.frequency_range_khz());
                Panel::new(Axis::new("").without_numbers(), "Frequency (kHz)")
                    .heat_map(HeatMap::new(
                        levels.view(),
                        times,
                        frequencies,
                        scale.clone(),
                    ))
                    .title(title)
                    .aspect(0.24 * columns as f64)
            }));
            panels.extend(gaps());
            panels.extend(row.iter().map(|(_, sketch, _)| {
                let time = Axis::new("Time (s)").range(0.0, sketch.duration_s());
                Panel::new(time, Axis::new("Amplitude").range(-limit, limit))
                    .with(Series::filled(1.0, sketch.envelope()))
                    .aspect(0.1 * columns as f64)
            }));
            panels.extend(gaps());
        }
        Self::grid(columns, panels).width(Width::Page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1 kHz at half of full scale.
    fn tone(sample_count: usize) -> Vec<f32> {
        let phase = |index: usize| (index % 16) as f32 * std::f32::consts::TAU / 16.0;
        (0..sample_count)
            .map(|index| 0.5 * phase(index).sin())
            .collect()
    }

    #[test]
    fn a_long_tone_keeps_its_level_in_bounded_memory() {
        let sketch = SignalSketch::of(&tone(16_000 * 40), 16_000);
        let levels = sketch.levels_db();
        assert!(levels.nrows() <= MAX_COLUMNS && sketch.peaks.len() <= MAX_COLUMNS);
        for column in [2, levels.nrows() - 1] {
            assert!((levels[[column, 32]] + 6.02).abs() < 0.01);
        }
        assert!(
            sketch
                .envelope()
                .all(|(_, low, high)| (low, high) == (-0.5, 0.5))
        );
    }

    #[test]
    fn block_size_changes_nothing() {
        let samples = tone(9_001);
        let whole = SignalSketch::of(&samples, 16_000);
        let mut pieces = SignalSketch::new(16_000);
        samples.chunks(37).for_each(|block| pieces.push(block));
        assert_eq!(pieces.levels_db(), whole.levels_db());
        assert!(pieces.envelope().eq(whole.envelope()));
    }
}
