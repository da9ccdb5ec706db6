//! The estimators through their public interface.

mod baselines;
mod cepstral;
mod channels;
mod contract;
mod direct;
mod features;
mod gerkmann_hendriks;
mod logistic;
mod model;
mod ms_garch;
mod protocol;
mod recordings;
mod scene;
mod signals;
mod streaming;
mod student_t;
mod subtraction;
mod two_step;
mod wiener;
