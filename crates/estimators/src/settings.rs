//! The constants that the sources set by hand.

/// A value for each [`Setting`]. The default is the paper's protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The decision-directed weight α, per frame.
    pub alpha: f32,
    /// The least ξ of decision-directed estimation, and of the slides' special case of GARCH.
    pub xi_min_db: f32,
    /// Gmin, the gain where speech is absent. A tuned presence estimator brings its own.
    pub gain_floor_db: f32,
    /// How far under the clean signal's peak a bin still holds speech, for the presence oracles.
    pub presence_range_db: f32,
    /// ν of the Student-t prior.
    pub degrees_of_freedom: f32,
}

impl Settings {
    /// The paper's protocol.
    pub const PAPER: Self = Self {
        alpha: 0.98,
        xi_min_db: -15.0,
        gain_floor_db: -20.0,
        presence_range_db: 50.0,
        degrees_of_freedom: 3.0,
    };

    /// ξmin as a ratio.
    pub fn xi_min(&self) -> f32 {
        10_f32.powf(self.xi_min_db / 10.0)
    }

    /// Gmin as a factor on amplitudes.
    pub fn gain_floor(&self) -> f32 {
        10_f32.powf(self.gain_floor_db / 20.0)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::PAPER
    }
}

/// One of the [`Settings`]. Each part lists those that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// [`Settings::alpha`].
    Alpha,
    /// [`Settings::xi_min_db`].
    XiMin,
    /// [`Settings::gain_floor_db`].
    GainFloor,
    /// [`Settings::presence_range_db`].
    PresenceRange,
    /// [`Settings::degrees_of_freedom`].
    DegreesOfFreedom,
}
