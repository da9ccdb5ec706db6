//! Colours, dashes and markers.

use plotters::style::RGBColor;

/// Okabe and Ito's colour-blind-safe palette, with indigo for its yellow, which paper cannot show.
const PALETTE: [RGBColor; 9] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(0, 0, 0),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(120, 120, 120),
];
pub(crate) const GREY: RGBColor = PALETTE[8];

/// The pattern of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dash {
    /// Unbroken.
    Solid,
    /// Dashes.
    Dashed,
    /// Dashes and dots in turn.
    DashDot,
    /// Dots.
    Dotted,
    /// Long dashes.
    LongDashed,
}

impl Dash {
    const ALL: [Self; 5] = [
        Self::Solid,
        Self::Dashed,
        Self::DashDot,
        Self::Dotted,
        Self::LongDashed,
    ];

    /// Lengths of ink and gap in turn, in points.
    pub(crate) fn pattern(self) -> &'static [f64] {
        match self {
            Self::Solid => &[],
            Self::Dashed => &[3.6, 2.0],
            Self::DashDot => &[4.6, 1.6, 1.0, 1.6],
            Self::Dotted => &[1.0, 1.6],
            Self::LongDashed => &[7.5, 2.0],
        }
    }
}

/// The shape that marks a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// A circle.
    Circle,
    /// A square.
    Square,
    /// A triangle that points up.
    TriangleUp,
    /// A square on its corner.
    Diamond,
    /// A triangle that points down.
    TriangleDown,
    /// A triangle that points left.
    TriangleLeft,
    /// A triangle that points right.
    TriangleRight,
}

impl Marker {
    const ALL: [Self; 7] = [
        Self::Circle,
        Self::Square,
        Self::TriangleUp,
        Self::Diamond,
        Self::TriangleDown,
        Self::TriangleLeft,
        Self::TriangleRight,
    ];

    /// The corners around the centre, scaled so that all shapes look as large as a unit circle,
    /// which has none.
    pub(crate) fn corners(self) -> Option<impl Iterator<Item = (f64, f64)>> {
        let (count, radius, first_degrees) = match self {
            Self::Circle => return None,
            Self::Square => (4, 1.25, 45.0),
            Self::Diamond => (4, 1.3, 0.0),
            Self::TriangleUp => (3, 1.4, -90.0),
            Self::TriangleDown => (3, 1.4, 90.0),
            Self::TriangleLeft => (3, 1.4, 180.0),
            Self::TriangleRight => (3, 1.4, 0.0),
        };
        Some((0..count).map(move |corner| {
            let degrees = first_degrees + 360.0 * f64::from(corner) / f64::from(count);
            let (sin, cos) = degrees.to_radians().sin_cos();
            (radius * cos, radius * sin)
        }))
    }
}

/// How a series looks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Look {
    pub color: RGBColor,
    pub dash: Dash,
    pub marker: Marker,
    pub is_hollow: bool,
    pub line_width: f64,
}

impl Look {
    /// The cycles have coprime lengths, so 35 styles differ even in grey.
    pub fn numbered(style: usize) -> Self {
        Self {
            color: color(style),
            dash: Dash::ALL[style % Dash::ALL.len()],
            marker: Marker::ALL[style % Marker::ALL.len()],
            is_hollow: false,
            line_width: 1.0,
        }
    }
}

pub(crate) fn color(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}
