//! YOLO label files.

use garchkit_anomaly::Target;

use crate::Problem;

/// The class that marks a sliver cut by the image's edge.
const SLIVER_CLASS: f64 = 9.0;

/// Parses the YOLO labels of an image of `size` (rows, columns).
///
/// A line is `class cx cy w h` in fractions of the image, with an optional confidence, or a class
/// and the corners of a polygon, which stands for its bounding box.
pub fn parse_labels(text: &str, size: (usize, usize)) -> Result<Vec<Target>, Problem> {
    text.trim_start_matches('\u{feff}')
        .lines()
        .zip(1..)
        .filter(|(text, _)| !text.trim().is_empty())
        .map(|(text, line)| {
            parse_line(text, size).map_err(|reason| Problem::Label { line, reason })
        })
        .collect()
}

fn parse_line(text: &str, (rows, columns): (usize, usize)) -> Result<Target, String> {
    let numbers = text
        .split_whitespace()
        .map(|word| {
            // Fields are parted by spaces, so a comma inside one can only be a decimal mark.
            let number = word.replace(',', ".").parse::<f64>();
            number.map_err(|_| format!("expected `class cx cy w h`, but `{word}` is not a number"))
        })
        .collect::<Result<Vec<_>, _>>()?;
    let (class, fractions) = (numbers[0], &numbers[1..]);
    let [left, top, right, bottom] = match *fractions {
        [x, y, w, h] | [x, y, w, h, _] => [x - w / 2.0, y - h / 2.0, x + w / 2.0, y + h / 2.0],
        _ if fractions.len() >= 6 && fractions.len().is_multiple_of(2) => fractions
            .chunks_exact(2)
            .fold([1.0, 1.0, 0.0, 0.0], |[l, t, r, b], xy| {
                [xy[0].min(l), xy[1].min(t), xy[0].max(r), xy[1].max(b)]
            }),
        _ => {
            return Err(format!(
                "expected the five numbers `class cx cy w h`, found {}",
                numbers.len()
            ));
        }
    };
    // Labelling tools overshoot the edge a little; coordinates in pixels overshoot it a lot.
    if let Some(value) = fractions
        .iter()
        .find(|value| !(-0.05..=1.05).contains(*value))
    {
        return Err(format!(
            "{value} is not a fraction of the image's size, from 0 to 1"
        ));
    }
    if right <= left || bottom <= top {
        return Err("the box has no area".into());
    }
    Ok(Target {
        left: left * columns as f64,
        top: top * rows as f64,
        right: right * columns as f64,
        bottom: bottom * rows as f64,
        is_sliver: class == SLIVER_CLASS,
    })
}
