//! `garchkit enhance`, run as a user runs it.

mod folders;
mod formats;
#[cfg(target_os = "linux")]
mod memory;
mod model;
mod options;
mod pipes;
mod safety;
mod signals;
mod support;
