//! Searching images, side-scan files and folders of them.
//!
//! A [`Request`] becomes a [`Plan`], which has found its files and checked its outputs. That
//! becomes a [`Search`], whose detector has learnt from any examples.

mod inputs;
mod job;
mod outputs;
mod request;
mod search;

pub use job::Found;
pub use request::Request;
pub use search::{Plan, Search};
