//! Clipping and thinning of lines on the page.

pub(super) type Point = (f64, f64);

/// Points closer than this in x share a column of print.
const COLUMN_WIDTH: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn new((left, top): Point, (width, height): Point) -> Self {
        Self {
            left,
            top,
            right: left + width,
            bottom: top + height,
        }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn corners(&self) -> [Point; 4] {
        [
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]
    }

    pub fn clamp(&self, (x, y): Point) -> Point {
        (
            x.clamp(self.left, self.right),
            y.clamp(self.top, self.bottom),
        )
    }

    /// Whether the point is inside, or off an edge by no more than rounding.
    pub fn contains(&self, point: Point) -> bool {
        let nearest = self.clamp(point);
        (nearest.0 - point.0).abs() + (nearest.1 - point.1).abs() < 1e-6
    }

    /// The part of a segment that lies inside, by the method of Liang and Barsky.
    fn clip_segment(&self, from: Point, to: Point) -> Option<(Point, Point)> {
        if self.contains(from) && self.contains(to) {
            return Some((from, to));
        }
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (start, step, low, high) in [
            (from.0, to.0 - from.0, self.left, self.right),
            (from.1, to.1 - from.1, self.top, self.bottom),
        ] {
            if !step.is_finite() || (step == 0.0 && !(low..=high).contains(&start)) {
                return None;
            }
            if step != 0.0 {
                let (at_low, at_high) = ((low - start) / step, (high - start) / step);
                enter = enter.max(at_low.min(at_high));
                leave = leave.min(at_low.max(at_high));
            }
        }
        let at = |fraction| self.clamp(between(from, to, fraction));
        (enter < leave).then(|| (at(enter), at(leave)))
    }

    /// The unbroken pieces of a line that lie inside. A point that is not finite breaks the line.
    pub fn clip_line(&self, points: &[Point]) -> Vec<Vec<Point>> {
        let mut pieces: Vec<Vec<Point>> = Vec::new();
        let mut is_joined = false;
        for pair in points.windows(2) {
            let segment = self.clip_segment(pair[0], pair[1]);
            match (segment, pieces.last_mut()) {
                (Some((_, to)), Some(piece)) if is_joined => piece.push(to),
                (Some((from, to)), _) => pieces.push(vec![from, to]),
                (None, _) => {}
            }
            is_joined = segment.is_some() && self.contains(pair[1]);
        }
        pieces
    }
}

fn between(from: Point, to: Point, fraction: f64) -> Point {
    (
        from.0 + fraction * (to.0 - from.0),
        from.1 + fraction * (to.1 - from.1),
    )
}

pub(super) fn distance(from: Point, to: Point) -> f64 {
    (to.0 - from.0).hypot(to.1 - from.1)
}

pub(super) fn share_column(x0: f64, x1: f64) -> bool {
    (x0 / COLUMN_WIDTH) as i64 == (x1 / COLUMN_WIDTH) as i64
}

/// Keeps, of each run of points in one column, the first, the highest, the lowest and the last,
/// so that the line looks the same. Gaps narrower than a column close.
pub(super) fn thin_line(points: &[Point]) -> Vec<Point> {
    let mut thinned: Vec<Point> = Vec::new();
    for run in points.chunk_by(|a, b| share_column(a.0, b.0)) {
        let drawable = || (0..run.len()).filter(|&index| !run[index].1.is_nan());
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let mut kept = [
            drawable().next(),
            drawable().min_by(by_height),
            drawable().max_by(by_height),
            drawable().next_back(),
        ];
        kept.sort();
        // A column with nothing to draw keeps its first point, which breaks the line.
        thinned.extend(kept.map(|index| run[index.unwrap_or(0)]));
    }
    thinned.dedup();
    thinned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_breaks_where_it_leaves_or_has_no_value() {
        let area = Rect::new((0.0, 0.0), (10.0, 10.0));
        let line = [
            (0.0, 0.0),
            (2.0, 20.0),
            (4.0, 0.0),
            (5.0, 1.0),
            (6.0, f64::NAN),
            (7.0, 1.0),
            (8.0, 1.0),
        ];
        let expected = [
            vec![(0.0, 0.0), (1.0, 10.0)],
            vec![(3.0, 10.0), (4.0, 0.0), (5.0, 1.0)],
            vec![(7.0, 1.0), (8.0, 1.0)],
        ];
        assert_eq!(area.clip_line(&line), expected);
    }

    #[test]
    fn thinning_keeps_a_single_spike() {
        let mut line: Vec<Point> = (0..100_000)
            .map(|index| (f64::from(index) * 1e-3, 5.0))
            .collect();
        line[54_321].1 = 9.0;
        let thinned = thin_line(&line);
        assert!(thinned.len() < 1_400 && thinned.contains(&line[54_321]));
    }
}
