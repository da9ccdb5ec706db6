//! The estimators through their public interface.

mod channels;
mod direct;
mod model;
mod protocol;
mod recordings;
mod signals;
mod streaming;
