//! The undecimated Haar transform.

use ndarray::Zip;

use crate::plane::{Edge, Plane, shifted};

/// How many pixels the transform of two levels reads to either side, at most.
pub(crate) const REACH: usize = 2;

/// For each level LH + HL and then HH, and last the approximation: `2 · levels + 1` planes.
///
/// Level `j` has the taps `(a + b)/2` and `(a − b)/2`, spaced `2^(j−1)` apart.
pub(crate) fn layers(image: &Plane, levels: usize) -> Vec<Plane> {
    let mut layers = Vec::with_capacity(2 * levels + 1);
    let mut approximation = image.clone();
    for level in 0..levels {
        let spacing = 1_isize << level;
        let (before, after) = (-(spacing / 2), spacing - spacing / 2);
        let [mut top_left, mut top_right, mut bottom_left, bottom_right] = [
            (before, before),
            (before, after),
            (after, before),
            (after, after),
        ]
        .map(|offset| shifted(&approximation, offset, Edge::Replicate));
        Zip::from(&mut top_left)
            .and(&mut top_right)
            .and(&mut bottom_left)
            .and(&bottom_right)
            .for_each(|a, b, c, &d| {
                (*a, *b, *c) = (
                    (*a + *b + *c + d) / 4.0,
                    (*a - d) / 2.0,
                    (*a - *b - *c + d) / 4.0,
                );
            });
        approximation = top_left;
        layers.extend([top_right, bottom_left]);
    }
    layers.push(approximation);
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_has_constant_details_that_double_with_the_level() {
        let ramp = Plane::from_shape_fn((9, 9), |(row, column)| (3 * row + column) as f32);
        let centres: Vec<f32> = layers(&ramp, 2).iter().map(|layer| layer[(4, 4)]).collect();
        // LH + HL = −(3 + 1) · spacing / 2; the approximation is the ramp half a pixel further on.
        assert_eq!(centres, [-2.0, 0.0, -4.0, 0.0, 18.0]);
    }
}
