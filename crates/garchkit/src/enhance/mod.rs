//! Cleaning files, folder trees and pipes.

mod before_after;
mod folder;
mod job;
mod noise;
mod place;
mod recording;

pub use folder::Folder;
pub use job::Job;
pub use noise::{NoiseHint, TimeRange};
pub use place::PIPE;
