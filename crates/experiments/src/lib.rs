//! Runs garchkit's experiments from TOML files.
