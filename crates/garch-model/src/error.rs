use crate::Order;

/// Why a model could not be fitted or run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The order is out of range.
    #[error(
        "a model takes 1 to {max} innovation lags and 0 to {max} variance lags, not {} and {}",
        .0.innovation_lags, .0.variance_lags, max = Order::MAX_LAGS
    )]
    Order(Order),
    /// Given parameters break the model's constraints.
    #[error("invalid parameters: {0}")]
    Parameters(&'static str),
    /// The spectrum cannot be divided as asked.
    #[error("invalid regions: {0}")]
    Regions(&'static str),
    /// The presence mask does not match the spectrum.
    #[error(
        "the spectrum has {spectrum:?} frames and bins, but the presence mask has {presence:?}"
    )]
    Shape {
        /// The spectrum's frames and bins.
        spectrum: (usize, usize),
        /// The mask's frames and bins.
        presence: (usize, usize),
    },
    /// Nothing in the spectrum bears on the parameters.
    #[error("no coefficient after the first frame holds speech")]
    NoSpeech,
    /// The series has too few observations for the model.
    #[error(
        "the series is too short: it has {length} values, and this model needs at least {needed}"
    )]
    TooShort {
        /// The number of observations.
        length: usize,
        /// The least that would do.
        needed: usize,
    },
    /// Every observation has this value.
    #[error("the series is constant (every value is {0}), so it has no variance to model")]
    Constant(f64),
    /// Squares of the series would overflow or underflow.
    #[error("the series' standard deviation is outside 1e-100 to 1e100; rescale it")]
    Scale,
    /// The data hold a NaN or an infinity.
    #[error("the data are not finite at index {0}")]
    NotFinite(usize),
}
