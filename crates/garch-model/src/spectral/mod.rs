//! The GARCH model of speech in the STFT domain (Cohen 2004, sections 3 and 4).

use std::ops::Range;

/// The density of a coefficient's real and imaginary parts, given its variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prior {
    /// exp(−v²)/√π.
    Gaussian,
    /// Proportional to |v|^(−½)·exp(−√1.5·|v|).
    Gamma,
    /// exp(−2|v|).
    Laplacian,
}

/// The parameters of equation 9, at any order:
/// λ(t) = λmin + Σᵢ μᵢ·|X(t−i)|² + Σⱼ δⱼ·(λ(t−j) − λmin).
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// λmin, the least variance of a coefficient that holds speech, in units of |X|².
    pub lambda_min: f64,
    /// μᵢ, the weights of past powers, the latest first.
    pub mu: Vec<f64>,
    /// δⱼ, the weights of past variances, the latest first.
    pub delta: Vec<f64>,
}

/// A rectangle of the time-frequency plane within which the parameters are constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The frames that it covers.
    pub frames: Range<usize>,
    /// The frequency bins that it covers.
    pub bins: Range<usize>,
    /// The parameters that predict the variances inside it.
    pub parameters: Parameters,
}
