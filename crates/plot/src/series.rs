//! The data in a panel.

use crate::style::{self, Dash, Look, Marker};

const THIN_LINE_WIDTH: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Line,
    LineWithMarkers,
    Markers,
    Scatter,
    Band { opacity: f64 },
    Bars { width: f64 },
    Guide(Guide),
}

/// A straight line across the whole panel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Guide {
    Horizontal(f64),
    Vertical(f64),
    Diagonal,
}

/// Points `(x, y)`, and the way to draw them.
///
/// Unless [`style`](Self::style) is set, a panel numbers its series in order, not counting guides
/// and grey series.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub(crate) kind: Kind,
    pub(crate) points: Vec<(f64, f64)>,
    /// The lower and upper end, in y, of each point's interval. It may be empty.
    pub(crate) intervals: Vec<(f64, f64)>,
    pub(crate) label: Option<String>,
    style: Option<usize>,
    color: Option<usize>,
    dash: Option<Dash>,
    marker: Option<Marker>,
    is_grey: bool,
    is_hollow: bool,
    is_thin: bool,
}

impl Series {
    fn new(kind: Kind, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            kind,
            points: points.into_iter().collect(),
            intervals: Vec::new(),
            label: None,
            style: None,
            color: None,
            dash: None,
            marker: None,
            is_grey: false,
            is_hollow: false,
            is_thin: false,
        }
    }

    /// A line through the points, in their order.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Line, points)
    }

    /// A line with a marker on each point.
    pub fn line_with_markers(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::LineWithMarkers, points)
    }

    /// A marker on each of a few points.
    pub fn markers(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Markers, points)
    }

    /// A small dot on each of any number of points.
    pub fn scatter(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Scatter, points)
    }

    /// A translucent band through `(x, low, high)`, in order of x.
    pub fn band(spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::filled(0.25, spans)
    }

    pub(crate) fn filled(opacity: f64, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (points, intervals): (Vec<_>, Vec<_>) = spans
            .into_iter()
            .map(|(x, low, high)| ((x, low), (low, high)))
            .unzip();
        Self::new(Kind::Band { opacity }, points).intervals(intervals)
    }

    /// A bar from zero to each point, `width` wide in the units of x.
    pub fn bars(points: impl IntoIterator<Item = (f64, f64)>, width: f64) -> Self {
        Self::new(Kind::Bars { width }, points)
    }

    /// Bars of the probability density of `values`, in equal bins from `low` to `high`.
    /// Values beyond count towards the total.
    pub fn histogram(
        values: impl IntoIterator<Item = f64>,
        (low, high): (f64, f64),
        bins: usize,
    ) -> Self {
        let width = (high - low) / bins as f64;
        let mut counts = vec![0.0; bins];
        let mut total = 0.0;
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            total += 1.0;
            if (low..=high).contains(&value) && bins > 0 {
                counts[(((value - low) / width) as usize).min(bins - 1)] += 1.0;
            }
        }
        let centres = (0..bins).map(|bin| low + (bin as f64 + 0.5) * width);
        Self::bars(
            centres.zip(counts.iter().map(|count| count / (total * width))),
            width,
        )
    }

    /// The outline of the box with these opposite corners.
    pub fn rectangle((x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> Self {
        Self::line([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]).dash(Dash::Solid)
    }

    /// A grey guide across the panel at height `y`.
    pub fn horizontal(y: f64) -> Self {
        Self::guide(Guide::Horizontal(y))
    }

    /// A grey guide across the panel at `x`.
    pub fn vertical(x: f64) -> Self {
        Self::guide(Guide::Vertical(x))
    }

    /// A grey guide along y = x, as in a Q-Q plot.
    pub fn diagonal() -> Self {
        Self::guide(Guide::Diagonal)
    }

    fn guide(guide: Guide) -> Self {
        Self::new(Kind::Guide(guide), [])
            .grey()
            .thin()
            .dash(Dash::Dashed)
    }

    /// Gives each point an interval `(low, high)` in y: a band along a plain line, else a whisker.
    #[must_use]
    pub fn intervals(mut self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.intervals = intervals.into_iter().collect();
        self
    }

    /// Names the series in the legend.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Takes the colour, dashes and marker of style `number`, counted from 0.
    #[must_use]
    pub fn style(mut self, number: usize) -> Self {
        self.style = Some(number);
        self
    }

    /// Takes only the colour of style `number`.
    #[must_use]
    pub fn color(mut self, number: usize) -> Self {
        self.color = Some(number);
        self
    }

    /// Overrides the style's dashes.
    #[must_use]
    pub fn dash(mut self, dash: Dash) -> Self {
        self.dash = Some(dash);
        self
    }

    /// Overrides the style's marker.
    #[must_use]
    pub fn marker(mut self, marker: Marker) -> Self {
        self.marker = Some(marker);
        self
    }

    /// Draws in grey, for context rather than results.
    #[must_use]
    pub fn grey(mut self) -> Self {
        self.is_grey = true;
        self
    }

    /// Draws markers as outlines, a little larger, so that what lies under them shows.
    #[must_use]
    pub fn hollow(mut self) -> Self {
        self.is_hollow = true;
        self
    }

    /// Halves the line's width, for long or rough series.
    #[must_use]
    pub fn thin(mut self) -> Self {
        self.is_thin = true;
        self
    }

    /// The series' look. If it needs an automatic style, it takes `next_style` and advances it.
    pub(crate) fn look(&self, next_style: &mut usize) -> Look {
        let mut look = Look::numbered(match self.style {
            Some(number) => number,
            None if self.is_grey => 0,
            None => std::mem::replace(next_style, *next_style + 1),
        });
        if let Some(number) = self.color {
            look.color = style::color(number);
        } else if self.is_grey {
            look.color = style::GREY;
        }
        look.dash = self.dash.unwrap_or(look.dash);
        look.marker = self.marker.unwrap_or(look.marker);
        look.is_hollow = self.is_hollow;
        if self.is_thin {
            look.line_width = THIN_LINE_WIDTH;
        }
        look
    }

    /// The values that an automatic x axis must cover.
    pub(crate) fn x_values(&self) -> impl Iterator<Item = f64> {
        let (half_width, guide) = match self.kind {
            Kind::Bars { width } => (width / 2.0, None),
            Kind::Guide(Guide::Vertical(x)) => (0.0, Some(x)),
            _ => (0.0, None),
        };
        let edges = self
            .points
            .iter()
            .flat_map(move |&(x, _)| [x - half_width, x + half_width]);
        edges.chain(guide)
    }

    /// The values that an automatic y axis must cover.
    pub(crate) fn y_values(&self) -> impl Iterator<Item = f64> {
        let base = match self.kind {
            Kind::Bars { .. } => Some(0.0),
            Kind::Guide(Guide::Horizontal(y)) => Some(y),
            _ => None,
        };
        let ends = self.intervals.iter().flat_map(|&(low, high)| [low, high]);
        self.points.iter().map(|&(_, y)| y).chain(ends).chain(base)
    }
}
