//! YOLO label files.

use garchkit_anomaly::Target;

use crate::Problem;

/// Parses the YOLO labels of an image of `size` (rows, columns).
///
/// A line is a class and then, in fractions of the image: `cx cy w h`; the same with key points
/// after it; or the corners of a polygon or an oriented box, which stand for their bounding box.
/// A confidence may follow. Boxes of `ignored_classes` are neither targets nor clutter.
pub fn parse_labels(
    text: &str,
    size: (usize, usize),
    ignored_classes: &[u32],
) -> Result<Vec<Target>, Problem> {
    let labels = [Labels::parse(text)?];
    labels[0].targets(Layout::of(&labels)?, size, ignored_classes)
}

/// The lines of one file.
pub(crate) struct Labels(Vec<Line>);

impl Labels {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        lines
            .filter(|(text, _)| !text.trim().is_empty())
            .map(|(text, line)| {
                Line::parse(text, line).map_err(|reason| Problem::Label { line, reason })
            })
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn classes(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|line| line.class)
    }

    pub fn targets(
        &self,
        layout: Layout,
        (rows, columns): (usize, usize),
        ignored_classes: &[u32],
    ) -> Result<Vec<Target>, Problem> {
        let target = |line: &Line| {
            let [left, top, right, bottom] =
                line.edges(layout).map_err(|reason| Problem::Label {
                    line: line.number,
                    reason,
                })?;
            Ok(Target {
                left: left * columns as f64,
                top: top * rows as f64,
                right: right * columns as f64,
                bottom: bottom * rows as f64,
                is_ignored: ignored_classes.contains(&line.class),
            })
        };
        self.0.iter().map(target).collect()
    }
}

/// What a line holds that is longer than a box.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// `x y` for each corner.
    Polygon,
    /// `cx cy w h`, then `x y` or `x y visibility` for each key point.
    Pose,
}

impl Layout {
    /// The format does not say, and one line may fit both, so the lines of a whole set vote.
    pub fn of(files: &[Labels]) -> Result<Self, Problem> {
        let lines = files.iter().flat_map(|file| &file.0);
        let lines: Vec<&Line> = lines.filter(|line| line.is_long()).collect();
        let votes = |layout| {
            let voters = lines.iter().filter(|line| line.vote() == Some(layout));
            voters.count()
        };
        let (polygons, poses) = (votes(Self::Polygon), votes(Self::Pose));
        let wins = |votes: usize, against: usize| 4 * votes >= lines.len() && votes >= 4 * against;
        // Every line of a set of poses has the same number of key points.
        let lengths_differ =
            || (lines.iter()).any(|line| line.values.len() != lines[0].values.len());
        if wins(poses, polygons) {
            Ok(Self::Pose)
        } else if wins(polygons, poses) || lengths_differ() {
            Ok(Self::Polygon)
        } else {
            Err(Problem::AmbiguousLabels)
        }
    }
}

struct Line {
    number: usize,
    class: u32,
    /// At least four.
    values: Vec<f64>,
}

impl Line {
    fn parse(text: &str, number: usize) -> Result<Self, String> {
        let mut values = text
            .split_whitespace()
            .map(|word| {
                // Fields are parted by spaces, so a comma inside one can only be a decimal mark.
                let value = word.replace(',', ".").parse::<f64>();
                value.map_err(|_| {
                    format!("expected `class cx cy w h`, but `{word}` is not a number")
                })
            })
            .collect::<Result<Vec<_>, _>>()?;
        if values.len() < 5 {
            return Err(format!(
                "expected the five numbers `class cx cy w h`, found {}",
                values.len()
            ));
        }
        let class = values.remove(0);
        if f64::from(class as u32) != class {
            return Err(format!(
                "the class must be a whole number from 0, not {class}"
            ));
        }
        Ok(Self {
            number,
            class: class as u32,
            values,
        })
    }

    /// Whether it holds more than a box and a confidence.
    fn is_long(&self) -> bool {
        self.values.len() > 5
    }

    /// The values as a polygon. An odd one at the end is a confidence.
    fn corners(&self) -> &[[f64; 2]] {
        self.values.as_chunks().0
    }

    /// Left, top, right and bottom, in fractions of the image.
    fn edges(&self, layout: Layout) -> Result<[f64; 4], String> {
        let (fractions, edges) = if self.is_long() && layout == Layout::Polygon {
            (self.corners().as_flattened(), bounds(self.corners()))
        } else {
            let [x, y, w, h] = self.centre_and_size();
            let edges = [x - w / 2.0, y - h / 2.0, x + w / 2.0, y + h / 2.0];
            (&self.values[..4], edges)
        };
        if let Some(value) = fractions.iter().find(|&&value| !is_fraction(value)) {
            return Err(format!(
                "{value} is not a fraction of the image's size, from 0 to 1"
            ));
        }
        if edges[2] <= edges[0] || edges[3] <= edges[1] {
            return Err("the box has no area".into());
        }
        Ok(edges)
    }

    fn centre_and_size(&self) -> [f64; 4] {
        std::array::from_fn(|index| self.values[index])
    }

    /// The layout that a long line's geometry speaks for, if either.
    fn vote(&self) -> Option<Layout> {
        let [x, y, w, h] = self.centre_and_size();
        let rest = &self.values[4..];
        let (triples, spare) = rest.as_chunks::<3>();
        let has_triples = spare.len() <= 1 && !triples.is_empty();
        let has_flags = has_triples && triples.iter().all(|key| [0.0, 1.0, 2.0].contains(&key[2]));
        if has_flags && triples.iter().any(|key| key[2] == 2.0) {
            return Some(Layout::Pose);
        }
        // A key point may lie a little outside its box, and one that is not marked lies at 0, 0.
        let is_near_box = |point: &[f64]| {
            point[..2] == [0.0; 2]
                || (point[0] - x).abs() <= 0.75 * w && (point[1] - y).abs() <= 0.75 * h
        };
        let holds_pairs = rest.chunks_exact(2).all(is_near_box);
        let holds_triples = has_triples && triples.iter().all(|key| is_near_box(key));
        let fits_image = self
            .edges(Layout::Pose)
            .is_ok_and(|edges| edges.into_iter().all(is_fraction));
        if !fits_image || !(holds_pairs || holds_triples) || self.is_parallelogram() {
            return Some(Layout::Polygon);
        }
        // As a polygon, a pose has a stray corner at (w, h). As a pose, a small polygon has its
        // key points huddled in the middle of a far larger box.
        if (has_flags && holds_triples) || !holds_pairs || !is_near_box(&[w, h]) {
            return Some(Layout::Pose);
        }
        let [left, top, right, bottom] = bounds(self.corners());
        (right - left < w / 2.0 && bottom - top < h / 2.0).then_some(Layout::Polygon)
    }

    /// An oriented box is one, whatever the image's proportions.
    fn is_parallelogram(&self) -> bool {
        const TOLERANCE: f64 = 2e-3;
        let [a, b, c, d] = self.corners() else {
            return false;
        };
        (0..2).all(|axis| (a[axis] + c[axis] - b[axis] - d[axis]).abs() < TOLERANCE)
    }
}

/// Labelling tools overshoot the edge a little; coordinates in pixels overshoot it a lot.
fn is_fraction(value: f64) -> bool {
    (-0.05..=1.05).contains(&value)
}

/// Left, top, right and bottom.
fn bounds(corners: &[[f64; 2]]) -> [f64; 4] {
    let grow = |[left, top, right, bottom]: [f64; 4], &[x, y]: &[f64; 2]| {
        [x.min(left), y.min(top), x.max(right), y.max(bottom)]
    };
    corners.iter().fold([1.0, 1.0, 0.0, 0.0], grow)
}
