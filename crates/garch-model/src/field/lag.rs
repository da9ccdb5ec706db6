//! The neighbours that a pixel's variance depends on.

/// How far back a neighbour lies along each axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lag {
    /// Layers before.
    pub layers: usize,
    /// Rows above.
    pub rows: usize,
    /// Columns to the left.
    pub columns: usize,
}

impl Lag {
    /// The neighbours to the left and above.
    pub const AXIAL: [Self; 2] = [Self::new(0, 0, 1), Self::new(0, 1, 0)];

    /// The corners of the unit cube. The first three lie in the site's own layer.
    pub const CUBE: [Self; 7] = [
        Self::new(0, 0, 1),
        Self::new(0, 1, 0),
        Self::new(0, 1, 1),
        Self::new(1, 0, 0),
        Self::new(1, 0, 1),
        Self::new(1, 1, 0),
        Self::new(1, 1, 1),
    ];

    /// The neighbour at `[layer − layers, row − rows, column − columns]`.
    pub const fn new(layers: usize, rows: usize, columns: usize) -> Self {
        Self {
            layers,
            rows,
            columns,
        }
    }
}

/// What one neighbour adds to the conditional variance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Term {
    /// Where the neighbour lies.
    pub lag: Lag,
    /// `a`, the weight of its squared innovation.
    pub arch: f64,
    /// `b`, the weight of its conditional variance.
    pub garch: f64,
}
