//! Small positive definite systems, whose failure to factor is itself an answer.

/// A pivot this small beside its diagonal entry is rounding error: the matrix is singular.
const LEAST_RELATIVE_PIVOT: f64 = 1e-13;

/// The factor L of A = L·Lᵀ.
pub(crate) struct Cholesky {
    size: usize,
    lower: Vec<f64>,
}

impl Cholesky {
    /// Factors the matrix with the given entries; `None` unless it is positive definite.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut lower = vec![0.0; size * size];
        for i in 0..size {
            for j in 0..=i {
                let known: f64 = (0..j)
                    .map(|k| lower[i * size + k] * lower[j * size + k])
                    .sum();
                let entry = entry(i, j);
                lower[i * size + j] = if j < i {
                    (entry - known) / lower[j * size + j]
                } else if entry - known > LEAST_RELATIVE_PIVOT * entry.abs() {
                    (entry - known).sqrt()
                } else {
                    return None;
                };
            }
        }
        Some(Self { size, lower })
    }

    /// The x for which A·x = `right_side`.
    pub fn solve(&self, right_side: Vec<f64>) -> Vec<f64> {
        let Self { size, lower } = self;
        let mut x = right_side;
        for i in 0..*size {
            let known: f64 = (0..i).map(|k| lower[i * size + k] * x[k]).sum();
            x[i] = (x[i] - known) / lower[i * size + i];
        }
        for i in (0..*size).rev() {
            let known: f64 = (i + 1..*size).map(|k| lower[k * size + i] * x[k]).sum();
            x[i] = (x[i] - known) / lower[i * size + i];
        }
        x
    }
}
