//! `garchkit fit`, as its users run it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use garchkit::garch_model::series::{self, Innovations, Model, Parameters, Specification};
use rand::SeedableRng;
use serde_json::{Value, json};

/// Returns with six decimals, so that every way of writing them is exact.
fn returns() -> Vec<f64> {
    let parameters = Parameters {
        mu: 0.05,
        omega: 0.1,
        alpha: vec![0.15],
        beta: vec![0.75],
        nu: None,
    };
    let model = Model::new(parameters, Innovations::Gaussian).unwrap();
    let series = model.simulate(600, &mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    series
        .into_iter()
        .map(|value| (value * 1e6).round() / 1e6)
        .collect()
}

fn date(row: usize) -> (usize, usize, usize) {
    (2020 + row / 336, 1 + row / 28 % 12, 1 + row % 28)
}

fn iso(row: usize) -> String {
    let (year, month, day) = date(row);
    format!("{year}-{month:02}-{day:02}")
}

fn comma(value: f64) -> String {
    value.to_string().replace('.', ",")
}

fn table(head: &str, line: impl Fn(usize, f64) -> String) -> String {
    let lines = returns()
        .into_iter()
        .enumerate()
        .map(|(row, value)| line(row, value) + "\n");
    head.to_owned() + &lines.collect::<String>()
}

fn dated() -> String {
    table("Date,Return\n", |row, value| {
        format!("{},{value}", iso(row))
    })
}

fn with_line(text: &str, number: usize, line: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.insert(number - 1, line);
    lines.join("\n")
}

fn run(input: impl AsRef<[u8]>, options: &[&str]) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_garchkit"))
        .args(["fit", "-"])
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A refusal may come before the input is read.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

#[track_caller]
fn fitted(input: impl AsRef<[u8]>, options: &[&str]) -> Value {
    let output = run(input, &[options, &["--json"]].concat());
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(input: &str, options: &[&str], cause: &str) {
    let output = run(input, options);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(),
        "{cause}"
    );
    assert!(message.contains(cause), "{message}");
}

fn library_parameters(series: &[f64]) -> Value {
    json!(
        series::fit(series, &Specification::default())
            .unwrap()
            .model
            .parameters()
    )
}

#[test]
fn every_saved_form_gives_the_same_fit() {
    let german = table("Datum;Kurs\n", |row, value| {
        let (year, month, day) = date(row);
        format!("{day:02}.{month:02}.{year};{}", comma(value))
    });
    let newest_first = |text: &str| {
        let mut lines: Vec<&str> = text.lines().collect();
        lines[1..].reverse();
        lines.join("\n")
    };
    let single = table("Return\n", |_, value| value.to_string());
    let forms = [
        ("one column", single.clone()),
        ("no header", table("", |_, value| value.to_string())),
        (
            "brackets",
            table("r\n", |_, value| {
                if value < 0.0 {
                    format!("({})", -value)
                } else {
                    value.to_string()
                }
            }),
        ),
        ("dates", dated()),
        (
            "dates and no header",
            table("", |row, value| format!("{},{value}", iso(row))),
        ),
        (
            "dates last",
            table("Return,Date\n", |row, value| {
                format!("{value},{}", iso(row))
            }),
        ),
        (
            "whole-number dates",
            table("d,r\n", |row, value| {
                format!("{},{value}", iso(row).replace('-', ""))
            }),
        ),
        ("semicolons", dated().replace(',', ";")),
        ("tabs", dated().replace(',', "\t")),
        ("spaces", dated().replace(',', " ")),
        ("padding", dated().replace(',', " , ")),
        ("decimal commas", german.clone()),
        (
            "row numbers",
            table("Datum;Kurs\n", |row, value| {
                format!("{};{}", row + 1, comma(value))
            }),
        ),
        (
            "decimal commas alone",
            table("Kurs\n", |_, value| comma(value)),
        ),
        (
            "decimal commas and no header",
            table("", |_, value| comma(value)),
        ),
        (
            "quoted decimal commas",
            table("d,r\n", |row, value| {
                format!("{},\"{}\"", iso(row), comma(value))
            }),
        ),
        (
            "pandas",
            table(",0\n", |row, value| format!("{row},{value}")),
        ),
        (
            "R",
            table("\"\",\"x\"\n", |row, value| {
                format!("\"{}\",{value}", row + 1)
            }),
        ),
        ("exponents", table("r\n", |_, value| format!("{value:E}"))),
        (
            "typeset",
            table("r\n", |_, value| format!("{value} %").replace('-', "−")),
        ),
        (
            "BOM",
            format!("\u{feff}{}", table("", |_, value| value.to_string())),
        ),
        ("CRLF", dated().replace('\n', "\r\n")),
        ("CR", dated().replace('\n', "\r")),
        (
            "blank rows",
            with_line(&with_line(&dated(), 9, ""), 20, " , ") + "\n\n,\n",
        ),
        (
            "blank rows in one column",
            with_line(&with_line(&single, 9, ""), 20, "  "),
        ),
        ("title", format!("2020 returns, daily; in %\n\n{}", dated())),
        (
            "title over one column",
            format!("Returns, daily\n\n{single}"),
        ),
        (
            "padded title and details",
            format!("sep=;\n2020 Kurse;\nKonto;4711\n;\n{german}"),
        ),
        ("units", with_line(&dated(), 2, ",(%)")),
        ("trailing separators", dated().replace('\n', ",\n")),
        ("no first value", with_line(&dated(), 2, "2019-12-31,NA")),
        ("footer", dated() + "Total,12.5\nSource: a bank\n"),
        ("newest first", newest_first(&dated())),
        (
            "newest first, months",
            newest_first(&table("d,r\n", |row, value| {
                format!("{}-{:02},{value}", 1970 + row / 12, 1 + row % 12)
            })),
        ),
        (
            "newest first, quarters",
            newest_first(&table("d,r\n", |row, value| {
                format!("{}Q{},{value}", 1870 + row / 4, 1 + row % 4)
            })),
        ),
        (
            "newest first, serial days",
            newest_first(&table("d,r\n", |row, value| {
                format!("{},{value}", 43_831 + row)
            })),
        ),
        (
            "newest first, 12-hour clock",
            newest_first(&table("d,r\n", |row, value| {
                format!(
                    "{} {},{value}",
                    iso(row / 2),
                    ["9:00 AM", "4:00 PM"][row % 2]
                )
            })),
        ),
        ("newest first, day first", newest_first(&german)),
        (
            "all at once",
            format!("\u{feff}Kurse\n\n{german}\n").replace('\n', "\r\n"),
        ),
    ];
    let expected = library_parameters(&returns());
    for (form, text) in forms {
        println!("{form}");
        assert_eq!(fitted(text, &[])["params"], expected, "{form}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{german}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(fitted(utf16, &[])["params"], expected);
    assert_eq!(
        fitted([b"W\xe4hrung\n", german.as_bytes()].concat(), &[])["params"],
        expected
    );
}

#[test]
fn faults_are_refused_with_their_line() {
    for line in [
        "2020-01-05,about 3",
        "2020-01-05,inf",
        "2020-01-05,1,5",
        "2020-01-04,0.5",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = with_line(&with_line(&dated(), 6, ""), 7, line).replace('\n', line_end);
            assert_refused(&text, &[], "line 7");
        }
    }
    assert_refused(&with_line(&dated(), 2, "2019-12-31,about 3"), &[], "line 2");
    assert_refused(
        &with_line(&table("r\n", |_, value| value.to_string()), 500, "about 3"),
        &[],
        "line 500",
    );
    let remarks = table("r,remark\n", |_, value| format!("{value},fine"));
    assert_refused(
        &with_line(&remarks, 450, "0.1,\"odd"),
        &[],
        "line 450: a quotation mark",
    );
    assert_refused(
        &table("d,r\n", |row, value| {
            format!("{},{}", iso(row), comma(value))
        }),
        &[],
        "line 2 has 3 cells",
    );
    assert_refused(&dated(), &["--prices"], "is not positive");
    assert_refused("", &[], "empty");
    assert_refused("Date,Return\n", &[], "no column of numbers");
    assert_refused("r\n1\n2\n4\n", &[], "too short");
    assert_refused(&"0.5\n".repeat(100), &[], "constant");
    assert_refused(&dated(), &["--innovation-lags", "0"], "1..=20");
    assert_refused(&dated(), &["--start=-1"], "starting variance");
}

#[test]
fn what_was_changed_is_told_and_the_dates_follow_their_values() {
    let text = dated();
    let mut lines: Vec<&str> = text.lines().collect();
    lines.swap(1, 9);
    lines.insert(40, "2020-01-29,null");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("h.csv").display().to_string();
    let output = run(lines.join("\n"), &["--variances", &path]);
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(notes.contains("missing value: line 41") && notes.contains("sorted by date"));
    let written = std::fs::read_to_string(path).unwrap();
    for ((row, value), line) in returns().iter().enumerate().zip(written.lines().skip(1)) {
        assert!(
            line.starts_with(&format!("{},{value},", iso(row))),
            "{line}"
        );
    }

    let twice_a_day = table("d,r\n", |row, value| format!("{},{value}", iso(row / 2)));
    assert_refused(&twice_a_day, &[], "line 3 (2020-01-01) repeats");
    assert_eq!(
        fitted(twice_a_day, &["--keep-order"])["params"],
        library_parameters(&returns())
    );
    let stale = table("", |_, value| value.to_string()) + &"0\n".repeat(60);
    assert_refused(&stale, &[], "60 zeros, from line 601");
}

#[test]
fn two_readings_need_an_option() {
    let thousandths = |value: f64| (5000.0 + 500.0 * value).round();
    let grouped = table("d;r\n", |row, value| {
        format!("{};{:.3}", iso(row), thousandths(value) / 1000.0).replace('.', ",")
    });
    assert_refused(&grouped, &[], "line 2: the mark");
    let whole: Vec<f64> = returns().into_iter().map(thousandths).collect();
    assert_eq!(
        fitted(&grouped, &["--decimal", "point"])["params"],
        library_parameters(&whole)
    );

    assert_refused(
        &table("", |row, _| format!("{},{}", row % 7, 1 + row % 5)),
        &[],
        "line 1: \"0,1\" may be one number or two",
    );

    let two = table("Open,Close\n", |_, value| {
        format!("{},{value}", 2.0 * value)
    });
    assert_refused(&two, &[], "\"Open\", \"Close\"");
    assert_refused(&two, &["--column", "Clse"], "\"Open\", \"Close\"");
    for name in ["Close", "close", "2"] {
        assert_eq!(
            fitted(&two, &["--column", name])["params"],
            library_parameters(&returns())
        );
    }
}

#[test]
fn prices_become_returns_beside_their_dates() {
    let returns = returns();
    let price = |row: usize| 1000.0 * (returns[..=row].iter().sum::<f64>() / 100.0).exp();
    let prices = table("Day,Close\n", |row, _| {
        format!("{},{}", iso(row), price(row))
    });
    assert!(String::from_utf8_lossy(&run(&prices, &[]).stderr).contains("--prices"));

    let folder = tempfile::tempdir().unwrap();
    let [variances, plot] =
        ["h.csv", "fit.svg"].map(|name| folder.path().join(name).display().to_string());
    let report = fitted(
        &prices,
        &[
            "--prices",
            "--forecast",
            "2",
            "--variances",
            &variances,
            "--plot",
            &plot,
        ],
    );
    let number = |value: &Value| value.as_f64().unwrap();
    let params = &report["params"];
    assert!(
        (number(&params["beta"][0]) - number(&library_parameters(&returns[1..])["beta"][0])).abs()
            < 1e-6
    );

    let written = std::fs::read_to_string(variances).unwrap();
    assert_eq!(written.lines().count(), 600);
    let last: Vec<&str> = written.lines().last().unwrap().split(',').collect();
    assert_eq!(last[0], iso(599));
    let [value, variance] = [last[1], last[2]].map(|cell| cell.parse::<f64>().unwrap());
    let next = number(&params["omega"])
        + number(&params["alpha"][0]) * (value - number(&params["mu"])).powi(2)
        + number(&params["beta"][0]) * variance;
    assert!((number(&report["variance_forecast"][0]) - next).abs() < 1e-12);
    assert!(std::fs::read_to_string(plot).unwrap().contains("Q-Q plot"));
}

#[test]
fn the_options_choose_the_model() {
    let options = [
        "--innovation-lags=2",
        "--variance-lags=0",
        "--mean=zero",
        "--innovations=student-t",
    ];
    let params = &fitted(dated(), &options)["params"];
    assert_eq!((&params["mu"], &params["beta"]), (&json!(0.0), &json!([])));
    assert!(params["alpha"][1].is_f64() && params["nu"].is_f64());
    let summary = String::from_utf8(run(dated(), &options).stdout).unwrap();
    assert!(
        summary.starts_with("ARCH with 2 innovation lags, Student-t, zero mean; 600 observations")
    );
}

#[test]
fn the_table_is_never_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, dated()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_garchkit"));
    let output = command
        .arg("fit")
        .arg(file.path())
        .args(["--force", "--variances"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), dated());
}

#[test]
fn another_file_is_replaced_only_with_force() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    assert_refused(&dated(), &["--variances", path], "--force");
    assert_eq!(std::fs::read_to_string(path).unwrap(), "");
    fitted(dated(), &["--variances", path, "--force"]);
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .starts_with("Date,value,variance")
    );
}
