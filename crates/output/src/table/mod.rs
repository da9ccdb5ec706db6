//! One table, and its rendering in five formats.

mod html;
mod latex;
mod plain;

/// A column's heading, optionally under a heading that it shares with its neighbours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    title: String,
    group: Option<String>,
    lone_title: Option<String>,
}

impl Column {
    /// A column headed `title`.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            group: None,
            lone_title: None,
        }
    }

    /// Puts the column under `group`, which spans adjacent columns of the same group.
    #[must_use]
    pub fn group(mut self, group: impl Into<String>) -> Self {
        self.group = Some(group.into());
        self
    }

    /// Gives Markdown and CSV, where columns are looked up by name, a title that is clear without
    /// the column's neighbours.
    #[must_use]
    pub fn standing_alone(mut self, title: impl Into<String>) -> Self {
        self.lone_title = Some(title.into());
        self
    }

    /// The heading for formats that have a single header row.
    fn flat_title(&self) -> String {
        let title = self.lone_title.as_ref().unwrap_or(&self.title);
        match &self.group {
            Some(group) => format!("{group} {title}"),
            None => title.clone(),
        }
    }
}

impl<T: Into<String>> From<T> for Column {
    fn from(title: T) -> Self {
        Self::new(title)
    }
}

/// One entry of a table. Text is aligned left and guarded in CSV; numbers are aligned right.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cell {
    content: String,
    is_numeric: bool,
    is_bold: bool,
}

impl Cell {
    /// Any text, such as a file name.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            content: text.into(),
            ..Self::default()
        }
    }

    /// A number with `decimals` places. NaN gives an empty cell, and a zero has no sign.
    pub fn number(value: f64, decimals: usize) -> Self {
        if value.is_nan() {
            return Self::empty();
        }
        let formatted = format!("{value:.decimals$}");
        let is_zero = formatted.bytes().all(|byte| b"-0.".contains(&byte));
        Self::numeric(formatted.trim_start_matches(|c| is_zero && c == '-'))
    }

    /// Figures that the program has formatted itself, such as `3.10 [3.02, 3.19]` or a count.
    /// Never users' text, since CSV does not guard it.
    pub fn numeric(formatted: impl ToString) -> Self {
        Self {
            content: formatted.to_string(),
            is_numeric: true,
            is_bold: false,
        }
    }

    /// A cell with nothing in it.
    pub fn empty() -> Self {
        Self::default()
    }

    /// Sets the cell in bold. Terminal text marks it with `*`, and CSV does not mark it.
    #[must_use]
    pub fn bold(mut self, is_bold: bool) -> Self {
        self.is_bold = is_bold && !self.content.is_empty();
        self
    }
}

/// A captioned table. Every string in it is plain text, which each format escapes for itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    caption: Option<String>,
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

/// Adjacent columns under one group heading, or a single column under none.
struct Span<'a> {
    group: Option<&'a str>,
    columns: std::ops::Range<usize>,
}

impl Table {
    /// A table with no rows yet. A plain string serves as a column.
    pub fn new(columns: impl IntoIterator<Item = impl Into<Column>>) -> Self {
        Self {
            caption: None,
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Sets the caption, which every format but CSV shows above the table.
    #[must_use]
    pub fn caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = Some(caption.into());
        self
    }

    /// Appends a row. A short one is filled with empty cells.
    ///
    /// # Panics
    /// If the row has more cells than the table has columns.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<Cell> = cells.into_iter().collect();
        assert!(row.len() <= self.columns.len(), "more cells than columns");
        row.resize_with(self.columns.len(), Cell::empty);
        self.rows.push(row);
    }

    /// The table in each file format, with the format's extension: `md`, `csv` and `tex`.
    pub fn to_files(&self) -> [(&'static str, String); 3] {
        [
            ("md", self.to_markdown()),
            ("csv", self.to_csv()),
            ("tex", self.to_latex()),
        ]
    }

    /// For each column, whether it holds a number and so is aligned right.
    fn numeric_columns(&self) -> Vec<bool> {
        (0..self.columns.len())
            .map(|column| self.rows.iter().any(|row| row[column].is_numeric))
            .collect()
    }

    /// The upper header row, which is empty if no column has a group.
    fn spans(&self) -> Vec<Span<'_>> {
        if self.columns.iter().all(|column| column.group.is_none()) {
            return Vec::new();
        }
        let mut end = 0;
        self.columns
            .chunk_by(|left, right| left.group.is_some() && left.group == right.group)
            .map(|members| {
                end += members.len();
                Span {
                    group: members[0].group.as_deref(),
                    columns: end - members.len()..end,
                }
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Table {
        let columns = [
            Column::new("File"),
            Column::new("SNR").group("GARCH"),
            Column::new("PESQ").group("GARCH"),
        ];
        let mut table = Table::new(columns).caption("5% <best>");
        table.push_row([
            Cell::text("=a,\"b\"|_"),
            Cell::number(-1.26, 1),
            Cell::number(3.104, 2).bold(true),
        ]);
        table.push_row([
            Cell::text("c"),
            Cell::number(-0.01, 1),
            Cell::number(2.0, 2),
        ]);
        table
    }

    #[test]
    fn text_is_aligned_under_its_groups() {
        let expected = [
            "5% <best>",
            "",
            "             GARCH",
            "File       SNR  PESQ",
            "--------  ----  -----",
            "=a,\"b\"|_  -1.3  3.10*",
            "c          0.0  2.00",
        ];
        assert_eq!(sample().to_text().lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn markdown_flattens_groups() {
        let expected = [
            r"5% \<best\>",
            "",
            "| File | GARCH SNR | GARCH PESQ |",
            "|---|--:|--:|",
            r#"| =a,"b"\|\_ | -1.3 | **3.10** |"#,
            "| c | 0.0 | 2.00 |",
        ];
        assert_eq!(sample().to_markdown().lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn csv_guards_text_but_not_numbers() {
        assert_eq!(
            sample().to_csv(),
            "File,GARCH SNR,GARCH PESQ\n\"'=a,\"\"b\"\"|_\",-1.3,3.10\nc,0.0,2.00\n"
        );
    }

    #[test]
    fn latex_uses_booktabs_and_true_minus_signs() {
        let latex = sample().to_latex();
        for part in [
            r"\caption{5\% $<$best$>$}",
            r"\begin{tabular}{lrr}",
            r" & \multicolumn{2}{c}{GARCH} \\",
            r"\cmidrule(lr){2-3}",
            r"$|$\_ & $-$1.3 & \textbf{3.10} \\",
        ] {
            assert!(latex.contains(part), "{part} is not in {latex}");
        }
    }

    #[test]
    fn html_spans_groups_and_escapes() {
        let html = sample().to_html();
        for part in [
            "<caption>5% &lt;best&gt;</caption>",
            "<th colspan=\"2\" scope=\"colgroup\">GARCH</th>",
            "<td>=a,&quot;b&quot;|_</td>",
            "<td class=\"number\"><strong>3.10</strong></td>",
        ] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
    }
}
