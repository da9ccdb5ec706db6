//! Tables as people save them, against the series that each holds.

use std::io::{Cursor, Write};

use chrono::{Datelike, Days, Months, NaiveDate};
use garchkit_series_table::{Request, read};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};

const LEN: usize = 600;

/// Values with two decimals, so that every way of writing them is exact.
fn values() -> Vec<f64> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let cents = (0..LEN).map(|_| rng.random_range(-200_000..220_000));
    cents.map(|cents| f64::from(cents) / 100.0).collect()
}

/// Weekdays, from 1998 into 2001.
fn day(row: usize) -> NaiveDate {
    NaiveDate::from_ymd_opt(1998, 11, 2).unwrap() + Days::new((row / 5 * 7 + row % 5) as u64)
}

fn month(row: usize) -> NaiveDate {
    NaiveDate::from_ymd_opt(1955, 1, 1).unwrap() + Months::new(row as u32)
}

/// Fills in `Y`, `y`, `M`, `m`, `D` and `d` between braces; capitals are the long forms.
fn spell(date: NaiveDate, pattern: &str) -> String {
    let fields = [
        ("{Y}", date.year().to_string()),
        ("{y}", format!("{:02}", date.year() % 100)),
        ("{M}", format!("{:02}", date.month())),
        ("{m}", date.month().to_string()),
        ("{D}", format!("{:02}", date.day())),
        ("{d}", date.day().to_string()),
    ];
    (fields.iter()).fold(pattern.to_owned(), |text, (key, value)| {
        text.replace(key, value)
    })
}

fn named(date: NaiveDate, pattern: &str, months: &str) -> String {
    let name = months.split(' ').nth(date.month0() as usize).unwrap();
    spell(date, pattern).replace("{name}", name)
}

fn lines(line: impl Fn(usize, f64) -> String) -> Vec<String> {
    (0..)
        .zip(values())
        .map(|(row, value)| line(row, value))
        .collect()
}

fn dated() -> Vec<String> {
    lines(|row, value| format!("{},{value}", day(row)))
}

fn table(head: &str, lines: &[String]) -> String {
    format!("{head}\n{}\n", lines.join("\n"))
}

/// Asserts that a file holds `values()`, and returns the notes.
#[track_caller]
fn assert_read(file: impl AsRef<[u8]>) -> String {
    let file = file.as_ref();
    let start = String::from_utf8_lossy(&file[..80]);
    let series =
        read(file, &Request::default()).unwrap_or_else(|error| panic!("{error:#}\n{start}"));
    assert!(series.prepared.values == values(), "{start}");
    series.prepared.notes.join("\n")
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> String {
    format!(
        "{:#}",
        read(file.as_ref(), &Request::default())
            .map(|series| series.name)
            .unwrap_err()
    )
}

const ENGLISH: &str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";

#[test]
fn dates_give_the_order_however_they_are_written() {
    let daily = [
        ("{Y}-{M}-{D}", ENGLISH),
        ("{Y}{M}{D}", ENGLISH),
        ("{D}{M}{Y}", ENGLISH),
        ("{m}/{d}/{y}", ENGLISH),
        ("{D}.{M}.{y}", ENGLISH),
        ("{D}/{M}/{Y}", ENGLISH),
        ("{y}/{M}/{D}", ENGLISH),
        ("{Y}年{m}月{d}日", ENGLISH),
        ("{Y}. {m}. {d}.", ENGLISH),
        ("{Y}-{M}-{D}T16:00:00-05:00", ENGLISH),
        ("{D}-{name}-{y}", ENGLISH),
        ("{name} {d}, {Y}", ENGLISH),
        ("{Y};{m};{d}", ENGLISH),
        ("{d};{name};{Y}", ENGLISH),
        (
            "{d}. {name} {Y}",
            "Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        ),
        (
            "mar. {d} {name} {Y}",
            "janv. févr. mars avr. mai juin juil. aout sept. oct. nov. déc.",
        ),
        (
            "{d} de {name} de {Y}",
            "ene feb mar abr may jun jul ago sept oct nov dic",
        ),
        (
            "{d} {name} {Y} г.",
            "янв. февр. марта апр. мая июня июля авг. сент. окт. нояб. дек.",
        ),
        (
            "{d} {name} {Y}",
            "sty lut mar kwi maj cze lip sie wrz paź lis gru",
        ),
        (
            "{d} {name} {Y}",
            "Oca Şub Mar Nis May Haz Tem Ağu Eyl Eki Kas Ara",
        ),
    ];
    let daily = daily.map(|(pattern, names)| (pattern, names, day as fn(usize) -> NaiveDate));
    let monthly = [
        "{Y}-{M}",
        "{Y}{M}",
        "{name} {Y}",
        "{Y};{m}",
        "{M}.{Y}",
        "{D}/{M}/{y}",
    ];
    let monthly = monthly.map(|pattern| (pattern, ENGLISH, month as fn(usize) -> NaiveDate));
    for (pattern, names, date) in daily.into_iter().chain(monthly) {
        let head = format!("Date;{}Value", "Part;".repeat(pattern.matches(';').count()));
        let mut lines = lines(|row, value| format!("{};{value}", named(date(row), pattern, names)));
        assert_eq!(assert_read(table(&head, &lines)), "");
        lines.reverse();
        assert!(assert_read(table(&head, &lines)).contains("new to old"));
        lines.swap(100, 101);
        assert!(assert_read(table(&head, &lines)).contains("sorted by date"));
        lines.sort();
        assert_read(table(&head, &lines));
    }
}

#[test]
fn serial_days_and_decimal_years_give_the_order() {
    for (first, step) in [(43_831.0, 1.0), (1900.0, 0.125)] {
        let mut lines = lines(|row, value| format!("{},{value}", first + step * row as f64));
        lines.reverse();
        lines.swap(100, 101);
        assert!(assert_read(table("t,r", &lines)).contains("sorted"));
    }
}

#[test]
fn times_of_day_give_the_order_within_a_day() {
    for (head, times) in [
        ("Time,r", [" 9:00 AM", " 12:30 PM", " 4:00 PM"]),
        ("Date,Time,r", [",09:00", ",12:30", ",16:00"]),
        ("Date,Hour,r", [",1", ",12", ",24"]),
        ("Time,r", ["T02:30+02:00", "T02:10+01:00", "T01:10:00.5Z"]),
    ] {
        let mut lines = lines(|row, value| format!("{}{},{value}", day(row / 3), times[row % 3]));
        lines.reverse();
        assert!(assert_read(table(head, &lines)).contains("new to old"));
    }
}

#[test]
fn dates_whose_order_cannot_be_told_are_refused() {
    let unknown = "Aaa Bbb Ccc Ddd Eee Fff Ggg Hhh Iii Jjj Kkk Lll";
    let halves = ["下午 1:00", "上午 11:00"];
    let doubtful = [
        lines(|row, value| format!("{},{value}", spell(day(row), "{M}{D}{y}"))),
        lines(|row, value| format!("{},{value}", named(day(row), "{d} {name} {Y}", unknown))),
        lines(|row, value| format!("{},{value}", named(day(row), "{d}-{name}", ENGLISH))),
        lines(|row, value| format!("{} {},{value}", day(LEN - row / 2), halves[row % 2])),
    ];
    for lines in doubtful {
        let text = table("Date,r", &lines);
        assert!(
            refusal(&text).contains("cannot be told, as in line 2"),
            "{}",
            lines[0]
        );
        let request = Request {
            keep_order: true,
            ..Request::default()
        };
        assert_eq!(
            read(text.as_bytes(), &request).unwrap().prepared.values,
            values()
        );
    }
    for date in ["", "1999-02-30"] {
        let mut lines = dated();
        lines[7] = format!("{date},1.5");
        assert!(refusal(table("Date,r", &lines)).starts_with("line 9"));
    }
}

#[test]
fn a_repeated_date_is_refused_with_its_line() {
    let stacked =
        lines(|row, value| format!("{},{},{value}", day(row % 300), ["A", "B"][row / 300]));
    let message = refusal(table("Date,Ticker,r", &stacked));
    assert!(message.starts_with("line 302 (1998-11-02) repeats the date of line 2"));
    let mixed = lines(|row, value| format!("{},{value}", spell(day(row / 2), "{Y}{M}{D}")));
    assert!(refusal(table("d,r", &mixed)).starts_with("line 3 (19981102) repeats"));
}

/// As in `-1 766,98`, with a space that does not break.
fn french(value: f64) -> String {
    let mut text = format!("{value:.2}").replace('.', ",");
    if value.abs() >= 1000.0 {
        text.insert(text.len() - 6, '\u{a0}');
    }
    text
}

#[test]
fn legacy_encodings_are_read() {
    for (encoding, head, unit) in [
        (encoding_rs::WINDOWS_1252, "Date;Gain", ""),
        (encoding_rs::WINDOWS_1252, "Journée;Résultat", " €"),
        (encoding_rs::WINDOWS_1250, "Dzień;Zamknięcie", ""),
        (encoding_rs::WINDOWS_1251, "Дата;Прибыль", ""),
    ] {
        let lines = lines(|row, value| format!("{};{}{unit}", day(row), french(value)));
        assert_read(encoding.encode(&table(head, &lines)).0);
    }
    let lines = lines(|row, value| format!("{},{value}", spell(day(row), "{Y}年{m}月{d}日")));
    for encoding in [encoding_rs::SHIFT_JIS, encoding_rs::GBK] {
        assert_read(encoding.encode(&table("日付,終値", &lines)).0);
    }
    let damaged = [b"\xef\xbb\xbf", table("d,r", &dated()).as_bytes(), b"\xff"].concat();
    assert!(refusal(damaged).contains("not valid UTF-8"));
}

#[test]
fn the_cents_are_never_taken_for_the_series() {
    let price = |value: f64| format!("EUR {:.2}", value.abs()).replace('.', ",");
    refusal(table(
        "Date;Gain",
        &lines(|row, value| format!("{};{}", day(row), price(value))),
    ));
    let alone = table("Gain", &lines(|_, value| price(value)));
    let series = read(alone.as_bytes(), &Request::default()).unwrap();
    assert_eq!(series.prepared.values[0], values()[0].abs());
    let grouped = lines(|row, _| ["980", "1.250"][row % 2].to_owned());
    assert!(refusal(table("Kurs", &grouped)).contains("--decimal"));
}

#[test]
fn totals_are_left_out_with_a_note() {
    let sum: f64 = values().iter().sum();
    let mean = sum / LEN as f64;
    let single = lines(|_, value| value.to_string());
    let labelled = lines(|_, value| format!("day,{value}"));
    let mut with_subtotal = dated();
    with_subtotal.insert(20, "Subtotal,7.5".to_owned());
    for text in [
        table("d,r", &dated()) + ",12.5",
        table("d,r", &dated()) + "Итого,12.5\nTotal 2001,3",
        table("d,r\nTotaal,12.5", &dated()),
        table("d,r\n,12.5", &dated()),
        table("Total,12.5", &dated()),
        table("d,r", &with_subtotal),
        table("d,r", &labelled) + &format!("Yhteensä,{sum:.2}"),
        table("r", &single) + &format!("{sum:.0}"),
        table("r", &single) + &format!("{sum:.2}\n{mean:.2}\n600"),
        table("r", &single) + &format!("\n{mean:.1}"),
        table(&format!("r\n{sum:.2}"), &single),
    ] {
        assert!(assert_read(text).contains("left out"));
    }
}

#[test]
fn days_without_a_value_are_left_out_and_counted() {
    for mark in [
        ".",
        "null",
        "",
        "NA",
        "#N/A N/A",
        "#DIV/0!",
        "—",
        "geschlossen",
        "-99999",
    ] {
        let mut lines = dated();
        for row in [304, 104, 4] {
            lines.insert(row + 1, format!("{},{mark}", day(row) + Days::new(1)));
        }
        let notes = assert_read(table("d,r", &lines));
        assert!(
            notes.contains("3 rows were left out") && notes.contains("line 7"),
            "{notes}"
        );
    }
}

#[test]
fn aligned_columns_are_read() {
    let spelt = |row| named(day(row), "{d} {name} {Y}", ENGLISH);
    for (head, mut lines) in [
        (
            "Date      Close",
            lines(|row, value| format!("{} {value:>9.2}", day(row))),
        ),
        (
            "Date   Adj Close",
            lines(|row, value| format!("{:14}{value:>10}", spelt(row))),
        ),
        (
            "Datum      Kurs",
            lines(|row, value| format!("{}  {:>12}", day(row), french(value))),
        ),
        (
            "        r",
            lines(|row, value| format!("{row:>4} {value:>8.2}")),
        ),
    ] {
        assert_read(table(head, &lines));
        lines.reverse();
        assert_read(table(head, &lines));
    }
    let mut lines = lines(|row, value| format!("{}  {value:>9}  {value:>9}", day(row)));
    lines[8] = format!("{}  {:>20}", day(8), 1.5);
    let request = Request {
        column: Some("Open"),
        ..Request::default()
    };
    let error = read(table("Date  Open  Close", &lines).as_bytes(), &request).unwrap_err();
    assert!(format!("{error:#}").starts_with("line 10: it has 2 cells"));
}

/// An `.xlsx` file with these sheets, in which style 1 is a date.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: &str| {
        archive
            .start_file(path, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (id, (name, rows)) in sheets.iter().enumerate() {
        list += &format!(r#"<sheet name="{name}" r:id="r{id}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{id}" Type="{TYPES}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        add(
            &format!("xl/worksheets/{id}.xml"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add(
        "_rels/.rels",
        &format!(
            r#"<Relationships><Relationship Id="r" Type="{TYPES}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
        ),
    );
    add(
        "xl/workbook.xml",
        &format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{list}</sheets></workbook>"#),
    );
    add(
        "xl/_rels/workbook.xml.rels",
        &format!("<Relationships>{links}</Relationships>"),
    );
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    );
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_is_read_with_its_titles_and_date_cells() {
    let text = |text: &str| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let mut rows = lines(|row, value| {
        format!(
            r#"<row><c s="1"><v>{}</v></c><c><v>{value}</v></c></row>"#,
            36_526 + row
        )
    });
    rows.reverse();
    let title = format!("<row>{}</row>", text("Gains, 2000 to 2001"));
    let data = format!(
        "{title}<row>{}{}</row>{}",
        text("Day"),
        text("Gain"),
        rows.concat()
    );
    let file = workbook(&[("Notes", &title), ("Data", &data)]);
    assert!(assert_read(&file).contains("new to old"));
    let (heading, days) = read(&file, &Request::default()).unwrap().index.unwrap();
    assert_eq!((heading.as_str(), &days[LEN - 1]), ("Day", "2000-01-01"));
    assert!(refusal(&file[..file.len() / 2]).contains("workbook"));

    let file = workbook(&[("Old", &data), ("New", &data)]);
    assert!(refusal(&file).contains(r#"--sheet: ["Old", "New"]"#));
    let request = Request {
        sheet: Some("new"),
        ..Request::default()
    };
    assert_eq!(read(&file, &request).unwrap().prepared.values, values());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

    #[test]
    fn any_text_gives_an_error_or_finite_values(
        text in r#"((2020-01-[0-3][0-9]|[0-9]{1,9}|-0,5|1\.5|9:30|Jan|é|[,; \t"]|  ){0,5}(\n|\r|\r\n)){0,12}"#
    ) {
        if let Ok(series) = read(text.as_bytes(), &Request::default()) {
            prop_assert!(series.prepared.values.iter().all(|value| value.is_finite()));
        }
    }
}
