//! HTML tables.

use super::Table;
use crate::escape::escape_html;

impl Table {
    /// A `<table>` element. Cells of numeric columns have the class `number`, for the page to align.
    pub fn to_html(&self) -> String {
        let classes: Vec<&str> = self
            .numeric_columns()
            .into_iter()
            .map(|is_numeric| if is_numeric { " class=\"number\"" } else { "" })
            .collect();
        let mut html = String::from("<table>\n");
        if let Some(caption) = &self.caption {
            html += &format!("<caption>{}</caption>\n", escape_html(caption));
        }
        html += "<thead>\n";
        let spans = self.spans();
        if !spans.is_empty() {
            html += &row(spans.iter().map(|span| match span.group {
                Some(group) => {
                    let (count, group) = (span.columns.len(), escape_html(group));
                    format!("<th colspan=\"{count}\" scope=\"colgroup\">{group}</th>")
                }
                None => "<td></td>".to_owned(),
            }));
        }
        html += &row(self.columns.iter().zip(&classes).map(|(column, class)| {
            let title = escape_html(&column.title);
            format!("<th scope=\"col\"{class}>{title}</th>")
        }));
        html += "</thead>\n<tbody>\n";
        for cells in &self.rows {
            html += &row(cells.iter().zip(&classes).map(|(cell, class)| {
                let content = escape_html(&cell.content);
                match cell.is_bold {
                    true => format!("<td{class}><strong>{content}</strong></td>"),
                    false => format!("<td{class}>{content}</td>"),
                }
            }));
        }
        html + "</tbody>\n</table>\n"
    }
}

fn row(cells: impl Iterator<Item = String>) -> String {
    format!("<tr>{}</tr>\n", cells.collect::<String>())
}
