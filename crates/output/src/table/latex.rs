//! LaTeX tables in the booktabs style.

use super::{Cell, Table};
use crate::escape::escape_latex;

impl Table {
    /// A `table` environment, scaled down if it is wider than the line.
    /// It needs the packages `booktabs` and `graphicx`.
    pub fn to_latex(&self) -> String {
        let mut lines = vec![
            r"% Needs \usepackage{booktabs,graphicx}".to_owned(),
            r"\begin{table}".to_owned(),
            r"\centering".to_owned(),
        ];
        if let Some(caption) = &self.caption {
            lines.push(format!(r"\caption{{{}}}\smallskip", escape_latex(caption)));
        }
        let alignments = self.numeric_columns().into_iter();
        let alignments: String = alignments.map(|n| if n { 'r' } else { 'l' }).collect();
        lines.push(r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%".to_owned());
        lines.push(format!(r"\begin{{tabular}}{{{alignments}}}"));
        lines.push(r"\toprule".to_owned());

        let spans = self.spans();
        if !spans.is_empty() {
            lines.push(row(spans.iter().map(|span| match span.group {
                Some(group) => {
                    let (count, group) = (span.columns.len(), escape_latex(group));
                    format!(r"\multicolumn{{{count}}}{{c}}{{{group}}}")
                }
                None => String::new(),
            })));
            let grouped = spans.iter().filter(|span| span.group.is_some());
            lines.extend(grouped.map(|span| {
                let (first, last) = (span.columns.start + 1, span.columns.end);
                format!(r"\cmidrule(lr){{{first}-{last}}}")
            }));
        }
        // The empty group keeps `\cmidrule` from taking a title's parenthesis for its argument.
        let titles = self.columns.iter().map(|column| &column.title);
        lines.push(format!("{{}}{}", row(titles.map(|t| escape_latex(t)))));
        lines.push(r"\midrule".to_owned());
        lines.extend(self.rows.iter().map(|cells| row(cells.iter().map(cell))));
        lines.extend([r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""].map(String::from));
        lines.join("\n")
    }
}

fn row(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + r" \\"
}

fn cell(cell: &Cell) -> String {
    let content = match cell.is_numeric {
        true => escape_latex(&cell.content.replace('-', "−")),
        false => escape_latex(&cell.content),
    };
    match cell.is_bold {
        true => format!(r"\textbf{{{content}}}"),
        false => content,
    }
}
