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
    /// A parameter was given a value that the model cannot have.
    #[error("cannot fix the parameters: {0}")]
    Fixed(&'static str),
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
    /// The likelihood has no peak, but grows as the variance falls to zero.
    #[error(
        "so many values are equal that a Student-t fit's variance collapses to zero; fit Gaussian innovations, or a coarser series"
    )]
    Collapse,
    /// Squares of the series would overflow or underflow.
    #[error("the series' standard deviation is outside 1e-100 to 1e100; rescale it")]
    Scale,
    /// The data hold a NaN or an infinity.
    #[error("the data are not finite at index {0}")]
    NotFinite(usize),
    /// The value at this place has no time, though others have.
    #[error("{0} has a value but no date that can be read")]
    Undated(String),
    /// The dates, of which this place has one, cannot be read, or can be read in two orders.
    #[error(
        "the order of the dates cannot be told, as in {0}; write them as 2024-01-31, or if the oldest \
         is first give --keep-order (in Python, pass the values without their index)"
    )]
    DoubtfulDates(String),
    /// Two values are from one time.
    #[error(
        "{repeat} repeats the date of {first}; keep one series, with one row for each date, \
         or give --keep-order (in Python, pass the values without their index)"
    )]
    RepeatedDate {
        /// The place of the earlier row.
        first: String,
        /// The place of the first row that repeats a date.
        repeat: String,
    },
    /// A price has no logarithm.
    #[error(
        "{place}: the price {price} is not positive; \
         if these are returns, leave out --prices (in Python, prices=True)"
    )]
    Price {
        /// Where it stands.
        place: String,
        /// Its value.
        price: f64,
    },
    /// The series has stopped moving, in the run that is described.
    #[error("the series ends in {0}, so its variance would collapse; remove those rows")]
    StaleEnd(String),
}
