//! Elementary operations on a two-dimensional array.

use ndarray::{Array2, ArrayView2, Axis, s};

pub(crate) type Plane = Array2<f32>;

/// What lies beyond a plane's edges.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Constant(f32),
    Replicate,
    Reflect,
}

impl Edge {
    /// The index that stands for `index` on an axis of `len`; `None` for a constant.
    fn resolve(self, index: isize, len: usize) -> Option<usize> {
        let len = len as isize;
        let inside = match self {
            _ if (0..len).contains(&index) => index,
            Self::Constant(_) => return None,
            Self::Replicate => index.clamp(0, len - 1),
            Self::Reflect => {
                let folded = index.rem_euclid(2 * len);
                folded.min(2 * len - 1 - folded)
            }
        };
        Some(inside as usize)
    }
}

/// The part of `plane` of `shape` whose first element is at `corner`, which may lie outside.
pub(crate) fn cut(
    plane: &Plane,
    corner: (isize, isize),
    shape: (usize, usize),
    edge: Edge,
) -> Plane {
    let (rows, columns) = plane.dim();
    let fill = if let Edge::Constant(value) = edge {
        value
    } else {
        0.0
    };
    let clamp = |column: isize| (column - corner.1).clamp(0, shape.1 as isize) as usize;
    let (inside_start, inside_end) = (clamp(0), clamp(columns as isize));
    let plane = plane.as_standard_layout();
    let values = plane.as_slice().expect("standard layout");
    let mut out = Vec::with_capacity(shape.0 * shape.1);
    for row in 0..shape.0 {
        let Some(row) = edge.resolve(corner.0 + row as isize, rows) else {
            out.resize(out.len() + shape.1, fill);
            continue;
        };
        let source = &values[row * columns..][..columns];
        let outside = |column: usize| {
            let column = edge.resolve(corner.1 + column as isize, columns);
            column.map_or(fill, |column| source[column])
        };
        out.extend((0..inside_start).map(outside));
        if inside_start < inside_end {
            let first = (corner.1 + inside_start as isize) as usize;
            out.extend_from_slice(&source[first..][..inside_end - inside_start]);
        }
        out.extend((inside_end..shape.1).map(outside));
    }
    Plane::from_shape_vec(shape, out).expect("one value for each place")
}

/// The square that reaches `reach` pixels each way from `centre`.
pub(crate) fn around(plane: &Plane, centre: (usize, usize), reach: usize, edge: Edge) -> Plane {
    let corner = (
        centre.0 as isize - reach as isize,
        centre.1 as isize - reach as isize,
    );
    cut(plane, corner, (2 * reach + 1, 2 * reach + 1), edge)
}

/// At each pixel, the value found `offset` away.
pub(crate) fn shifted(plane: &Plane, offset: (isize, isize), edge: Edge) -> Plane {
    cut(plane, offset, plane.dim(), edge)
}

/// Reverses the order of the rows (axis 0) or the columns (axis 1), and keeps the standard layout.
pub(crate) fn mirror(plane: &mut Plane, axis: Axis) {
    let columns = plane.ncols();
    let values = plane.as_slice_mut().expect("standard layout");
    if axis == Axis(0) {
        values.reverse();
    }
    values.chunks_exact_mut(columns).for_each(<[f32]>::reverse);
}

/// A view with the rows, the columns or both in reverse order.
pub(crate) fn mirrored(plane: ArrayView2<'_, f32>, steps: (isize, isize)) -> ArrayView2<'_, f32> {
    plane.slice_move(s![..;steps.0, ..;steps.1])
}

/// The four ways to mirror a plane, as the steps that [`mirrored`] takes.
pub(crate) const MIRRORS: [(isize, isize); 4] = [(1, 1), (-1, 1), (1, -1), (-1, -1)];

/// The mean over the square of `side` around each pixel.
///
/// Near an edge the square slides inwards, so every mean rests on the same number of pixels.
pub(crate) fn box_mean(plane: &Plane, side: usize) -> Plane {
    let (rows, columns) = plane.dim();
    let (height, width) = (side.min(rows), side.min(columns));
    let scale = 1.0 / (height * width) as f64;
    let plane = plane.as_standard_layout();
    let values = plane.as_slice().expect("standard layout");
    let row_of = |row: usize| &values[row * columns..][..columns];

    // Running sums are kept in f64: in f32 a bright spot would leave a trail of rounding errors.
    let mut column_sums = vec![0.0; columns];
    let mut prefix = vec![0.0; columns + 1];
    let mut means = vec![0.0; columns];
    let mut out = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        for (sum, &value) in column_sums.iter_mut().zip(row_of(row)) {
            *sum += f64::from(value);
        }
        let Some(top) = (row + 1).checked_sub(height) else {
            continue;
        };
        let mut total = 0.0;
        for (prefix, sum) in prefix[1..].iter_mut().zip(&column_sums) {
            total += sum;
            *prefix = total;
        }
        let (first, last) = (width / 2, width / 2 + columns - width);
        for (mean, (end, start)) in means[first..]
            .iter_mut()
            .zip(prefix[width..].iter().zip(&prefix))
        {
            *mean = ((end - start) * scale) as f32;
        }
        let ends = (means[first], means[last]);
        means[..first].fill(ends.0);
        means[last..].fill(ends.1);

        let rows_served = if row + 1 == rows {
            rows
        } else {
            top + height / 2 + 1
        };
        while out.len() < rows_served * columns {
            out.extend_from_slice(&means);
        }
        for (sum, &value) in column_sums.iter_mut().zip(row_of(top)) {
            *sum -= f64::from(value);
        }
    }
    Plane::from_shape_vec((rows, columns), out).expect("one mean for each pixel")
}

/// The middle value of a list that is not empty.
pub(crate) fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn box_mean_equals_the_mean_of_the_slid_square() {
        for (rows, columns, side) in [(1, 1, 3), (4, 9, 5), (12, 7, 3), (9, 9, 4), (6, 5, 20)] {
            let plane =
                Plane::from_shape_fn((rows, columns), |(r, c)| ((r * 31 + c * 17) % 13) as f32);
            let span = |at: usize, len: usize| {
                let side = side.min(len);
                let start = at.saturating_sub(side / 2).min(len - side);
                start..start + side
            };
            for ((row, column), mean) in box_mean(&plane, side).indexed_iter() {
                let square = plane.slice(s![span(row, rows), span(column, columns)]);
                assert!((mean - square.mean().unwrap()).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn cut_extends_each_kind_of_edge() {
        let plane = array![[1.0, 2.0, 3.0]];
        let row = |edge| {
            cut(&plane, (0, -2), (1, 7), edge)
                .into_raw_vec_and_offset()
                .0
        };
        assert_eq!(
            row(Edge::Constant(9.0)),
            [9.0, 9.0, 1.0, 2.0, 3.0, 9.0, 9.0]
        );
        assert_eq!(row(Edge::Replicate), [1.0, 1.0, 1.0, 2.0, 3.0, 3.0, 3.0]);
        assert_eq!(row(Edge::Reflect), [2.0, 1.0, 1.0, 2.0, 3.0, 3.0, 2.0]);
        assert_eq!(cut(&plane, (5, 9), (1, 1), Edge::Replicate), array![[3.0]]);
    }
}
