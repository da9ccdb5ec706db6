//! Rainbow palettes, in which the brightest colour is not the highest level, so luma misleads.

use std::sync::OnceLock;

/// Red, green and blue, from 0 to 255.
pub(super) type Rgb = [f32; 3];

const LEVELS: usize = 256;
/// The colour cube is cut into this many cells a side, and each gets its nearest level.
const CELLS: usize = 64;
const CELL_WIDTH: usize = 256 / CELLS;

static RAINBOWS: [Rainbow; 3] = [
    // Jet, as MATLAB and OpenCV have it.
    Rainbow::new(&[
        (0, [0, 0, 128]),
        (32, [0, 0, 255]),
        (96, [0, 255, 255]),
        (159, [255, 255, 0]),
        (223, [255, 0, 0]),
        (255, [128, 0, 0]),
    ]),
    // Jet, as Matplotlib has it.
    Rainbow::new(&[
        (0, [0, 0, 128]),
        (30, [0, 0, 255]),
        (88, [0, 224, 251]),
        (96, [22, 255, 225]),
        (164, [241, 252, 6]),
        (168, [254, 237, 0]),
        (227, [255, 19, 0]),
        (232, [232, 0, 0]),
        (255, [128, 0, 0]),
    ]),
    // Every seventeenth colour of Anton Mikhailov's Turbo (Google, 2019).
    Rainbow::new(&[
        (0, [48, 18, 59]),
        (17, [65, 67, 167]),
        (34, [71, 113, 233]),
        (51, [62, 155, 254]),
        (68, [34, 197, 226]),
        (85, [26, 228, 182]),
        (102, [70, 248, 132]),
        (119, [136, 255, 78]),
        (136, [185, 246, 53]),
        (153, [225, 221, 55]),
        (170, [250, 186, 57]),
        (187, [253, 141, 39]),
        (204, [240, 91, 18]),
        (221, [214, 53, 6]),
        (238, [175, 24, 1]),
        (255, [122, 4, 3]),
    ]),
];

pub(super) struct Rainbow {
    /// Levels and their colours, with straight lines between.
    knots: &'static [(u8, [u8; 3])],
    level_of_cell: OnceLock<Vec<u8>>,
}

impl Rainbow {
    const fn new(knots: &'static [(u8, [u8; 3])]) -> Self {
        Self {
            knots,
            level_of_cell: OnceLock::new(),
        }
    }

    /// The rainbow that a sample of an image's pixels was drawn in, if any.
    pub fn recognise(mut sample: Vec<Rgb>) -> Option<&'static Self> {
        /// Margins and text are grey, and say nothing.
        const MIN_CHROMA: f32 = 24.0;
        let pixel_count = sample.len();
        sample.retain(|&[red, green, blue]| {
            red.max(green).max(blue) - red.min(green).min(blue) >= MIN_CHROMA
        });
        if 4 * sample.len() <= pixel_count {
            return None;
        }
        let fits =
            (RAINBOWS.iter()).filter_map(|rainbow| Some((rainbow, rainbow.misfit(&sample)?)));
        Some(fits.min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// The level, from 0 to 255, whose colour is nearest.
    pub fn level(&self, colour: Rgb) -> f32 {
        let levels = self.level_of_cell.get_or_init(|| {
            let middle = |cell: usize| (cell % CELLS * CELL_WIDTH + CELL_WIDTH / 2) as f32;
            let colour = |cell| [cell / CELLS / CELLS, cell / CELLS, cell].map(middle);
            let level = |cell| self.nearest(colour(cell)).0.round() as u8;
            (0..CELLS.pow(3)).map(level).collect()
        });
        let [red, green, blue] = colour.map(|part| usize::from(part as u8) / CELL_WIDTH);
        levels[(red * CELLS + green) * CELLS + blue].into()
    }

    /// The sample's summed distance from the palette, if most of it lies near and is spread
    /// along it. A blue palette or a hot one shares an end with a rainbow, but not its middle.
    fn misfit(&self, sample: &[Rgb]) -> Option<f32> {
        /// JPEG blurs the chroma of speckle, which takes colours far off the palette.
        const MAX_DISTANCE: f32 = 80.0;
        /// Viridis too runs from blue to yellow, but never comes this near to a rainbow's cyan.
        const CLOSE_DISTANCE: f32 = 56.0;
        const BANDS: usize = 8;
        const BLUE_TO_YELLOW: std::ops::Range<usize> = 1..5;
        let (mut misfit, mut strays, mut is_used) = (0.0, 0, [false; BANDS]);
        for &colour in sample {
            let (level, distance) = self.nearest(colour);
            misfit += distance;
            is_used[level as usize * BANDS / LEVELS] |= distance <= CLOSE_DISTANCE;
            strays += usize::from(distance > MAX_DISTANCE);
            if 3 * strays > sample.len() {
                return None;
            }
        }
        (!is_used[BLUE_TO_YELLOW].contains(&false)).then_some(misfit)
    }

    /// The nearest point of the palette: its level, and the distance to it.
    fn nearest(&self, colour: Rgb) -> (f32, f32) {
        let dot = |a: Rgb, b: Rgb| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let on_segment = |&[(low, from), (high, to)]: &[(u8, [u8; 3]); 2]| {
            let from_start = |to: Rgb| [0, 1, 2].map(|part| to[part] - f32::from(from[part]));
            let (along, offset) = (from_start(to.map(f32::from)), from_start(colour));
            let share = (dot(offset, along) / dot(along, along)).clamp(0.0, 1.0);
            let error = [0, 1, 2].map(|part| offset[part] - share * along[part]);
            let level = f32::from(low) + share * f32::from(high - low);
            (level, dot(error, error).sqrt())
        };
        let points = self.knots.array_windows().map(on_segment);
        let nearest = points.min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.expect("a palette has two knots or more")
    }
}
