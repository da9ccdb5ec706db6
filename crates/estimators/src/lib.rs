//! GARCH and decision-directed speech enhancement.
