//! Images and examples at the edge of what makes sense.

use garchkit_anomaly::{Detector, Error, Example, Intensity, Method, Options, Target, detect};
use ndarray::{Array2, s};

use crate::{all_peaks, seabed};

fn every_detector() -> Vec<Detector> {
    let mut detectors = Vec::new();
    for &method in Method::ALL {
        for (size_px, intensity) in [
            (1.0, Intensity::Linear),
            (7.0, Intensity::Log),
            (40.0, Intensity::Linear),
        ] {
            let options = Options {
                target_size_px: Some(size_px),
                intensity: Some(intensity),
                ..all_peaks(method)
            };
            detectors.push(Detector::new(&options).unwrap());
        }
    }
    detectors
}

#[test]
fn constant_empty_and_wholly_masked_images_hold_nothing() {
    for detector in every_detector() {
        for value in [0.0, 0.1, 65535.0, -3.0, f32::NAN, f32::INFINITY] {
            for shape in [(0, 0), (0, 5), (1, 1), (50, 61)] {
                assert_eq!(
                    detector.detect(&Array2::from_elem(shape, value)).unwrap(),
                    []
                );
            }
        }
    }
}

#[test]
fn tiny_and_degenerate_images_give_finite_scores_inside_the_image() {
    let patterns: [fn(usize, usize) -> f32; 6] = [
        |row, column| ((row * row * 7 + column * column * 13 + row * column) % 101) as f32,
        |row, column| f32::from((row, column) == (0, 1)),
        |_, column| (column % 2) as f32,
        |row, column| (row + column) as f32,
        |row, _| if row > 20 { 1e30 } else { -1e30 },
        |row, column| if row % 9 < 4 { column as f32 } else { f32::NAN },
    ];
    for detector in every_detector() {
        for pattern in patterns {
            for (rows, columns) in [(1, 2), (2, 1), (3, 3), (1, 90), (90, 1), (45, 50)] {
                let image =
                    Array2::from_shape_fn((rows, columns), |(row, column)| pattern(row, column));
                let (detections, map) = detector.detect_with_map(&image).unwrap();
                assert!(
                    map.iter().all(|score| score.is_finite()),
                    "{:?}",
                    detector.summary()
                );
                for found in detections {
                    assert!(
                        found.score.is_finite()
                            && found.x < columns as f64
                            && found.y < rows as f64
                    );
                }
            }
        }
    }
}

#[test]
fn gain_and_memory_order_change_nothing() {
    let image = seabed((200, 260), &[(90, 120)], 1).image;
    let column_major = image.t().as_standard_layout().into_owned().reversed_axes();
    for &method in Method::ALL {
        let best =
            |image: &Array2<f32>| detect(image.view(), &[], None, &all_peaks(method)).unwrap()[0];
        let expected = best(&image);
        for other in [
            &image * 257.0,
            &image * 1e-6,
            &image + 1000.0,
            column_major.clone(),
        ] {
            let found = best(&other);
            assert_eq!((found.x, found.y), (expected.x, expected.y));
            assert!((found.score - expected.score).abs() < 0.01, "{method}");
        }
    }
}

#[test]
fn a_mask_hides_what_it_covers_and_its_outline_is_no_target() {
    let mut image = seabed((256, 256), &[(60, 60), (190, 190)], 2).image;
    let mut mask = Array2::from_elem(image.dim(), true);
    mask.slice_mut(s![30..101, 27..110]).fill(false);
    let found = |image: &Array2<f32>| {
        detect(image.view(), &[], Some(mask.view()), &Options::default()).unwrap()
    };
    let before = found(&image);
    assert!(
        matches!(before[..], [only] if only.x > 170.0 && only.y > 170.0),
        "{before:?}"
    );
    image.slice_mut(s![30..101, 27..110]).fill(1e9);
    assert_eq!(found(&image), before);

    let wrong_shape = detect(
        image.view(),
        &[],
        Some(mask.slice(s![1.., ..])),
        &Options::default(),
    );
    assert!(
        wrong_shape
            .unwrap_err()
            .to_string()
            .contains("(255, 256) against (256, 256)")
    );
}

#[test]
fn examples_that_teach_nothing_are_refused() {
    let good = seabed((100, 100), &[(50, 50)], 3);
    let target = good.targets[0];
    let learn = |image: &Array2<f32>, targets: &[Target]| {
        Detector::learn(
            &[Example {
                image,
                targets: targets.into(),
            }],
            &Options::default(),
        )
        .err()
    };
    assert!(learn(&good.image, &[target]).is_none());
    let outside = Target {
        left: 500.0,
        right: 540.0,
        ..target
    };
    let before = Target {
        left: -540.0,
        right: -500.0,
        ..target
    };
    for targets in [
        &[][..],
        &[Target {
            is_ignored: true,
            ..target
        }],
        &[outside],
        &[before],
    ] {
        assert!(matches!(
            learn(&good.image, targets),
            Some(Error::NoTargets)
        ));
    }
    assert!(matches!(
        learn(&Array2::ones((100, 100)), &[target]),
        Some(Error::NoTargets)
    ));
    let inside_out = Target {
        right: f64::NAN,
        ..target
    };
    assert!(matches!(
        learn(&good.image, &[inside_out]),
        Some(Error::Setting { .. })
    ));
}
