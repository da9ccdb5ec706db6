//! Panels, and the figure that arranges them.

use crate::{Axis, HeatMap, Series};

/// One pair of axes and what they hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) title: String,
    pub(crate) series: Vec<Series>,
    pub(crate) heat_map: Option<HeatMap>,
    pub(crate) aspect: Option<f64>,
}

impl Panel {
    /// An empty panel. A plain string serves as an axis.
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            title: String::new(),
            series: Vec::new(),
            heat_map: None,
            aspect: None,
        }
    }

    /// Sets the text above the panel. It wraps to the panel's width, and at each `\n`.
    #[must_use]
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Adds a series, over the earlier ones.
    #[must_use]
    pub fn with(self, series: Series) -> Self {
        self.with_all([series])
    }

    /// Adds several series.
    #[must_use]
    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    /// Fills the panel with a heat map, under any series. The axes take its ranges, and are linear.
    #[must_use]
    pub fn heat_map(mut self, map: HeatMap) -> Self {
        (self.x.range, self.y.range) = (Some(map.x_range), Some(map.y_range));
        (self.x.is_log, self.y.is_log) = (false, false);
        self.heat_map = Some(map);
        self
    }

    /// Sets the height of the axes over their width, in place of 0.7 or a picture's own.
    #[must_use]
    pub fn aspect(mut self, height_over_width: f64) -> Self {
        self.aspect = Some(height_over_width).filter(|aspect| aspect.is_finite());
        self
    }
}

/// The printed width of a figure. Its text is 7 to 8 points at that size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// One journal column: 3.5 inches.
    Column,
    /// Two columns: 7.2 inches.
    Page,
}

/// A grid of panels.
///
/// One legend stands under the grid, unless the panels use one look for different things: then
/// each has its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    pub(crate) panels: Vec<Panel>,
    pub(crate) columns: usize,
    pub(crate) width: Width,
}

impl Figure {
    /// A single panel, one column wide.
    pub fn new(panel: Panel) -> Self {
        Self::grid(1, [panel])
    }

    /// Panels in rows of `columns`. Several columns take the page's width.
    pub fn grid(columns: usize, panels: impl IntoIterator<Item = Panel>) -> Self {
        let panels: Vec<Panel> = panels.into_iter().collect();
        let columns = columns.min(panels.len()).max(1);
        let width = if columns == 1 {
            Width::Column
        } else {
            Width::Page
        };
        Self {
            panels,
            columns,
            width,
        }
    }

    /// Sets the printed width.
    #[must_use]
    pub fn width(mut self, width: Width) -> Self {
        self.width = width;
        self
    }

    /// Puts (a), (b) and so on before the titles of the panels that have one.
    #[must_use]
    pub fn lettered(mut self) -> Self {
        let titled = self
            .panels
            .iter_mut()
            .filter(|panel| !panel.title.is_empty());
        for (panel, letter) in titled.zip('a'..='z') {
            panel.title = format!("({letter}) {}", panel.title);
        }
        self
    }
}
