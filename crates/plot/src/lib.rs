//! The figures that garchkit draws, sized for a journal page.
//!
//! A [`Figure`] is a grid of [`Panel`]s. A panel has two [`Axis`] values and holds [`Series`],
//! optionally over a [`HeatMap`]. Ranges, ticks, margins, the legend and colour bars follow from
//! the data. Series differ in dashes and markers as well as in colour, and the legend lies outside
//! the axes. Any data can be drawn: a point that is not finite, or not positive on a logarithmic
//! axis, leaves a gap, and dense series are thinned to what the page can show.
//!
//! A figure is drawn once, as SVG. PNG and PDF are made from that, in an embedded font, so the same
//! figure gives the same bytes whatever fonts are installed.
//!
//! ```
//! use garchkit_plot::{Axis, Figure, Panel, Series};
//!
//! let ours = Series::line_with_markers([(0.0, 2.66), (5.0, 3.10)])
//!     .intervals([(2.6, 2.7), (3.0, 3.2)])
//!     .label("GARCH");
//! let published = Series::markers([(0.0, 2.55), (5.0, 2.98)]).style(0).hollow().label("Published");
//! let panel = Panel::new(Axis::new("Input SNR (dB)").ticks([0.0, 5.0]), "PESQ");
//! let figure = Figure::new(panel.with(ours).with(published));
//! assert!(figure.to_svg().contains("Input SNR (dB)"));
//! assert!(figure.to_png().starts_with(b"\x89PNG"));
//! ```

mod axis;
mod export;
mod figure;
mod heat_map;
mod render;
mod series;
mod signal;
mod style;

pub use axis::Axis;
pub use export::Format;
pub use figure::{Figure, Panel, Width};
pub use heat_map::{ColorMap, ColorScale, HeatMap};
pub use series::Series;
pub use signal::SignalSketch;
pub use style::{Dash, Marker};
