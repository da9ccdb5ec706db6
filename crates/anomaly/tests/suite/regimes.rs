//! One default, on small targets in clustered clutter and on large bright ones.

use garchkit_anomaly::{Detector, Example, Intensity, Method, Options, Outcome, Roc};
use ndarray::{Array2, ArrayView2, s};

use crate::{all_peaks, seabed, strong_clutter};

fn outcomes(detector: &Detector, images: &[Example<Array2<f32>>], pad_px: f64) -> Vec<Outcome> {
    let outcome = |example: &Example<Array2<f32>>| {
        Outcome::new(
            &detector.detect(&example.image).unwrap(),
            &example.targets,
            pad_px,
        )
    };
    images.iter().map(outcome).collect()
}

fn fields(seed: u64, count: u64) -> Vec<Example<Array2<f32>>> {
    (0..count)
        .map(|index| strong_clutter(4.0).draw(seed, index).example)
        .collect()
}

fn seabeds(first_seed: usize, count: usize) -> Vec<Example<Array2<f32>>> {
    let one = |seed: usize| {
        seabed(
            (256, 256),
            &[(30 + seed * 53 % 190, 30 + seed * 31 % 190)],
            seed as u64,
        )
    };
    (first_seed..first_seed + count).map(one).collect()
}

#[test]
fn small_targets_in_strong_clutter_need_garch() {
    let (examples, images) = (fields(11, 15), fields(12, 60));
    let rate = |method| {
        let detector = Detector::learn(&examples, &all_peaks(method)).unwrap();
        Roc::new(&outcomes(&detector, &images, 2.0)).detection_rate(0.5)
    };
    let [default, paper, gmrf] = [Method::Default, Method::Paper, Method::Gmrf].map(rate);
    assert!(
        default >= 0.8 && paper > 0.4 && gmrf < 0.1,
        "{default} {paper} {gmrf}"
    );
}

#[test]
fn large_targets_are_found_with_many_examples_one_or_none() {
    let images = seabeds(100, 8);
    for &method in Method::ALL
        .iter()
        .filter(|&&method| method != Method::Paper)
    {
        for count in [0, 1, 9] {
            let detector = match count {
                0 => Detector::new(&all_peaks(method)),
                _ => Detector::learn(&seabeds(0, count), &all_peaks(method)),
            };
            let roc = Roc::new(&outcomes(&detector.unwrap(), &images, 8.0));
            assert_eq!(
                roc.detection_rate(0.0),
                1.0,
                "{method} with {count} examples"
            );
        }
    }
}

#[test]
fn scale_and_intensity_follow_from_the_examples() {
    let mut examples = seabeds(0, 12);
    let learned = |examples: &[_]| {
        let summary = Detector::learn(examples, &Options::default())
            .unwrap()
            .summary();
        (summary.statistic, summary.block_px, summary.intensity)
    };
    assert_eq!(
        learned(&fields(3, 6)),
        ("likelihood-ratio", 1, Intensity::Linear)
    );
    assert_eq!(learned(&examples), ("guarded", 4, Intensity::Linear));

    // Dark stains among unlabelled glints, which outweigh them unless the logarithm is taken.
    for (index, example) in examples.iter_mut().enumerate() {
        let (x, y) = example.targets[0].centre();
        example.image = seabed((256, 256), &[], index as u64).image;
        for ((row, column), value) in example.image.indexed_iter_mut() {
            let is_near = |x: f64, y: f64, reach| (column as f64 - x).hypot(row as f64 - y) < reach;
            let glints = [(90.0, 0.0), (0.0, 90.0), (170.0, 170.0)];
            if is_near(x, y, 14.0) {
                *value *= 0.02;
            } else if glints
                .iter()
                .any(|(dx, dy)| is_near((x + dx) % 256.0, (y + dy) % 256.0, 14.0))
            {
                *value *= 3.0;
            }
        }
    }
    assert_eq!(learned(&examples).2, Intensity::Log);
}

#[test]
fn the_learned_threshold_gives_about_the_rate_asked_for() {
    let options = Options {
        false_alarms_per_megapixel: Some(50.0),
        ..Options::default()
    };
    let detector = Detector::learn(&fields(21, 30), &options).unwrap();
    let outcomes = outcomes(&detector, &fields(22, 60), 2.0);
    let false_alarms: usize = outcomes
        .iter()
        .map(|outcome| outcome.false_scores.len())
        .sum();
    // 49 are expected; the threshold itself rests on 25, so a factor of two is about three deviations.
    assert!((25..100).contains(&false_alarms), "{false_alarms}");
}

#[test]
fn a_target_on_a_seam_of_tiles_is_found_once_with_its_usual_score() {
    // Three tiles of 1,600 pixels, with seams at 1,600 and 3,200.
    let rows = [1597, 3204];
    let long = seabed((4800, 300), &rows.map(|row| (row, 150)), 5);
    let detector = Detector::new(&Options::default()).unwrap();
    for is_transposed in [false, true] {
        let scores = |image: ArrayView2<f32>| -> Vec<f64> {
            let image = if is_transposed {
                image.t()
            } else {
                image.view()
            };
            let detections = detector.detect(&image).unwrap();
            detections.iter().map(|found| found.score).collect()
        };
        let tiled = scores(long.image.view());
        let mut alone = [1200, 2800].map(|top| scores(long.image.slice(s![top..top + 800, ..]))[0]);
        alone.sort_by(|a, b| b.total_cmp(a));
        assert_eq!(tiled.len(), rows.len());
        for (tiled, alone) in tiled.into_iter().zip(alone) {
            // The squares that give the regional power reach a little past a tile's margin.
            assert!((tiled - alone).abs() < 0.05, "{tiled} against {alone}");
        }
    }
}
