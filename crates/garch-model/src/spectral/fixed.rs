//! Parameters that are given, and not fitted.

use crate::likelihood::TAIL_BOUNDS;
use crate::{Error, Order};

/// Values that a fit keeps, in every region, while it finds the best of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fixed {
    /// λmin, in units of |X|².
    pub lambda_min: Option<f64>,
    /// μ, in a model that has one.
    pub mu: Option<f64>,
    /// δ, in a model that has one.
    pub delta: Option<f64>,
    /// Student's ν, from 2.05 to 500. The other densities ignore it.
    pub degrees_of_freedom: Option<f64>,
}

impl Fixed {
    /// Checks that a model of this order can have these values.
    pub fn validate(&self, order: Order) -> Result<(), Error> {
        let (least_tail, most_tail) = TAIL_BOUNDS;
        let refusal = if self
            .lambda_min
            .is_some_and(|level| !(level.is_normal() && level > 0.0))
        {
            "λmin must be positive and finite"
        } else if self.mu.is_some() && order.innovation_lags != 1 {
            "a given μ needs exactly one innovation lag"
        } else if self.delta.is_some() && order.variance_lags != 1 {
            "a given δ needs exactly one variance lag"
        } else if !self.weights().all(|weight| weight >= 0.0) || self.persistence() > 1.0 {
            "μ and δ must be at least 0, and their sum at most 1"
        } else if (self.degrees_of_freedom)
            .is_some_and(|nu| !(least_tail..=most_tail).contains(&nu.recip()))
        {
            "ν must be from 2.05 to 500"
        } else {
            return Ok(());
        };
        Err(Error::Fixed(refusal))
    }

    pub(super) fn weights(&self) -> impl Iterator<Item = f64> {
        self.mu.into_iter().chain(self.delta)
    }

    /// The sum of the weights that are given.
    pub(super) fn persistence(&self) -> f64 {
        self.weights().sum()
    }
}
