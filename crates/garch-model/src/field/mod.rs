//! The causal GARCH random field over rows, columns and layers.
