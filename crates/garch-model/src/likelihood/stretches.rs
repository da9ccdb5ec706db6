//! The likelihood of a series, computed on eight stretches of it at once.
//!
//! The recursion is sequential, but it forgets. Each stretch therefore gets its starting state from
//! a run over the end of the stretch before, long enough that the older past is below rounding
//! error. For a model that remembers more than a stretch, [`chain_lanes`] adds the older past.

use super::carry::chain_lanes;
use super::{Density, LANES, Layout, Model, Observations, Row, Sums, Task, sweep};

/// A past that has decayed by e⁻⁵⁰ (2e-22) is forgotten, even in second derivatives.
const FORGOTTEN_NEPERS: f64 = 50.0;

pub(crate) struct Stretches {
    layout: Layout,
    /// Lane k holds the k-th eighth of the series.
    values: Vec<Row>,
    counted: Vec<u8>,
}

impl Stretches {
    pub fn new(layout: Layout, series: &[f64], scaled: impl Fn(&f64) -> f64) -> Self {
        let stretch = series.len().div_ceil(LANES);
        let row = |time: usize| {
            let value = |lane: usize| series.get(lane * stretch + time);
            let counted = (0..LANES).map(|lane| u8::from(value(lane).is_some()) << lane);
            let values = std::array::from_fn(|lane| value(lane).map_or(0.0, &scaled));
            (values, counted.sum::<u8>())
        };
        let (values, counted) = (0..stretch).map(row).unzip();
        Self {
            layout,
            values,
            counted,
        }
    }

    /// `start` is the starting variance, with its first two derivatives by the mean.
    pub fn sum(
        &self,
        point: &[f64],
        density: Density,
        start: [f64; 3],
        task: fn(&mut Sums) -> Task,
    ) -> Sums {
        let layout = self.layout;
        let mut intercept = vec![0.0; layout.jet_len()];
        intercept[0] = point[Layout::LEVEL];
        intercept[layout.first(Layout::LEVEL)] = 1.0;
        let model = Model {
            layout,
            point,
            intercept: &intercept,
            density,
        };
        let last_rows = |count: usize| {
            let first = self.values.len() - count;
            Observations {
                values: &self.values[first..],
                magnitudes: &[],
                counted: &self.counted[first..],
            }
        };

        let start = self.starting_state(start);
        let mut state: Vec<Row> = start.iter().map(|&value| [value; LANES]).collect();
        let stretch = self.values.len();
        let (alpha, beta) = layout.split_weights(point);
        let memory = self.memory(point);
        let needs_chaining = memory > stretch && !beta.is_empty();
        let mut lead = if needs_chaining { alpha.len() } else { memory };
        while lead > 0 {
            let count = (lead - 1) % stretch + 1;
            sweep(&model, last_rows(count), &mut state, Task::Advance);
            for (row, &first) in state.iter_mut().zip(&start) {
                row.copy_within(..LANES - 1, 1);
                row[0] = first;
            }
            lead -= count;
        }
        if needs_chaining {
            let mut ends = state.clone();
            sweep(&model, last_rows(stretch), &mut ends, Task::Advance);
            chain_lanes(layout, beta, stretch, &mut state, &ends);
        }
        let mut sums = Sums::new(layout);
        sweep(&model, last_rows(stretch), &mut state, task(&mut sums));
        sums
    }

    fn starting_state(&self, jet: [f64; 3]) -> Vec<f64> {
        let layout = self.layout;
        let places = [
            0,
            layout.first(layout.mean()),
            layout.second(layout.mean(), layout.mean()),
        ];
        let mut state = vec![0.0; layout.state_len()];
        for (degree, value) in jet.into_iter().enumerate() {
            for lag in 0..layout.order.variance_lags {
                state[layout.past_variance(lag) + places[degree]] = value;
            }
            for lag in 0..layout.order.innovation_lags {
                state[layout.past_power(lag) + degree] = value;
            }
        }
        state
    }

    /// The number of steps after which the state no longer depends on where it began.
    fn memory(&self, point: &[f64]) -> usize {
        let (alpha, beta) = self.layout.split_weights(point);
        // An error shrinks by Σβ or more in each `beta.len()` steps; a derivative adds a round.
        let rounds = FORGOTTEN_NEPERS / beta.iter().sum::<f64>().ln().abs() + 3.0;
        alpha
            .len()
            .saturating_add((rounds.ceil() * beta.len() as f64) as usize)
    }
}
