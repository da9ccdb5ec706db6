//! Arrays drawn in colour.

use ndarray::{Array2, ArrayView2, s};

/// More cells along a side than a page can show.
const MAX_CELLS: usize = 2048;

/// A sequence of colours. Each grows steadily lighter, so it can be read in grey.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ColorMap {
    /// Purple through green to yellow.
    #[default]
    Viridis,
    /// Black through red to pale yellow.
    Magma,
    /// Black to white.
    Grey,
}

impl ColorMap {
    /// The colour at `fraction` of the way from low to high.
    pub(crate) fn rgb(self, fraction: f64) -> [u8; 3] {
        match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(fraction).as_array(),
            Self::Magma => colorous::MAGMA.eval_continuous(fraction).as_array(),
            Self::Grey => [(fraction * 255.0).round() as u8; 3],
        }
    }
}

/// Maps values to colours, and labels the colour bar.
///
/// Neighbours in a row that have equal scales share one bar. An empty label gives no bar.
#[derive(Debug, Clone, PartialEq)]
pub struct ColorScale {
    pub(crate) label: String,
    pub(crate) range: (f64, f64),
    pub(crate) map: ColorMap,
}

impl ColorScale {
    /// A scale from `low` to `high`. Values beyond take the end colours.
    pub fn new(label: impl Into<String>, low: f64, high: f64) -> Self {
        Self {
            label: label.into(),
            range: (low, high),
            map: ColorMap::default(),
        }
    }

    /// A scale from the least to the greatest of the finite `values`.
    pub fn spanning<'a>(
        label: impl Into<String>,
        values: impl IntoIterator<Item = &'a f32>,
    ) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &value| {
            (low.min(value), high.max(value))
        });
        Self::new(label, low.into(), high.into())
    }

    /// Chooses the colours.
    #[must_use]
    pub fn color_map(mut self, map: ColorMap) -> Self {
        self.map = map;
        self
    }
}

/// How cells are merged when an array has more of them than the page has pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Pooling {
    Mean,
    Max,
}

/// An array of values in colour. NaN marks a cell with no value, drawn in pale grey.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    /// Rows from the top, columns from the left.
    cells: Array2<f32>,
    /// The coordinates of the left and right edges.
    pub(crate) x_range: (f64, f64),
    /// The coordinates of the bottom and top edges.
    pub(crate) y_range: (f64, f64),
    pub(crate) scale: ColorScale,
    /// Height over width, if the cells must be square.
    pub(crate) aspect: Option<f64>,
    pooling: Pooling,
}

impl HeatMap {
    /// `values[[i, j]]` at the i-th x and the j-th y, as in a spectrogram of frames × bins.
    /// The ranges give the outer edges.
    pub fn new(
        values: ArrayView2<f32>,
        x_range: (f64, f64),
        y_range: (f64, f64),
        scale: ColorScale,
    ) -> Self {
        let cells = pooled(
            values.t().slice(s![..;-1, ..]),
            (MAX_CELLS, MAX_CELLS),
            Pooling::Mean,
        );
        Self {
            cells,
            x_range,
            y_range,
            scale,
            aspect: None,
            pooling: Pooling::Mean,
        }
    }

    /// A picture of rows × columns, with square pixels and row 0 on top.
    /// Pixel `[[row, column]]` is centred on x = column, y = row.
    pub fn image(pixels: ArrayView2<f32>, scale: ColorScale) -> Self {
        Self::picture(pixels, scale, Pooling::Mean)
    }

    /// As [`image`](Self::image), but a large picture is shrunk by maxima and not by means, so that
    /// the narrow peaks of a score map survive.
    pub fn image_of_peaks(pixels: ArrayView2<f32>, scale: ColorScale) -> Self {
        Self::picture(pixels, scale, Pooling::Max)
    }

    fn picture(pixels: ArrayView2<f32>, scale: ColorScale, pooling: Pooling) -> Self {
        let (rows, columns) = (pixels.nrows().max(1) as f64, pixels.ncols().max(1) as f64);
        Self {
            cells: pooled(pixels, (MAX_CELLS, MAX_CELLS), pooling),
            x_range: (-0.5, columns - 0.5),
            y_range: (rows - 0.5, -0.5),
            scale,
            aspect: Some(rows / columns),
            pooling,
        }
    }

    /// The cells, merged to at most `limit` rows and columns.
    pub(crate) fn cells_within(&self, limit: (usize, usize)) -> Array2<f32> {
        pooled(self.cells.view(), limit, self.pooling)
    }
}

fn pooled(cells: ArrayView2<f32>, limit: (usize, usize), pooling: Pooling) -> Array2<f32> {
    let (rows, columns) = cells.dim();
    let shape = (rows.min(limit.0), columns.min(limit.1));
    if shape == cells.dim() {
        return cells.to_owned();
    }
    Array2::from_shape_fn(shape, |(row, column)| {
        let block_rows = row * rows / shape.0..(row + 1) * rows / shape.0;
        let block_columns = column * columns / shape.1..(column + 1) * columns / shape.1;
        let block = block_rows.flat_map(|row| {
            block_columns
                .clone()
                .map(move |column| cells[[row, column]])
        });
        let known = block.filter(|value| !value.is_nan());
        match pooling {
            Pooling::Max => known.fold(f32::NAN, f32::max),
            Pooling::Mean => {
                let (sum, count) =
                    known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                sum / count
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn pooling_skips_missing_cells() {
        let cells = array![
            [1.0, 3.0, f32::NAN, f32::NAN],
            [f32::NAN, 8.0, f32::NAN, f32::NAN]
        ];
        for (pooling, expected) in [(Pooling::Mean, 4.0), (Pooling::Max, 8.0)] {
            let merged = pooled(cells.view(), (1, 2), pooling);
            assert_eq!(merged[[0, 0]], expected);
            assert!(merged[[0, 1]].is_nan());
        }
    }

    #[test]
    fn the_first_bin_of_a_spectrogram_is_at_the_bottom() {
        let frames = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
        let map = HeatMap::new(
            frames.view(),
            (0.0, 1.0),
            (0.0, 1.0),
            ColorScale::new("", 0.0, 1.0),
        );
        assert_eq!(map.cells, array![[2.0, 4.0, 6.0], [1.0, 3.0, 5.0]]);
    }
}
