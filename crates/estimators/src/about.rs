//! How an algorithm, or a part of one, describes itself.

/// A name and its source.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// Its name in options, TOML files and saved scores.
    pub id: &'static str,
    /// Its name in tables and figures.
    pub label: &'static str,
    /// Where it was published.
    pub citation: &'static str,
}
