//! What an axis shows.

/// One axis of a panel. A plain string serves as a linear axis that spans the data.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) is_log: bool,
    pub(crate) range: Option<(f64, f64)>,
    pub(crate) ticks: Ticks,
    pub(crate) hides_numbers: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Ticks {
    #[default]
    Automatic,
    At(Vec<f64>),
    Categories(Vec<String>),
}

impl Axis {
    /// A linear axis. The label should give the unit, as in `Time (s)`.
    pub fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..Self::default()
        }
    }

    /// An axis with neither label nor ticks, as for a picture.
    pub fn hidden() -> Self {
        Self::default().ticks([])
    }

    /// Makes the axis logarithmic.
    #[must_use]
    pub fn log(mut self) -> Self {
        self.is_log = true;
        self
    }

    /// Fixes the values at the left and right, or at the bottom and top. Data beyond is clipped.
    #[must_use]
    pub fn range(mut self, start: f64, end: f64) -> Self {
        self.range = Some((start, end));
        self
    }

    /// Puts the ticks at these values, leaving out numbers that would collide.
    #[must_use]
    pub fn ticks(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.ticks = Ticks::At(values.into_iter().collect());
        self
    }

    /// Names the positions 0, 1, 2 and so on. A vertical axis lists them from the top.
    #[must_use]
    pub fn categories(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ticks = Ticks::Categories(names.into_iter().map(Into::into).collect());
        self
    }

    /// Keeps the ticks but drops their numbers, for a panel that shares its neighbour's axis.
    #[must_use]
    pub fn without_numbers(mut self) -> Self {
        self.hides_numbers = true;
        self
    }
}

impl<T: Into<String>> From<T> for Axis {
    fn from(label: T) -> Self {
        Self::new(label)
    }
}
