//! Runs a screen over a whole image, a tile at a time.

use std::hint::black_box;
use std::sync::{Mutex, Once, PoisonError};

use ndarray::{Array2, s};
use rayon::prelude::*;

use crate::peaks::Peak;
use crate::screen::Screen;
use crate::tile::{self, Scale, Span, Tile};
use crate::{Detection, Error, Raster};

/// The peaks of one image.
#[derive(Default)]
pub(crate) struct Sweep {
    /// In working pixels of the whole image, in no order.
    pub peaks: Vec<Peak>,
    /// The area that was not masked, in working pixels.
    pub searched_area: f64,
}

/// Screens every tile. `refine` may rescore a tile's peaks before they are pooled, and `map`
/// receives `ln(1 + statistic)` for every working pixel.
pub(crate) fn sweep(
    image: &dyn Raster,
    scale: Scale,
    screen: &dyn Screen,
    refine: impl Fn(&mut Peak) + Sync,
    map: Option<&mut Array2<f32>>,
) -> Result<Sweep, Error> {
    keep_freed_memory();
    let map = map.map(Mutex::new);
    let sweep_tile = |spans: (Span, Span)| {
        let Some(tile) = Tile::read(image, &spans, scale)? else {
            return Ok(Sweep::default());
        };
        let (rows, columns) = spans;
        let mut scan = screen.scan(&tile)?;
        scan.peaks.retain_mut(|peak| {
            peak.at = (peak.at.0 + rows.read.start, peak.at.1 + columns.read.start);
            rows.core.contains(&peak.at.0) && columns.core.contains(&peak.at.1)
        });
        scan.peaks.iter_mut().for_each(&refine);
        let within =
            |span: &Span| span.core.start - span.read.start..span.core.end - span.read.start;
        let core = s![within(&rows), within(&columns)];
        if let Some(map) = &map {
            let scores = scan.statistic.slice(core).mapv(f32::ln_1p);
            let mut map = map.lock().unwrap_or_else(PoisonError::into_inner);
            map.slice_mut(s![rows.core, columns.core]).assign(&scores);
        }
        Ok::<_, Error>(Sweep {
            peaks: scan.peaks,
            searched_area: tile.searched.slice(core).sum().into(),
        })
    };
    tile::layout(image.size(), scale.block_px)
        .into_par_iter()
        .map(sweep_tile)
        .try_reduce(Sweep::default, |mut all, part| {
            all.peaks.extend(part.peaks);
            all.searched_area += part.searched_area;
            Ok(all)
        })
}

/// glibc returns free memory to the system once there is twice as much as the largest block freed
/// so far. Unless it has seen a large one, each tile's planes are faulted in anew, which takes a
/// quarter of the time. The block is never touched, so it costs next to nothing anywhere.
fn keep_freed_memory() {
    const BLOCK_BYTES: usize = 30 << 20;
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(black_box(Vec::<u8>::with_capacity(BLOCK_BYTES))));
}

/// A peak as a detection at the middle of its block of input pixels.
pub(crate) fn to_detection(
    peak: &Peak,
    block_px: usize,
    (height_px, width_px): (usize, usize),
) -> Detection {
    let middle = |index: usize, len_px: usize| {
        (index * block_px + len_px.min((index + 1) * block_px)) as f64 / 2.0
    };
    Detection {
        x: middle(peak.at.1, width_px),
        y: middle(peak.at.0, height_px),
        score: peak.score.into(),
    }
}
