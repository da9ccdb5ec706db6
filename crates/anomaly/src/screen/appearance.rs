//! How the image looks around a peak, in a few numbers that mirroring does not change.

use ndarray::s;

use crate::plane::{Edge, Plane, around};

/// Working pixels read to each side of the peak.
const REACH: usize = 14;
const SIDE: usize = 2 * REACH + 1;

/// Sets of pixels around a peak, as indices into the flattened square.
pub(super) struct Appearance {
    background: Vec<usize>,
    disc: Vec<usize>,
    rings: [Vec<usize>; 3],
    /// Left and right, then above and below: where a shadow would fall.
    flanks: [[Vec<usize>; 2]; 2],
}

fn pixels_where(is_member: impl Fn(f32, f32) -> bool) -> Vec<usize> {
    let offset = |index: usize| index as f32 - REACH as f32;
    (0..SIDE * SIDE)
        .filter(|pixel| is_member(offset(pixel % SIDE), offset(pixel / SIDE)))
        .collect()
}

fn ring(inner: f32, outer: f32) -> Vec<usize> {
    pixels_where(|x, y| (inner * inner..outer * outer).contains(&(x * x + y * y)))
}

/// The values at `shares`, which ascend, of the way through the sorted list.
fn quantiles<const N: usize>(mut values: Vec<f32>, shares: [f32; N]) -> [f32; N] {
    let last = (values.len() - 1) as f32;
    let mut start = 0;
    shares.map(|share| {
        let rank = (share * last) as usize;
        let value = *values[start..]
            .select_nth_unstable_by(rank - start, f32::total_cmp)
            .1;
        start = rank;
        value
    })
}

impl Appearance {
    pub fn new() -> Self {
        let is_flank =
            |along: f32, across: f32| (4.0..12.0).contains(&along) && across.abs() <= 2.0;
        let mut background = ring(8.1, 14.1);
        // Every other pixel gives the quartiles nearly as well.
        background.retain(|pixel| pixel % 2 == 0);
        Self {
            background,
            disc: ring(0.0, 7.1),
            rings: [ring(0.0, 1.5), ring(1.5, 3.5), ring(3.5, 6.1)],
            flanks: [
                [-1.0, 1.0].map(|sign| pixels_where(|x, y| is_flank(sign * x, y))),
                [-1.0, 1.0].map(|sign| pixels_where(|x, y| is_flank(sign * y, x))),
            ],
        }
    }

    /// Levels are contrasts with the background's median, in units of the clutter's `deviation`.
    pub fn features(&self, image: &Plane, at: (usize, usize), deviation: f32) -> Vec<f32> {
        let square = around(image, at, REACH, Edge::Reflect);
        let flat = square.as_slice().expect("standard layout");
        let gather = |pixels: &[usize]| pixels.iter().map(|&pixel| flat[pixel]).collect::<Vec<_>>();
        let mean = |pixels: &Vec<usize>| {
            pixels.iter().map(|&pixel| flat[pixel]).sum::<f32>() / pixels.len() as f32
        };
        let [lower, background, upper] = quantiles(gather(&self.background), [0.25, 0.5, 0.75]);

        let flanks = self.flanks.iter().flat_map(|pair| {
            let [one, other] = pair.each_ref().map(mean);
            [one.min(other), one.max(other)]
        });
        let mut features: Vec<f32> = (self.rings.iter().map(mean))
            .chain(quantiles(gather(&self.disc), [0.0, 0.1, 0.5, 0.9, 1.0]))
            .chain(flanks)
            .map(|level| ((level - background) / deviation).asinh())
            .collect();
        features.push(((upper - lower) / deviation + 0.05).ln());
        features.extend(texture(&square));
        features
    }
}

/// In the middle of the square: which way the edges run, and how fine the detail is.
fn texture(square: &Plane) -> [f32; 2] {
    const FLOOR: f32 = 1e-4;
    let inner = REACH - 7..REACH + 8;
    let next = inner.start + 1..inner.end + 1;
    let [here, right, below] = [(&inner, &inner), (&inner, &next), (&next, &inner)]
        .map(|(rows, columns)| square.slice(s![rows.clone(), columns.clone()]));
    let count = here.len() as f32;
    let [across, down] = [right, below].map(|next| (&next - &here).pow2().sum() / count + FLOOR);
    let variance = (&here - here.sum() / count).pow2().sum() / count + FLOOR;
    [(across / down).ln(), ((across + down) / variance).ln()]
}
