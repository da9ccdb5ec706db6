//! Which scores a setting can change, so that a flat line is never taken for a finding.

use garchkit_metrics::Metric;

use super::grid::Grid;
use super::method::Method;
use crate::protocol::{Axis, Protocol, Role, Sweeps};

/// Under how many of an experiment's conditions a setting can change a score.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    None,
    Some,
    All,
}

/// The protocol of every condition.
pub struct Conditions(Vec<Protocol>);

impl Conditions {
    pub fn new(sweeps: &Sweeps) -> Self {
        let grid = Grid::new(sweeps);
        let protocol = |condition| sweeps.at(grid.positions(condition));
        Self((0..grid.condition_count()).map(protocol).collect())
    }

    /// The reach of a setting into an algorithm's scores by any of these metrics.
    pub fn reach(&self, axis: &Axis, method: &Method, metrics: &[Metric]) -> Reach {
        let is_measured = |&metric: &Metric| method.has(metric) && sees(metric, axis, method);
        if !metrics.iter().any(is_measured) {
            return Reach::None;
        }
        match self.0.iter().filter(|p| method.uses(axis.role, p)).count() {
            0 => Reach::None,
            count if count < self.0.len() => Reach::Some,
            _ => Reach::All,
        }
    }
}

/// False for the settings of other metrics, and for a framing that leaves the waveform as it is.
fn sees(metric: Metric, axis: &Axis, method: &Method) -> bool {
    match axis.role {
        Role::Metric(setting) => metric.settings().contains(&setting),
        Role::Framing => *method != Method::Noisy || metric.needs_coefficients(),
        Role::Input
        | Role::Fit
        | Role::Part(_)
        | Role::PresenceChoice
        | Role::NoiseChoice
        | Role::ParameterChoice => true,
    }
}
