//! Writes tables and figures as files, and gathers them with audio into one `report.html`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use garchkit_output::{Table, escape_html};
use garchkit_plot::Figure;

use crate::manifest::Manifest;
use crate::results::path_in_created_folder;

/// A report being drawn, from top to bottom. All text is plain text.
pub struct Report {
    folder: PathBuf,
    body: String,
    terminal_tables: Vec<String>,
}

impl Report {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            body: String::new(),
            terminal_tables: Vec::new(),
        }
    }

    pub fn section(&mut self, heading: &str) {
        self.body += &format!("<h2>{}</h2>\n", escape_html(heading));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.body += &format!("<p>{}</p>\n", escape_html(text));
    }

    /// Adds a table, writes it as `tables/NAME.{md,csv,tex}`, and prints it.
    pub fn table(&mut self, name: &str, table: &Table) -> Result<()> {
        self.terminal_tables.push(table.to_text());
        self.unprinted_table(name, table)
    }

    /// As [`Report::table`], for detail that would crowd the terminal.
    pub fn unprinted_table(&mut self, name: &str, table: &Table) -> Result<()> {
        self.body += &format!("<div class=\"table\">{}</div>\n", table.to_html());
        for (extension, contents) in table.to_files() {
            self.write(&format!("tables/{name}.{extension}"), contents)?;
        }
        Ok(())
    }

    /// Adds a figure, and writes it as `figures/NAME.{svg,png}`.
    pub fn figure(&mut self, name: &str, caption: &str, figure: &Figure) -> Result<()> {
        let svg = figure.to_svg();
        self.body += &format!(
            "<figure><img src=\"data:image/svg+xml;base64,{}\" alt=\"{}\">\
             <figcaption>{}</figcaption></figure>\n",
            BASE64_STANDARD.encode(&svg),
            escape_html(name),
            escape_html(caption),
        );
        self.write(&format!("figures/{name}.svg"), svg)?;
        self.write(&format!("figures/{name}.png"), figure.to_png())
    }

    /// Adds a player that holds a saved WAV file. Consecutive players stand side by side.
    pub fn audio(&mut self, caption: &str, wav: &Path) -> Result<()> {
        let bytes = fs::read(wav).with_context(|| format!("cannot read {}", wav.display()))?;
        self.body += &format!(
            "<figure class=\"audio\"><audio controls src=\"data:audio/wav;base64,{}\"></audio>\
             <figcaption>{}</figcaption></figure>\n",
            BASE64_STANDARD.encode(bytes),
            escape_html(caption),
        );
        Ok(())
    }

    /// Writes the page, and returns the tables for the terminal.
    pub fn finish(self, manifest: &Manifest) -> Result<String> {
        let title = escape_html(&manifest.experiment.title);
        let problems: String = (manifest.problems.iter())
            .map(|problem| {
                format!(
                    "<p class=\"problems\">Failed: {}</p>\n",
                    escape_html(problem)
                )
            })
            .collect();
        let notes: String = (manifest.notes.iter())
            .map(|note| format!("<p>Note: {}.</p>\n", escape_html(note)))
            .collect();
        let page = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n\
             <h1>{title}</h1>\n<p>{description}</p>\n{notes}{body}{problems}\
             <details><summary>Settings (garchkit {version})</summary>\
             <pre>{settings}</pre></details>\n</body>\n</html>\n",
            style = include_str!("style.css"),
            description = escape_html(&manifest.experiment.description),
            body = self.body,
            version = escape_html(&manifest.program_version),
            settings = escape_html(&serde_json::to_string_pretty(&manifest.config)?),
        );
        self.write("report.html", page)?;
        Ok(self.terminal_tables.join("\n"))
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = path_in_created_folder(&self.folder, Path::new(name))?;
        fs::write(path, contents).with_context(|| format!("cannot write {name}"))
    }
}
