//! The two bandwidths of PESQ.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Narrowband,
    Wideband,
}
