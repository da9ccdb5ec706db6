//! The estimators through their public interface.

mod baselines;
mod cepstral;
mod channels;
mod cohen_berdugo;
mod contract;
mod direct;
mod features;
mod gerkmann_hendriks;
mod imcra;
mod logistic;
mod mcra;
mod minimum_statistics;
mod model;
mod ms_garch;
mod om_lsa;
mod protocol;
mod recordings;
mod scene;
mod signals;
mod soft_oracle;
mod streaming;
mod student_t;
mod subtraction;
mod trackers;
mod two_step;
mod wiener;
