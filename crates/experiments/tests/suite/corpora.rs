//! Users' own corpora, flawed ones among them.

use garchkit_audio::{Noise, mix};
use garchkit_estimators::steered::Weights;

use crate::support::{Project, assert_holds, number, read_csv, sentence};

#[test]
fn one_unreadable_file_is_named_and_the_rest_go_on() {
    let project = Project::new(2);
    project.write("corpus/s9/broken.wav", "not audio");
    project.configure("");
    assert_holds(&project.fail(&["run", "x.toml"]).stderr, &["broken.wav"]);
    let scored = project
        .scores()
        .into_iter()
        .filter(|row| !row["segsnr"].is_empty());
    assert_eq!(scored.count(), 2 * 3);
    let row = &read_csv(project.path("results/x/tables/segsnr-statistics.csv"))[0];
    assert_eq!(
        [&row["Utterances Used"], &row["Utterances Left out"]],
        ["2", "1"]
    );
}

#[test]
fn files_with_almost_no_sound_get_causes_and_no_scores() {
    let project = Project::new(1);
    project.write_wav("corpus/t/empty.wav", &[]);
    project.write_wav("corpus/t/one.wav", &[0.5]);
    project.write_wav("corpus/t/short.wav", &sentence(0)[8000..8100]);
    project.write_wav("corpus/t/silent.wav", &[0.0; 16_000]);
    project.write(
        "x.toml",
        "corpus = 'corpus'\nmetrics = ['stoi', 'lsd']\naudio.utterances = 9",
    );
    project.fail(&["run", "x.toml"]);
    for row in project.scores() {
        assert_eq!(row["stoi"].is_empty(), row["speaker"] == "t", "{row:?}");
        assert_eq!(row["error"].is_empty(), row["speaker"] != "t", "{row:?}");
    }
}

#[test]
fn a_failed_run_leaves_earlier_results_whole() {
    let project = Project::new(1);
    project.configure("");
    project.succeed(&["run", "x.toml"]);
    let names = [
        "scores.csv",
        "manifest.json",
        "report.html",
        "tables/segsnr.tex",
    ];
    let contents = || names.map(|name| project.read(&format!("results/x/{name}")));
    let before = contents();
    project.write("bad/a.wav", "not audio");
    let stderr = project.fail(&["run", "x.toml", "--corpus", "bad"]).stderr;
    assert_holds(&stderr, &["no utterance could be scored"]);
    assert_eq!(contents(), before);
}

#[test]
fn an_utterances_scores_depend_on_neither_its_neighbours_nor_its_level() {
    let project = Project::new(3);
    project.configure("");
    project.succeed(&["run", "x.toml"]);
    let among_others = project.scores().split_off(6);
    let quiet: Vec<f32> = sentence(2).iter().map(|sample| sample * 1e-5).collect();
    project.write_wav("alone/s2/a.wav", &quiet);
    project.succeed(&["run", "x.toml", "--corpus", "alone"]);
    for (alone, among_others) in project.scores().iter().zip(&among_others) {
        assert!((number(alone, "segsnr") - number(among_others, "segsnr")).abs() < 1e-3);
    }
}

#[test]
fn sentences_can_be_chosen_by_name_and_count() {
    let project = Project::new(0);
    for name in ["F/SA1", "F/SI2", "F/SI3", "M/SA1", "M/SX4"] {
        project.write_wav(&format!("corpus/{name}.WAV"), &sentence(0));
    }
    project.configure("algorithms = ['noisy']\nname_prefixes = ['si', 'sx']\nper_speaker = 1");
    project.succeed(&["run", "x.toml"]);
    let ids: Vec<String> = project
        .scores()
        .iter()
        .map(|row| row["utterance"].clone())
        .collect();
    assert_eq!(ids, ["F/SI2", "M/SX4"]);
}

#[test]
fn ready_made_pairs_are_scored_as_they_are() {
    let project = Project::new(0);
    let clean = sentence(0);
    let noise = Noise::White.generate(clean.len(), 16_000, 1).unwrap();
    let noisy = mix(&clean, &noise, 7.0).unwrap().noisy;
    for name in ["p1_good", "p2_alone", "p3_cut"] {
        project.write_wav(&format!("corpus/clean/{name}.wav"), &clean);
    }
    project.write_wav("corpus/noisy/p1_good.wav", &noisy);
    project.write_wav("corpus/noisy/p3_cut.wav", &noisy[..30_000]);
    project.write_wav("corpus/noisy/p4_orphan.wav", &noisy);
    project.write("x.toml", "corpus = 'corpus'\nmetrics = ['si_sdr']\n[pairs]");
    let stderr = project.fail(&["run", "x.toml"]).stderr;
    assert_holds(
        &stderr,
        &[
            "p2_alone: no noisy file",
            "p3_cut: the lengths differ",
            "p4_orphan",
        ],
    );
    let rows = project.scores();
    assert_eq!(rows[0]["noise"], "recorded");
    assert!((number(&rows[0], "snr_db") - 7.0).abs() < 1e-3);
    assert!((number(&rows[0], "si_sdr") - 7.0).abs() < 0.1);
    assert!(number(&rows[1], "si_sdr") > 10.0);
}

#[test]
fn a_ready_made_pair_is_brought_into_step() {
    let project = Project::new(0);
    let clean = sentence(0);
    let noise = Noise::White.generate(clean.len(), 16_000, 1).unwrap();
    let noisy = mix(&clean, &noise, 7.0).unwrap().noisy;
    project.write_wav("corpus/clean/a.wav", &clean);
    project.write_wav("corpus/noisy/a.wav", &[&[0.0; 800], &noisy[..]].concat());
    project.configure("[pairs]");
    let stderr = project.succeed(&["run", "x.toml"]).stderr;
    assert_holds(&stderr, &["800 samples late"]);
    assert!((number(&project.scores()[0], "snr_db") - 7.0).abs() < 1e-3);
}

#[test]
fn the_noise_oracle_follows_recorded_noise_in_time() {
    let project = Project::new(2);
    // Hiss that swells by 20 dB for one half second in four.
    let hiss = Noise::White.generate(160_000, 16_000, 1).unwrap();
    let swell = |(n, x): (usize, &f32)| if n / 8_000 % 4 == 0 { 10.0 * x } else { *x };
    let gusts: Vec<f32> = hiss.iter().enumerate().map(swell).collect();
    project.write_wav("gusts.wav", &gusts);
    project.write(
        "x.toml",
        "corpus = 'corpus'\nmetrics = ['si_sdr']\nalgorithms = ['dd-gaussian-lsa']\n[protocol]\n\
         noise = 'gusts.wav'\npresence = 'everywhere'\nnoise_variance = ['oracle', 'blind']",
    );
    project.succeed(&["run", "x.toml"]);
    for pair in project.scores().chunks(2) {
        let [oracle, tracked] = [0, 1].map(|row| number(&pair[row], "si_sdr"));
        assert!(oracle > tracked + 5.0, "{oracle} against {tracked}");
    }
}

#[test]
fn two_speakers_are_judged_by_their_utterances() {
    let project = Project::new(0);
    for index in 0..12 {
        project.write_wav(
            &format!("corpus/p{}_{index}.wav", index % 2),
            &sentence(index),
        );
    }
    project.configure("algorithms = ['noisy', 'dd-gaussian-lsa']");
    project.succeed(&["run", "x.toml"]);
    let row = &read_csv(project.path("results/x/tables/segsnr-statistics.csv"))[1];
    assert_eq!(row["Difference p"], "<0.0001");
    assert_holds(
        &project.read("results/x/tables/segsnr-statistics.md"),
        &["bootstrap of the utterances", "these speakers only"],
    );
}

#[test]
fn steered_is_a_row_with_its_own_weights_or_the_users() {
    let project = Project::new(1);
    let algorithms = "algorithms = ['noisy', 'steered', 'blind-garch-gaussian-lsa']";
    project.configure(algorithms);
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    assert!(number(&rows[1], "segsnr") > number(&rows[0], "segsnr") + 2.0);
    assert_eq!(rows[1]["presence_source"], "blind");

    project.write("mine.gkm", Weights::built_in().to_bytes());
    project.configure(&format!("{algorithms}\nsteered_model = 'mine.gkm'"));
    project.succeed(&["run", "x.toml"]);
    assert_eq!(project.scores(), rows);
    assert_holds(&project.read("results/x/manifest.json"), &["mine.gkm"]);
}
