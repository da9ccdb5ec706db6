//! The product of the swept settings. A *condition* is one point of it, known by its number.

use std::path::Path;

use serde_json::Value;

use crate::protocol::{Axis, NoiseName, Stage, Sweeps, check_list};
use crate::rows::Field;

/// Conditions are numbered with the last axis changing fastest, so those that agree up to a
/// [`Stage`] are consecutive.
#[derive(Clone)]
pub struct Grid {
    axes: Vec<Axis>,
    strides: Vec<usize>,
}

impl Grid {
    pub fn new(sweeps: &Sweeps) -> Self {
        Self::from_axes(sweeps.axes())
    }

    fn from_axes(axes: Vec<Axis>) -> Self {
        let strides = (1..=axes.len())
            .map(|next| point_count(&axes[next..]))
            .collect();
        Self { axes, strides }
    }

    pub fn condition_count(&self) -> usize {
        point_count(&self.axes)
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The number of the axis with this key.
    pub fn find(&self, key: &str) -> Option<usize> {
        self.axes.iter().position(|axis| axis.key == key)
    }

    /// The numbers of the axes that have more than one value.
    pub fn swept(&self) -> Vec<usize> {
        (0..self.axes.len())
            .filter(|&axis| self.axes[axis].values.len() > 1)
            .collect()
    }

    /// Which of an axis's values a condition has.
    pub fn position(&self, condition: usize, axis: usize) -> usize {
        condition / self.strides[axis] % self.axes[axis].values.len()
    }

    pub fn positions(&self, condition: usize) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).map(move |axis| self.position(condition, axis))
    }

    /// The condition that differs from this one only in its position along `axis`.
    pub fn moved(&self, condition: usize, axis: usize, position: usize) -> usize {
        let stride = self.strides[axis];
        condition - self.position(condition, axis) * stride + position * stride
    }

    pub fn value(&self, condition: usize, axis: usize) -> &Value {
        &self.axes[axis].values[self.position(condition, axis)]
    }

    /// One of an axis's values, in the type that holds them all.
    pub fn field(&self, axis: usize, position: usize) -> Field<'static> {
        let values = &self.axes[axis].values;
        if values.iter().all(Value::is_u64) {
            Field::Integer(values[position].as_u64())
        } else if values.iter().all(Value::is_number) {
            Field::Number(values[position].as_f64())
        } else {
            Field::of_text(text(&values[position]))
        }
    }

    /// # Panics
    /// If no setting has this key.
    pub fn setting(&self, condition: usize, key: &str) -> &Value {
        self.value(condition, self.find(key).expect("the key of a setting"))
    }

    /// How many consecutive conditions agree in every setting up to and including `stage`.
    pub fn run_length(&self, stage: Stage) -> usize {
        point_count(&self.axes[self.axes.partition_point(|axis| axis.stage <= stage)..])
    }

    /// The grid in which noise recordings go by their names without their folders, unless one
    /// could then be taken for another noise.
    pub fn with_short_noise_names(&self) -> Self {
        let mut axes = self.axes.clone();
        let noises = &mut axes[self.find("noise").expect("a setting")].values;
        let shorten = |noise: &Value| match Path::new(&text(noise)).file_name() {
            Some(name) if NoiseName::is_path(&name.to_string_lossy()) => {
                name.to_string_lossy().into()
            }
            _ => noise.clone(),
        };
        let names: Vec<Value> = noises.iter().map(shorten).collect();
        if check_list(&names).is_ok() {
            *noises = names;
        }
        Self::from_axes(axes)
    }

    /// The grid in which each of these axes has one value, which stands for all of them.
    pub fn collapsed(&self, keys: &[String]) -> Self {
        let mut axes = self.axes.clone();
        for axis in axes
            .iter_mut()
            .filter(|axis| keys.iter().any(|key| key == axis.key))
        {
            let values: Vec<String> = axis.values.iter().map(text).collect();
            axis.values = vec![values.join(", ").into()];
        }
        Self::from_axes(axes)
    }

    /// A condition's values along some axes, as in `Overlap: 0.75; Input SNR: 5 dB`.
    pub fn describe(&self, condition: usize, axes: &[usize]) -> String {
        let describe_one = |&axis: &usize| {
            let (label, value) = (self.axes[axis].label, text(self.value(condition, axis)));
            match label
                .strip_suffix(')')
                .and_then(|label| label.split_once(" ("))
            {
                Some((name, unit)) => format!("{name}: {value} {unit}"),
                None => format!("{label}: {value}"),
            }
        };
        axes.iter().map(describe_one).collect::<Vec<_>>().join("; ")
    }
}

fn point_count(axes: &[Axis]) -> usize {
    axes.iter()
        .fold(1, |count, axis| count.saturating_mul(axis.values.len()))
}

/// A setting's value as people write it: `5`, `0.75`, `white`.
pub fn text(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(number)) if value.is_f64() => number.to_string(),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_names_are_shortened_only_where_they_stay_clear() {
        let shown = |noises: &str| {
            let sweeps = toml::from_str(&format!("noise = {noises}")).unwrap();
            let grid = Grid::new(&sweeps).with_short_noise_names();
            [0, 1].map(|condition| text(grid.setting(condition, "noise")))
        };
        assert_eq!(shown("['pink', '../a/car.wav']"), ["pink", "car.wav"]);
        assert_eq!(shown("['a/cafe/', 'a/white']"), ["cafe", "a/white"]);
        assert_eq!(shown("['a/1.wav', 'b/1.wav']"), ["a/1.wav", "b/1.wav"]);
    }

    #[test]
    fn conditions_are_the_product_with_later_stages_changing_fastest() {
        let sweeps: Sweeps = toml::from_str("snr_db = [0, 5, 10]\noverlap = [0.5, 0.75]").unwrap();
        let grid = Grid::new(&sweeps);
        let points: Vec<_> = (0..grid.condition_count())
            .map(|condition| sweeps.at(grid.positions(condition)))
            .map(|protocol| (protocol.overlap, protocol.snr_db))
            .collect();
        let expected = [0.5, 0.75].map(|overlap| [0.0, 5.0, 10.0].map(|snr| (overlap, snr)));
        assert_eq!(points, expected.concat());
        assert_eq!(grid.run_length(Stage::Analysis), 3);
        assert_eq!(grid.moved(4, grid.find("overlap").unwrap(), 0), 1);
        assert_eq!(
            grid.describe(4, &grid.swept()),
            "Overlap: 0.75; Input SNR: 5 dB"
        );
    }
}
