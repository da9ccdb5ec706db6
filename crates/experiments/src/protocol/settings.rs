//! The settings of the protocol, each declared once.

use std::fmt::Display;
use std::ops::RangeInclusive;

use garchkit_estimators::parts::{NoisePart, PresencePart, noise, presence};
use garchkit_estimators::{Setting, Settings};
use garchkit_garch_model::Order;
use garchkit_garch_model::spectral::{FitSettings, Fixed, Likelihood};
use garchkit_metrics::Setting as MetricSetting;
use garchkit_stft::{Framing, Window};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::choice::Choice;
use super::noise::NoiseName;
use super::sweep::Sweep;
use super::values::{Alpha, FitLikelihood, FitScope, Fixable, ParameterOrigin};
use crate::source::Source;

/// At most 64 frames cover a sample, since the spectrogram grows with their number.
pub const MAX_OVERLAP: f64 = 63.0 / 64.0;

/// The step of the work that a setting bears on. Later steps reuse the work of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Reading the clean signal, and preparing it as the metrics' reference.
    Signal,
    /// The STFT.
    Analysis,
    /// Finding the speech in the clean spectrum.
    Presence,
    /// Fitting the model to it.
    Fit,
    /// Adding noise.
    Mixture,
    /// Running an algorithm.
    Estimator,
}

/// What reads a setting, from which follows whose scores it can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It shapes the signal that every algorithm hears.
    Input,
    /// The metrics that list it.
    Metric(MetricSetting),
    /// The protocol's STFT.
    Framing,
    /// The fit of the model.
    Fit,
    /// The parts that list it.
    Part(Setting),
    /// It is the presence estimator of the algorithms that name none.
    PresenceChoice,
    /// It is the noise estimator of the algorithms that name none.
    NoiseChoice,
    /// It says where the model's parameters come from.
    ParameterChoice,
}

/// A setting and the values that it takes.
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: &'static str,
    pub label: &'static str,
    pub stage: Stage,
    pub role: Role,
    pub values: Vec<Value>,
}

/// Declares [`Protocol`] and [`Sweeps`] from lines of `key: type = default, "label", role;`.
macro_rules! settings {
    ($($stage:ident { $($key:ident: $type:ty = $default:expr, $label:literal, $role:expr;)* })*) => {
        /// One value of every setting. The default is the paper's protocol at 5 dB.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Protocol {
            $($(#[doc = $label] pub $key: $type,)*)*
        }

        impl Default for Protocol {
            fn default() -> Self {
                Self { $($($key: $default,)*)* }
            }
        }

        /// One or more values of every setting.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Sweeps {
            $($(#[doc = $label] pub $key: Sweep<$type>,)*)*
        }

        impl Default for Sweeps {
            fn default() -> Self {
                let protocol = Protocol::default();
                Self { $($($key: protocol.$key.into(),)*)* }
            }
        }

        impl Sweeps {
            /// Every setting, in the order of the stages.
            pub fn axes(&self) -> Vec<Axis> {
                vec![$($(Axis {
                    key: stringify!($key),
                    label: $label,
                    stage: Stage::$stage,
                    role: $role,
                    values: self.$key.values().iter().map(|value| json!(value)).collect(),
                },)*)*]
            }

            /// The protocol at one position along each of the [`Sweeps::axes`].
            pub fn at(&self, mut positions: impl Iterator<Item = usize>) -> Protocol {
                let mut next = || positions.next().expect("a position for each axis");
                Protocol { $($($key: self.$key.values()[next()].clone(),)*)* }
            }
        }
    };
}

fn measures() -> garchkit_metrics::Settings {
    garchkit_metrics::Settings::default()
}

settings! {
    Signal {
        sample_rate_hz: u32 = 16_000, "Sample rate (Hz)", Role::Input;
        segsnr_frame_ms: f64 = measures().segsnr_frame_ms, "SegSNR frame (ms)",
            Role::Metric(MetricSetting::SegSnrFrame);
        segsnr_min_db: f64 = measures().segsnr_min_db, "SegSNR floor (dB)",
            Role::Metric(MetricSetting::SegSnrMin);
        segsnr_max_db: f64 = measures().segsnr_max_db, "SegSNR ceiling (dB)",
            Role::Metric(MetricSetting::SegSnrMax);
        segsnr_active_range_db: f64 = measures().segsnr_active_range_db, "SegSNR range (dB)",
            Role::Metric(MetricSetting::SegSnrActiveRange);
        lsd_range_db: f64 = measures().lsd_range_db, "LSD range (dB)",
            Role::Metric(MetricSetting::LsdRange);
        lsd_active_range_db: f64 = measures().lsd_active_range_db, "Active LSD range (dB)",
            Role::Metric(MetricSetting::LsdActiveRange);
    }
    Analysis {
        window: Window = Window::Hamming, "Window", Role::Framing;
        frame_samples: usize = 512, "Frame length (samples)", Role::Framing;
        overlap: f64 = 0.5, "Overlap", Role::Framing;
    }
    Presence {
        presence_range_db: f64 = 50.0, "Presence range (dB)", Role::Part(Setting::PresenceRange);
    }
    Fit {
        innovation_lags: usize = 1, "Innovation lags", Role::Fit;
        variance_lags: usize = 1, "Variance lags", Role::Fit;
        subbands: usize = 1, "Subbands", Role::Fit;
        segment_ms: f64 = 0.0, "Segment (ms)", Role::Fit;
        fit_likelihood: FitLikelihood = FitLikelihood::Prior, "Likelihood", Role::Fit;
        fit_scope: FitScope = FitScope::Utterance, "Fit for each", Role::Fit;
        lambda_min_db: Fixable = Fixable::FITTED, "λmin/peak (dB)", Role::Fit;
        mu: Fixable = Fixable::FITTED, "μ", Role::Fit;
        delta: Fixable = Fixable::FITTED, "δ", Role::Fit;
        degrees_of_freedom: Fixable = Fixable::FITTED, "ν", Role::Part(Setting::DegreesOfFreedom);
    }
    Mixture {
        noise: NoiseName = NoiseName::White, "Noise", Role::Input;
        seed: u64 = 0, "Seed", Role::Input;
        snr_db: f64 = 5.0, "Input SNR (dB)", Role::Input;
    }
    Estimator {
        presence: Choice<PresencePart> = Choice::of(&presence::oracle::PART), "Presence",
            Role::PresenceChoice;
        noise_variance: Choice<NoisePart> = Choice::of(&noise::oracle::PART), "Noise variance",
            Role::NoiseChoice;
        parameters: ParameterOrigin = ParameterOrigin::Oracle, "Parameters", Role::ParameterChoice;
        alpha: Alpha = Alpha::PerFrame(0.98), "α", Role::Part(Setting::Alpha);
        xi_min_db: f64 = -15.0, "ξmin (dB)", Role::Part(Setting::XiMin);
        gain_min_db: f64 = -20.0, "Gmin (dB)", Role::Part(Setting::GainFloor);
    }
}

impl Protocol {
    /// Refuses values that cannot work, as the `[protocol]` table of `source`.
    pub fn validate(&self, source: &Source) -> anyhow::Result<()> {
        self.validate_ranges(source)?;
        let bin_count = self
            .framing()
            .map_err(|error| invalid(source, "overlap", error))?
            .bins();
        within(source, "subbands", self.subbands, 1..=bin_count)
    }

    /// The part of [`Protocol::validate`] that needs no FFT plan.
    pub fn validate_ranges(&self, source: &Source) -> anyhow::Result<()> {
        within(
            source,
            "sample_rate_hz",
            self.sample_rate_hz,
            8_000..=192_000,
        )?;
        self.measures().validate().map_err(|error| match error {
            garchkit_metrics::Error::InvalidSetting { name, .. } => invalid(source, name, error),
            _ => error.into(),
        })?;
        within(source, "frame_samples", self.frame_samples, 16..=65_536)?;
        if !(0.0..=MAX_OVERLAP).contains(&self.overlap) {
            let cause = format!(
                "must be a fraction from 0 to {MAX_OVERLAP} (0.75 means 75%), not {}",
                self.overlap
            );
            return Err(invalid(source, "overlap", cause));
        }
        within(
            source,
            "presence_range_db",
            self.presence_range_db,
            1.0..=200.0,
        )?;
        within(
            source,
            "innovation_lags",
            self.innovation_lags,
            1..=Order::MAX_LAGS,
        )?;
        within(
            source,
            "variance_lags",
            self.variance_lags,
            0..=Order::MAX_LAGS,
        )?;
        within(source, "segment_ms", self.segment_ms, 0.0..=3_600_000.0)?;
        self.validate_fit(source)?;
        within(source, "snr_db", self.snr_db, -60.0..=100.0)?;
        within(source, "xi_min_db", self.xi_min_db, -100.0..=40.0)?;
        within(source, "gain_min_db", self.gain_min_db, -120.0..=0.0)
    }

    fn validate_fit(&self, source: &Source) -> anyhow::Result<()> {
        if self.fit_scope == FitScope::Speaker && self.segment_ms > 0.0 {
            let cause = "time segments belong to one utterance; a fit for each speaker needs `segment_ms = 0`";
            return Err(invalid(source, "fit_scope", cause));
        }
        within(
            source,
            "lambda_min_db",
            self.lambda_min_db.0.unwrap_or(0.0),
            -150.0..=0.0,
        )?;
        // Adding one value at a time finds the key that is at fault.
        let all = self.fixed(1.0);
        for (key, fixed) in [
            (
                "mu",
                Fixed {
                    mu: all.mu,
                    ..Fixed::default()
                },
            ),
            (
                "delta",
                Fixed {
                    degrees_of_freedom: None,
                    ..all
                },
            ),
            ("degrees_of_freedom", all),
        ] {
            fixed
                .validate(self.order())
                .map_err(|cause| invalid(source, key, cause))?;
        }
        Ok(())
    }

    pub fn framing(&self) -> Result<Framing, garchkit_stft::FramingError> {
        Framing::new(self.window, self.frame_samples, self.hop_samples())
    }

    fn hop_samples(&self) -> usize {
        (self.frame_samples as f64 * (1.0 - self.overlap)).round() as usize
    }

    pub fn hop_ms(&self) -> f64 {
        1000.0 * self.hop_samples() as f64 / f64::from(self.sample_rate_hz)
    }

    /// The model to fit for an algorithm with this prior.
    pub fn fit_settings(&self, prior: Likelihood) -> FitSettings {
        let segment_frames = (self.segment_ms / self.hop_ms()).round().max(1.0) as usize;
        FitSettings {
            likelihood: self.fit_likelihood.for_prior(prior),
            order: self.order(),
            subbands: self.subbands,
            segment_frames: (self.segment_ms > 0.0).then_some(segment_frames),
        }
    }

    fn order(&self) -> Order {
        Order {
            innovation_lags: self.innovation_lags,
            variance_lags: self.variance_lags,
        }
    }

    /// What a fit may not change, in speech whose largest |X|² is `peak_power`.
    pub fn fixed(&self, peak_power: f64) -> Fixed {
        Fixed {
            lambda_min: (self.lambda_min_db.0).map(|db| peak_power * 10_f64.powf(db / 10.0)),
            mu: self.mu.0,
            delta: self.delta.0,
            degrees_of_freedom: self.degrees_of_freedom.0,
        }
    }

    /// Student's ν is the protocol's, or else the fitted one, or else the default.
    pub fn estimator_settings(&self, fitted_degrees_of_freedom: Option<f64>) -> Settings {
        let degrees_of_freedom = self.degrees_of_freedom.0.or(fitted_degrees_of_freedom);
        Settings {
            alpha: self.alpha.per_frame(self.hop_ms()) as f32,
            xi_min_db: self.xi_min_db as f32,
            gain_floor_db: self.gain_min_db as f32,
            presence_range_db: self.presence_range_db as f32,
            degrees_of_freedom: degrees_of_freedom
                .map_or(Settings::PAPER.degrees_of_freedom, |nu| nu as f32),
        }
    }

    pub fn measures(&self) -> garchkit_metrics::Settings {
        garchkit_metrics::Settings {
            segsnr_frame_ms: self.segsnr_frame_ms,
            segsnr_min_db: self.segsnr_min_db,
            segsnr_max_db: self.segsnr_max_db,
            segsnr_active_range_db: self.segsnr_active_range_db,
            lsd_range_db: self.lsd_range_db,
            lsd_active_range_db: self.lsd_active_range_db,
        }
    }
}

fn invalid(source: &Source, key: &str, cause: impl Display) -> anyhow::Error {
    source.invalid(&format!("protocol.{key}"), cause)
}

fn within<T: PartialOrd + Display>(
    source: &Source,
    key: &str,
    value: T,
    limits: RangeInclusive<T>,
) -> anyhow::Result<()> {
    source.check_range(&format!("protocol.{key}"), value, limits)
}
