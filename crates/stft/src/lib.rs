//! Streaming short-time Fourier analysis and synthesis.
