//! The crate's matrix factorisations: `linfa-linalg`, or LAPACK under the `lapack` feature.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::Error;

fn failed(error: impl ToString) -> Error {
    Error::LinearAlgebra(error.to_string())
}

#[cfg(not(feature = "lapack"))]
mod backend {
    use linfa_linalg::cholesky::SolveCInplace;
    use linfa_linalg::eigh::EighInto;

    use super::{Array1, Array2, Axis, Error, failed};

    pub(super) fn eigen(symmetric: Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
        symmetric.eigh_into().map_err(failed)
    }

    pub(crate) fn solve(
        mut positive: Array2<f64>,
        right: Array1<f64>,
    ) -> Result<Array1<f64>, Error> {
        let solution = positive.solvec_into(right.insert_axis(Axis(1)));
        Ok(solution.map_err(failed)?.remove_axis(Axis(1)))
    }
}

#[cfg(feature = "lapack")]
mod backend {
    use ndarray_linalg::{Eigh, SolveC, UPLO};

    use super::{Array1, Array2, Error, failed};

    // ndarray-linalg's `openblas-system` feature would link the same library, but only after
    // compiling an HTTPS client for a download that it never makes.
    #[allow(unsafe_code, reason = "the block declares nothing")]
    #[link(name = "openblas")]
    unsafe extern "C" {}

    pub(super) fn eigen(symmetric: Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
        symmetric.eigh(UPLO::Lower).map_err(failed)
    }

    pub(crate) fn solve(positive: Array2<f64>, right: Array1<f64>) -> Result<Array1<f64>, Error> {
        positive.solvec_into(right).map_err(failed)
    }
}

/// Solves a system whose matrix is positive definite.
pub(crate) use backend::solve;

/// Up to `rank` leading right singular vectors of `samples`, as rows; fewer if it has fewer.
pub(crate) fn principal_directions(
    samples: ArrayView2<f64>,
    rank: usize,
) -> Result<Array2<f64>, Error> {
    // Subspace iteration on a few spare directions costs far less than a full decomposition.
    const SPARE: usize = 6;
    const ITERATIONS: usize = 10;
    let scatter = samples.t().dot(&samples);
    let mut directions = Array2::from_shape_fn((rank + SPARE, scatter.nrows()), |(row, column)| {
        // Any start will do that has no symmetry.
        (((row + 1) * (column + 1) * (column + row + 7)) as f64).sin()
    });
    for _ in 0..ITERATIONS {
        directions = orthonormal_rows(directions.dot(&scatter).view());
    }
    if directions.is_empty() {
        return Ok(directions);
    }
    let (values, vectors) = backend::eigen(directions.dot(&scatter).dot(&directions.t()))?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order.truncate(rank);
    Ok(vectors.select(Axis(1), &order).t().dot(&directions))
}

/// Gram-Schmidt. A row that adds nothing to those before it is dropped.
pub(crate) fn orthonormal_rows(rows: ArrayView2<f64>) -> Array2<f64> {
    const DEPENDENT: f64 = 1e-6;
    let mut basis = Array2::zeros((0, rows.ncols()));
    for row in rows.rows() {
        let mut rest = row.to_owned();
        for earlier in basis.rows() {
            let overlap = earlier.dot(&rest);
            rest.scaled_add(-overlap, &earlier);
        }
        let norm = rest.dot(&rest).sqrt();
        if norm > DEPENDENT * row.dot(&row).sqrt() {
            basis.push_row((rest / norm).view()).expect("equal lengths");
        }
    }
    basis
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn solves_a_positive_definite_system() {
        let solution = solve(array![[4.0, 1.0], [1.0, 3.0]], array![6.0, 7.0]).unwrap();
        assert!(
            (solution - array![1.0, 2.0])
                .iter()
                .all(|error| error.abs() < 1e-12)
        );
        assert!(solve(array![[1.0, 2.0], [2.0, 1.0]], array![1.0, 1.0]).is_err());
    }

    #[test]
    fn finds_known_singular_vectors_in_order_and_no_more_than_exist() {
        let samples = array![
            [0.0, 0.0, 1.0, 0.0],
            [3.0, 4.0, 0.0, 0.0],
            [-6.0, -8.0, 0.0, 0.0]
        ];
        let found = principal_directions(samples.view(), 3)
            .unwrap()
            .mapv(f64::abs);
        let expected = array![[0.6, 0.8, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        assert_eq!(found.dim(), expected.dim());
        assert!((found - expected).iter().all(|error| error.abs() < 1e-9));
    }
}
