//! The formats that are read as plain text: terminal, Markdown and CSV.

use unicode_width::UnicodeWidthStr;

use super::{Cell, Table};
use crate::escape::{escape_controls, escape_markdown, guard_csv_text};

const COLUMN_GAP: &str = "  ";
const CAPTION_WIDTH: usize = 100;

impl Table {
    /// Aligned columns for a terminal, with `*` after bold cells.
    pub fn to_text(&self) -> String {
        let is_numeric = self.numeric_columns();
        let has_bold: Vec<bool> = (0..self.columns.len())
            .map(|column| self.rows.iter().any(|row| row[column].is_bold))
            .collect();
        let header = self.columns.iter().map(|column| Cell::text(&column.title));
        let header: Vec<Cell> = header.collect();
        let marked = |(cell, &has_bold): (&Cell, &bool)| {
            let mark = if cell.is_bold { "*" } else { " " };
            escape_controls(&cell.content) + if has_bold { mark } else { "" }
        };
        let lines: Vec<Vec<String>> = std::iter::once(&header)
            .chain(&self.rows)
            .map(|row| row.iter().zip(&has_bold).map(marked).collect())
            .collect();
        let mut widths: Vec<usize> = (0..self.columns.len())
            .map(|column| lines.iter().map(|line| line[column].width()).max())
            .map(Option::unwrap_or_default)
            .collect();
        let groups = self.centred_groups(&mut widths);

        let mut text = self.caption.as_deref().map(wrapped).unwrap_or_default();
        let mut push_line = |cells: Vec<String>| {
            text.extend([cells.join(COLUMN_GAP).trim_end(), "\n"]);
        };
        if !groups.is_empty() {
            push_line(groups);
        }
        for (index, line) in lines.iter().enumerate() {
            let aligned = line.iter().enumerate().map(|(column, content)| {
                let spare = widths[column] - content.width();
                padded(content, spare, if is_numeric[column] { spare } else { 0 })
            });
            push_line(aligned.collect());
            if index == 0 {
                push_line(widths.iter().map(|&width| "-".repeat(width)).collect());
            }
        }
        text
    }

    /// Centres each group heading over its columns, widening them where it would not fit.
    fn centred_groups(&self, widths: &mut [usize]) -> Vec<String> {
        let spans = self.spans().into_iter().map(|span| {
            let group = escape_controls(span.group.unwrap_or_default());
            let widths = &mut widths[span.columns];
            let room = widths.iter().sum::<usize>() + COLUMN_GAP.len() * (widths.len() - 1);
            widths[0] += group.width().saturating_sub(room);
            let spare = room.saturating_sub(group.width());
            padded(&group, spare, spare / 2)
        });
        spans.collect()
    }

    /// A GitHub-flavoured Markdown table, with each group's name before its columns' titles.
    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut markdown = String::new();
        if let Some(caption) = &self.caption {
            markdown.extend([&escape_markdown(caption), "\n\n"]);
        }
        let titles = self.columns.iter().map(|column| column.flat_title());
        markdown += &line(titles.map(|title| escape_markdown(&title)).collect());
        for is_numeric in self.numeric_columns() {
            markdown += if is_numeric { "|--:" } else { "|---" };
        }
        markdown += "|\n";
        for row in &self.rows {
            let cells = row.iter().map(|cell| match escape_markdown(&cell.content) {
                content if cell.is_bold => format!("**{}**", content.trim()),
                content => content,
            });
            markdown += &line(cells.collect());
        }
        markdown
    }

    /// CSV with one header row and no caption. Text passes through [`guard_csv_text`].
    pub fn to_csv(&self) -> String {
        let header = self.columns.iter().map(|column| column.flat_title());
        let header: Vec<Cell> = header.map(Cell::text).collect();
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&header).chain(&self.rows) {
            let fields = row.iter().map(|cell| match cell.is_numeric {
                true => cell.content.clone(),
                false => guard_csv_text(&cell.content).into_owned(),
            });
            writer.write_record(fields).expect("rows are equally long");
        }
        let bytes = writer.into_inner().expect("memory takes every write");
        String::from_utf8(bytes).expect("every field is text")
    }
}

/// `content` among `spare` spaces, of which `before` precede it.
fn padded(content: &str, spare: usize, before: usize) -> String {
    " ".repeat(before) + content + &" ".repeat(spare - before)
}

/// The caption, broken between words and followed by a blank line.
fn wrapped(caption: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in escape_controls(caption).split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < CAPTION_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n") + "\n\n"
}
