//! What is drawn from saved results, and how it is published.

use std::fs;
use std::process::Stdio;

use crate::support::{Project, assert_holds, read_csv};

#[test]
fn a_report_is_redrawn_without_the_corpus() {
    let project = Project::new(2);
    project.configure("protocol.snr_db = [0, 10]");
    let printed = project.succeed(&["run", "x.toml"]).stdout;
    let page = project.read("results/x/report.html");
    assert_holds(
        &page,
        &[
            "<table>",
            "data:image/svg+xml;base64,",
            "data:audio/wav;base64,",
        ],
    );
    for folder in ["corpus", "results/x/figures", "results/x/tables"] {
        fs::remove_dir_all(project.path(folder)).unwrap();
    }
    assert_eq!(project.succeed(&["report", "results/x"]).stdout, printed);
    assert!(project.read("results/x/report.html") == page);
    assert!(
        project
            .path("results/x/figures/segsnr-by-snr_db.png")
            .exists()
    );
}

#[test]
fn a_new_layout_replaces_the_old_files_and_spares_the_users() {
    let project = Project::new(1);
    project.configure("");
    project.succeed(&["run", "x.toml"]);
    project.write("results/x/tables/mine.tex", "mine");
    project.configure("report.layout = 'combined'");
    project.succeed(&["report", "results/x", "--config", "x.toml"]);
    let exists = |name| project.path("results/x/tables").join(name).exists();
    assert_eq!(
        ["means.tex", "mine.tex", "segsnr.tex"].map(exists),
        [true, true, false]
    );
}

#[test]
fn a_report_refuses_a_file_that_asks_for_other_results() {
    let project = Project::new(1);
    let redraw = ["report", "results/x", "--config", "x.toml"];
    project.configure("protocol.snr_db = [0, 10]");
    let corpus = project.path("corpus");
    project.succeed(&["run", "x.toml", "--corpus", corpus.to_str().unwrap()]);
    project.succeed(&redraw);
    for (edit, key) in [
        ("protocol.snr_db = 0", "line 3, `protocol.snr_db`"),
        ("", "`protocol.snr_db`"),
        (
            "protocol.snr_db = [0, 10]\nalgorithms = ['noisy']",
            "line 4, `algorithms`",
        ),
    ] {
        project.configure(edit);
        assert_holds(&project.fail(&redraw).stderr, &[key, "experiments run"]);
    }
    project.write("x.toml", "title = 'Retitled'\nreport.note = 'Noted.'");
    project.succeed(&redraw);
    assert_holds(
        &project.read("results/x/report.html"),
        &["Retitled", "Noted."],
    );
}

#[test]
fn published_values_stand_only_beside_their_own_conditions() {
    let project = Project::new(1);
    project.configure(
        "[protocol]\noverlap = [0.5, 0.75]\n[report]\npublished = 'paper'\nlayout = 'combined'",
    );
    project.succeed(&["run", "x.toml"]);
    let table = read_csv(project.path("results/x/tables/means.csv"));
    let published: Vec<_> = table
        .iter()
        .map(|row| &row["GARCH SegSNR (paper)"])
        .collect();
    assert_eq!(published, ["10.78", ""]);
}

#[test]
fn results_of_another_format_version_are_refused() {
    let project = Project::new(0);
    project.write("old/manifest.json", r#"{"format_version": 99}"#);
    assert_holds(
        &project.fail(&["report", "old"]).stderr,
        &["format version is 99"],
    );
}

#[test]
fn a_closed_pipe_loses_no_results() {
    let project = Project::new(1);
    project.configure("");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(&["run", "x.toml"]);
    let output = command
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(!String::from_utf8_lossy(&output.stderr).contains("panicked"));
    assert_eq!(project.scores().len(), 3);
}

#[cfg(unix)]
#[test]
fn awkward_names_stay_text_in_every_output() {
    const NAME: &str = r#"=<b>,"x"_5%"#;
    let project = Project::new(0);
    project.write_wav(&format!("corpus/{NAME}.wav"), &crate::support::sentence(0));
    project.write_wav(&format!("{NAME}/n.wav"), &crate::support::sentence(1));
    project.configure(&format!(
        "title = '{NAME}'\nprotocol.noise = ['white', '{NAME}']\n\
         [[external]]\nname = '{NAME}'\ncommand = ['cp', '{{input}}', '{{output}}']"
    ));
    project.succeed(&["run", "x.toml"]);

    let row = project.scores().pop().unwrap();
    for column in ["utterance", "noise", "algorithm"] {
        assert_eq!(row[column], format!("'{NAME}"));
    }
    for (file, escaped) in [
        ("report.html", "=&lt;b&gt;,&quot;x&quot;_5%"),
        ("figures/segsnr-by-noise.svg", "=&lt;b&gt;,"),
        ("tables/segsnr.md", r#"=\<b\>,"x"\_5%"#),
        ("tables/segsnr.tex", r"\_5\%"),
    ] {
        let text = project.read(&format!("results/x/{file}"));
        assert_holds(&text, &[escaped]);
        assert!(!text.contains("<b>"), "{file}");
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_holds_the_rows_of_the_csv() {
    use polars::prelude::{ParquetReader, SerReader};

    let project = Project::new(2);
    project.configure("protocol.seed = [1, 2]");
    project.succeed(&["run", "x.toml"]);
    let file = fs::File::open(project.path("results/x/scores.parquet")).unwrap();
    let (frame, rows) = (ParquetReader::new(file).finish().unwrap(), project.scores());
    // Only an embedded Arrow schema can declare text as anything but plain strings.
    let bytes = fs::read(project.path("results/x/scores.parquet")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("ARROW:schema"));
    assert_eq!(frame.shape(), (rows.len(), rows[0].len()));
    for (index, row) in rows.iter().enumerate() {
        let score = frame["segsnr"].f64().unwrap().get(index);
        assert_eq!(score, Some(crate::support::number(row, "segsnr")));
        assert_eq!(
            frame["utterance"].str().unwrap().get(index),
            Some(&*row["utterance"])
        );
    }
}
