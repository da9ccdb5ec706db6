//! The minimum of each bin over a sliding window, by Martin's (2001) search in sub-windows. The window
//! is U whole sub-windows of V frames, and the one that is under way.

use garchkit_simd::{
    Aligned, F32s, Simd, aligned, blocks, dispatch, level, load, prelude::*, store,
};

use crate::{
    grid::Grid,
    limits::MIN_POWER,
    vector::{blend, neighbour_mean},
};

/// A sub-window has a first, a middle and a last frame, however long the hop.
const MIN_FRAMES: usize = 3;

/// The minima of the last U sub-windows.
#[derive(Clone)]
pub struct SubWindows {
    frames: usize,
    frames_passed: usize,
    /// U padded rows.
    minima: Aligned<f32>,
    row_len: usize,
    oldest_row: usize,
}

impl SubWindows {
    /// `count` sub-windows that each last `seconds`.
    pub fn new(grid: Grid, count: usize, seconds: f32) -> Self {
        let row_len = grid.filled(0.0).len();
        Self {
            frames: ((seconds / grid.hop_seconds).round() as usize).max(MIN_FRAMES),
            frames_passed: 0,
            minima: aligned(std::iter::repeat_n(0.0, count * row_len)),
            row_len,
            oldest_row: 0,
        }
    }

    /// Begins a sub-window, as if every earlier one had these minima.
    pub fn start_from(&mut self, minima: &[f32]) {
        self.frames_passed = 0;
        for row in self.minima.chunks_exact_mut(self.row_len) {
            row.copy_from_slice(minima);
        }
    }

    /// Counts a frame, and returns its place in its sub-window.
    pub fn advance(&mut self) -> Place {
        self.frames_passed = (self.frames_passed + 1) % self.frames;
        match self.frames_passed {
            0 => Place::Last,
            1 => Place::First,
            _ => Place::Middle,
        }
    }

    /// Puts the `newest` sub-window's minima in place of the oldest's, and writes the `least` of all U.
    pub fn push(&mut self, newest: &[f32], least: &mut [f32]) {
        self.minima[self.oldest_row * self.row_len..][..self.row_len].copy_from_slice(newest);
        self.oldest_row = (self.oldest_row + 1) % (self.minima.len() / self.row_len);
        least.copy_from_slice(newest);
        dispatch!(level(), simd => for row in self.minima.chunks_exact(self.row_len) {
            for at in blocks(row.len()) {
                store(load(simd, row, at).min(load(simd, least, at)), least, at);
            }
        });
    }

    /// Gives one bin this minimum in every sub-window.
    pub fn replace(&mut self, bin: usize, minimum: f32) {
        for row in self.minima.chunks_exact_mut(self.row_len) {
            row[bin] = minimum;
        }
    }
}

/// Where a frame lies in its sub-window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    First,
    Middle,
    Last,
}

/// A smoothed power S, and its minimum Smin over the window, as Cohen's trackers keep them.
#[derive(Clone)]
pub struct SmoothedMinimum {
    retention: f32,
    sub_windows: SubWindows,
    sub_window_minimum: Aligned<f32>,
    /// S.
    pub smoothed: Aligned<f32>,
    /// Smin.
    pub minimum: Aligned<f32>,
}

impl SmoothedMinimum {
    /// `retention` is the share of S that survives a hop.
    pub fn new(grid: Grid, retention: f32, sub_windows: SubWindows) -> Self {
        Self {
            retention,
            sub_windows,
            sub_window_minimum: grid.filled(0.0),
            smoothed: grid.filled(0.0),
            minimum: grid.filled(0.0),
        }
    }

    /// Sets S and all its minima to `power`.
    pub fn start_from(&mut self, power: &[f32]) {
        self.sub_windows.start_from(power);
        self.sub_window_minimum.copy_from_slice(power);
        self.smoothed.copy_from_slice(power);
        self.minimum.copy_from_slice(power);
    }

    /// Hears the powers of the sixteen bins from `at`, and returns their S and Smin.
    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, power: F32s<S>, at: usize) -> [F32s<S>; 2] {
        let simd = power.simd;
        let smoothed = blend(power, load(simd, &self.smoothed, at), self.retention).max(MIN_POWER);
        let minimum = smoothed.min(load(simd, &self.minimum, at));
        let sub_window_minimum = smoothed.min(load(simd, &self.sub_window_minimum, at));
        store(smoothed, &mut self.smoothed, at);
        store(minimum, &mut self.minimum, at);
        store(sub_window_minimum, &mut self.sub_window_minimum, at);
        [smoothed, minimum]
    }

    /// Slides the window, once every bin of a frame has been heard.
    pub fn end_frame(&mut self) {
        if self.sub_windows.advance() == Place::Last {
            self.sub_windows
                .push(&self.sub_window_minimum, &mut self.minimum);
            self.sub_window_minimum.copy_from_slice(&self.smoothed);
        }
    }
}

/// The mean of each of the sixteen bins from `at` and its neighbours, with Hann weights ¼, ½, ¼.
#[inline(always)]
pub fn three_bin_mean<S: Simd>(simd: S, values: &[f32], at: usize) -> F32s<S> {
    (load(simd, values, at) + neighbour_mean(simd, values, at)) * 0.5
}
