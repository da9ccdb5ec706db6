//! Audio files and pipes, resampling, corpora and mixing.
