//! Matched subspace detection of targets in GARCH clutter.
