//! Hand-set starting values.

use super::Recipe;

pub static GARCH: Recipe = Recipe([
    [0.18; 6], [-1.2; 6], [0.6; 6], [-2.0; 6], [-2.0; 6], [-3.45; 6], [2.2; 6], [2.2; 6],
    [-1.7; 6], [0.3; 6], [0.7; 6], [0.8; 6], [0.0; 6], [0.0; 6], [0.0; 6], [0.0; 6],
]);
pub static DECISION_DIRECTED: Recipe = Recipe(GARCH.0);
