//! A fit's results, as text, JSON and CSV.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use garchkit::garch_model::series::{Diagnostics, Filtered, Fit};
use garchkit::output::{IfExists, StagedFile, guard_csv_text};
use garchkit::series_table::Series;

const JSON_VERSION: u32 = 1;

pub struct Report<'a> {
    pub series: &'a Series,
    pub fit: &'a Fit,
    pub filtered: &'a Filtered,
    pub diagnostics: Diagnostics,
    pub forecast: Vec<f64>,
}

impl Report<'_> {
    pub fn to_json(&self) -> Result<String> {
        #[derive(serde::Serialize)]
        struct Json<'a> {
            version: u32,
            column: &'a str,
            #[serde(flatten)]
            fit: &'a Fit,
            diagnostics: Diagnostics,
            variance_forecast: &'a [f64],
        }
        Ok(serde_json::to_string_pretty(&Json {
            version: JSON_VERSION,
            column: &self.series.name,
            fit: self.fit,
            diagnostics: self.diagnostics,
            variance_forecast: &self.forecast,
        })?)
    }

    pub fn save_variances(&self, path: &Path) -> Result<()> {
        let mut file = StagedFile::create(path, IfExists::Replace)?;
        let mut writer = csv::Writer::from_writer(&mut file);
        let index = self.series.index.as_ref();
        let heading = index.map_or("observation", |(heading, _)| heading);
        writer.write_record([
            &guard_csv_text(heading),
            "value",
            "variance",
            "standardized_residual",
        ])?;
        let Filtered {
            variances,
            standardized_residuals,
            ..
        } = self.filtered;
        let prepared = &self.series.prepared;
        for (row, value) in prepared.values.iter().enumerate() {
            let label = index.map_or_else(
                || (row + 1).to_string().into(),
                |(_, cells)| guard_csv_text(&cells[prepared.rows[row]]),
            );
            writer.serialize((label, value, variances[row], standardized_residuals[row]))?;
        }
        writer.flush()?;
        drop(writer);
        Ok(file.commit()?)
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n\n{}", self.fit, self.diagnostics)?;
        if !self.forecast.is_empty() {
            write!(
                f,
                "\n\n{:10}{:>14}{:>14}",
                "step ahead", "variance", "volatility"
            )?;
        }
        for (step, variance) in (1..).zip(&self.forecast) {
            write!(f, "\n{step:<10}{variance:>14.5e}{:>14.5e}", variance.sqrt())?;
        }
        Ok(())
    }
}
