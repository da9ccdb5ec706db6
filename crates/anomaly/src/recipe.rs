//! How a method and a target size become a working scale and a screen.

use crate::plane::{Edge, Plane, around};
use crate::screen::{Cfar, Guarded, Matched, Ratio, Rx, Screen, Site, WINDOW};
use crate::subspace::{CHIP_MARGIN, generic_chips};
use crate::tile::{self, Scale, Tile};
use crate::{Error, Example, Intensity, Interference, Method, Options, Raster};

/// Blocks are averaged until a target spans at most this many working pixels.
const MAX_TARGET_SPAN: f64 = 11.0;
/// The likelihood ratio keeps more detail, since averaging blurs the clustering that it feeds on.
const MAX_RATIO_TARGET_SPAN: f64 = 15.0;

/// Whether a target is too small to have structure at the coarser wavelet levels.
fn is_small(size_px: f64) -> bool {
    size_px < 9.5
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Guarded,
    Ratio {
        rank: usize,
    },
    Matched {
        is_garch: bool,
        interference: Interference,
    },
    Rx,
    Cfar,
}

/// Everything about a detector that is settled before it sees a target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Recipe {
    pub kind: Kind,
    pub scale: Scale,
    pub target_size_px: f64,
}

/// Targets cut from the examples, in the form that a recipe's screen learns from.
#[derive(Default, Clone)]
pub(crate) struct Specimens {
    chips: Vec<Plane>,
    sites: Vec<Site>,
}

impl Specimens {
    pub fn is_empty(&self) -> bool {
        self.chips.is_empty() && self.sites.is_empty()
    }

    pub fn pooled<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.chips.extend_from_slice(&part.chips);
            all.sites.extend_from_slice(&part.sites);
            all
        })
    }
}

impl Recipe {
    fn new(kind: Kind, intensity: Intensity, target_size_px: f64) -> Self {
        let span = if matches!(kind, Kind::Ratio { .. }) {
            MAX_RATIO_TARGET_SPAN
        } else {
            MAX_TARGET_SPAN
        };
        Self {
            kind,
            scale: Scale {
                block_px: ((target_size_px / span - 0.01).ceil() as usize).max(1),
                intensity,
            },
            target_size_px,
        }
    }

    /// The recipe for targets of which only the size is known.
    pub fn without_examples(options: &Options) -> Self {
        let size_px = options
            .target_size_px
            .unwrap_or(Options::DEFAULT_TARGET_SIZE_PX);
        let kind = match options.method {
            Method::Default if is_small(size_px) => Kind::Ratio { rank: 3 },
            _ => Self::main_kind(options),
        };
        Self::new(
            kind,
            options.intensity.unwrap_or(Intensity::Linear),
            size_px,
        )
    }

    /// The recipes that examples choose between, the safest first.
    pub fn contenders(options: &Options, size_px: f64) -> Vec<Self> {
        let mut kinds = vec![Self::main_kind(options)];
        if options.method == Method::Default && size_px <= 2.0 * MAX_RATIO_TARGET_SPAN {
            kinds.extend([Kind::Ratio { rank: 1 }, Kind::Ratio { rank: 3 }]);
            if is_small(size_px) {
                kinds.rotate_left(1);
            }
        }
        let intensities = options
            .intensity
            .as_ref()
            .map_or(Intensity::ALL, std::slice::from_ref);
        let with_each_intensity = |kind| {
            intensities
                .iter()
                .map(move |&intensity| Self::new(kind, intensity, size_px))
        };
        kinds.into_iter().flat_map(with_each_intensity).collect()
    }

    fn main_kind(options: &Options) -> Kind {
        match options.method {
            Method::Default => Kind::Guarded,
            Method::Paper | Method::Gmrf => Kind::Matched {
                is_garch: options.method == Method::Paper,
                interference: options.interference,
            },
            Method::Rx => Kind::Rx,
            Method::Cfar => Kind::Cfar,
        }
    }

    /// A target's size in working pixels.
    fn span(&self) -> f64 {
        self.target_size_px / self.scale.block_px as f64
    }

    pub fn is_small(&self) -> bool {
        is_small(self.target_size_px)
    }

    fn window(&self) -> usize {
        match self.kind {
            Kind::Guarded => WINDOW,
            Kind::Ratio { .. } => (self.span().round() as usize | 1).max(7),
            _ if self.is_small() => (self.span().round() as usize | 1).max(7),
            _ => WINDOW,
        }
    }

    fn levels(&self) -> usize {
        if self.is_small() { 0 } else { 2 }
    }

    /// Cuts out the targets of one example.
    pub fn specimens(&self, example: &Example<impl Raster>) -> Result<Specimens, Error> {
        // A quarter pixel puts a centre given as `p` or as `p + ½` in pixel `p`, despite rounding.
        let to_working = |px: f64| ((px + 0.25) / self.scale.block_px as f64) as usize;
        let centres: Vec<(usize, usize)> = (example.targets.iter())
            .filter(|target| !target.is_ignored && target.centre().0.min(target.centre().1) >= 0.0)
            .map(|target| (to_working(target.centre().1), to_working(target.centre().0)))
            .collect();
        let mut specimens = Specimens::default();
        for spans in tile::layout(example.image.size(), self.scale.block_px) {
            let mut inside: Vec<_> = (centres.iter())
                .filter(|(row, column)| spans.0.core.contains(row) && spans.1.core.contains(column))
                .map(|(row, column)| (row - spans.0.read.start, column - spans.1.read.start))
                .collect();
            if inside.is_empty() {
                continue;
            }
            let Some(tile) = Tile::read(&example.image, &spans, self.scale)? else {
                continue;
            };
            inside.retain(|&at| tile.searched[at] > 0.0);
            if let Kind::Ratio { .. } = self.kind {
                specimens
                    .sites
                    .extend(Site::cut(&tile, &inside, self.window())?);
            } else {
                let chip = |&at| {
                    around(
                        &tile.values,
                        at,
                        self.window() / 2 + CHIP_MARGIN,
                        Edge::Reflect,
                    )
                };
                specimens.chips.extend(inside.iter().map(chip));
            }
        }
        Ok(specimens)
    }

    /// Builds the screen. Without specimens it looks for generic highlights and shadows.
    pub fn screen(&self, specimens: &Specimens) -> Result<Box<dyn Screen>, Error> {
        let (window, levels) = (self.window(), self.levels());
        let generic = generic_chips(self.span() as f32, window);
        let chips = if specimens.is_empty() {
            &generic
        } else {
            &specimens.chips
        };
        Ok(match self.kind {
            Kind::Guarded => Box::new(Guarded::learn(&specimens.chips, &generic)?),
            Kind::Ratio { rank } if specimens.is_empty() => {
                Box::new(Ratio::generic(chips, window, rank)?)
            }
            Kind::Ratio { rank } => Box::new(Ratio::learn(&specimens.sites, window, rank)?),
            Kind::Matched {
                is_garch,
                interference,
            } => Box::new(Matched::learn(
                chips,
                window,
                levels,
                interference,
                is_garch,
            )?),
            Kind::Rx => Box::new(Rx::new(window, levels)),
            Kind::Cfar => Box::new(Cfar::learn(chips, window)),
        })
    }
}
