//! The quadratic form `b′G⁻¹b` at every pixel at once.

use ndarray::Zip;

use crate::plane::Plane;

/// The pairs `(i, j)` with `j ≤ i < size`, in the order in which a lower triangle is stored.
pub(crate) fn lower_triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

/// Adds `b′G⁻¹b` to `total`, less the same form of the first `skipped` elements alone.
///
/// Gaussian elimination splits the form into one square for each element, given those before it.
/// An element that those before it explain, as happens at a mask's edge, adds nothing.
pub(crate) fn add_form(
    total: &mut Plane,
    mut gram: Vec<Plane>,
    mut vector: Vec<Plane>,
    skipped: usize,
) {
    let at = |i: usize, j: usize| i * (i + 1) / 2 + j;
    let floors: Vec<Plane> = (0..vector.len())
        .map(|i| &gram[at(i, i)] * 1e-4 + 1e-12)
        .collect();
    for (pivot, floor) in floors.iter().enumerate() {
        let inverse = Zip::from(&gram[at(pivot, pivot)])
            .and(floor)
            .map_collect(|&value, &floor| if value > floor { 1.0 / value } else { 0.0 });
        let scaled = &vector[pivot] * &inverse;
        if pivot >= skipped {
            Zip::from(&mut *total)
                .and(&scaled)
                .and(&vector[pivot])
                .for_each(|total, a, b| *total += a * b);
        }
        for i in pivot + 1..vector.len() {
            vector[i] -= &(&gram[at(i, pivot)] * &scaled);
            let factor = &gram[at(i, pivot)] * &inverse;
            for j in pivot + 1..=i {
                let explained = &factor * &gram[at(j, pivot)];
                gram[at(i, j)] -= &explained;
            }
        }
    }
}
