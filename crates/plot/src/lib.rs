//! The figures that garchkit draws.
