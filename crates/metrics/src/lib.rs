//! Objective measures of speech quality and intelligibility.
