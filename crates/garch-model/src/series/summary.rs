//! Fits and diagnostics as text for people.

use std::fmt;

use super::{Diagnostics, Fit, Mean};

/// Six significant digits, at any scale.
fn significant(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    match value.abs().log10().floor() as i32 {
        exponent @ -4..=5 => format!("{value:.*}", (5 - exponent) as usize),
        _ => format!("{value:.5e}"),
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{}; {} observations\n",
            self.specification, self.observation_count
        )?;
        writeln!(
            f,
            "{:10}{:>14}{:>14}{:>14}",
            "", "estimate", "std. error", "robust s.e."
        )?;
        let parameters = self.model.parameters();
        let errors = self
            .standard_errors
            .named()
            .into_iter()
            .zip(self.robust_standard_errors.named());
        let rows = parameters.named().into_iter().zip(errors);
        for ((name, estimate), ((_, classical), (_, robust))) in
            rows.skip(usize::from(self.specification.mean == Mean::Zero))
        {
            let [estimate, classical, robust] = [Some(estimate), classical, robust]
                .map(|value| value.map_or("-".to_owned(), significant));
            writeln!(f, "{name:10}{estimate:>14}{classical:>14}{robust:>14}")?;
        }
        let active: Vec<String> = self
            .active_constraints
            .iter()
            .map(ToString::to_string)
            .collect();
        for (label, value) in [
            ("log-likelihood", format!("{:.4}", self.log_likelihood)),
            ("AIC", format!("{:.4}", self.aic())),
            ("BIC", format!("{:.4}", self.bic())),
            ("persistence", format!("{:.6}", parameters.persistence())),
            (
                "converged",
                if self.converged { "yes" } else { "NO" }.to_owned(),
            ),
            (
                "active constraints",
                if active.is_empty() {
                    "none".to_owned()
                } else {
                    active.join(", ")
                },
            ),
        ] {
            write!(f, "\n{label:20}{value}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Clustering left in the squared standardised residuals:")?;
        for (name, test) in [("Ljung-Box", self.ljung_box), ("ARCH-LM", self.arch_lm)] {
            match test {
                Some(test) => write!(
                    f,
                    "\n{name:20}{:.3} at {} lags, p = {:.4}",
                    test.statistic, test.lags, test.p_value
                )?,
                None => write!(f, "\n{name:20}undefined")?,
            }
        }
        Ok(())
    }
}
