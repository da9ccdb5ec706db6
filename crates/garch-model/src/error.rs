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
    /// The data hold a NaN or an infinity.
    #[error("the data are not finite at index {0}")]
    NotFinite(usize),
}
