//! What every part and every enhancer must hold to.

use garchkit_estimators::{
    About, Algorithm, Composition, Error, Knowledge, Options, ParameterSource, Setting, Settings,
    SpectralEnhancer, enhance, enhancer_framing, estimate, filter_spectrogram,
    named::{Design, Named},
    parts::{gain, noise, presence, speech_variance},
};
use garchkit_garch_model::spectral::{Parameters, Region};
use garchkit_stft::{Complex32, Framing};

use crate::{
    scene::{Scene, scene},
    signals::{RATE_HZ, SECOND, clean_up, noisy, options, snr_db, speech},
};

fn changed(setting: Setting) -> Settings {
    let mut settings = Settings::PAPER;
    match setting {
        Setting::Alpha => settings.alpha = 0.8,
        Setting::XiMin => settings.xi_min_db = -3.0,
        Setting::GainFloor => settings.gain_floor_db = -6.0,
        Setting::PresenceRange => settings.presence_range_db = 20.0,
        Setting::DegreesOfFreedom => settings.degrees_of_freedom = 9.0,
    }
    settings
}

#[test]
fn a_setting_changes_the_output_exactly_where_the_parts_say_so() {
    let scene = Scene::of(&speech()[SECOND / 2..SECOND]);
    let parameters = Parameters {
        lambda_min: 1e-4,
        mu: vec![0.9],
        delta: vec![0.05],
    };
    let regions = [Region {
        frames: 0..scene.noisy.nrows(),
        bins: 0..257,
        parameters,
    }];
    let with_presence = presence::ALL
        .iter()
        .map(|part| Composition::DD_LSA.with_presence(part));
    let with_noise = noise::ALL
        .iter()
        .map(|part| Composition::DD_LSA.with_noise(part));
    for composition in Composition::all().chain(with_presence).chain(with_noise) {
        for source in [
            ParameterSource::Blind,
            ParameterSource::Stated,
            ParameterSource::Fitted(&regions),
        ] {
            let output = |settings: Settings| {
                let mask = garchkit_estimators::oracle::presence(
                    scene.clean.view(),
                    settings.presence_range_db,
                );
                let told = Knowledge {
                    settings,
                    presence: Some(mask.view()),
                    ..scene.knowledge(source)
                };
                scene.trace(composition, &told).coefficients
            };
            let usual = output(Settings::PAPER);
            for setting in [
                Setting::Alpha,
                Setting::XiMin,
                Setting::GainFloor,
                Setting::PresenceRange,
                Setting::DegreesOfFreedom,
            ] {
                let is_used = output(changed(setting)) != usual;
                assert_eq!(
                    composition.uses(setting, source),
                    is_used,
                    "{composition}, {setting:?}, {source:?}"
                );
            }
        }
    }
}

#[test]
fn any_four_parts_run_together() {
    let scene = Scene::of(&speech()[SECOND / 2..][..SECOND / 8]);
    let told = scene.knowledge(ParameterSource::Blind);
    for pair in Composition::all() {
        for (noise, presence) in noise::ALL
            .iter()
            .flat_map(|noise| presence::ALL.iter().map(move |it| (noise, it)))
        {
            let composition = pair.with_noise(noise).with_presence(presence);
            let speech = estimate(
                composition,
                scene.noisy.view(),
                &scene.framing,
                RATE_HZ,
                &told,
            )
            .unwrap();
            assert!(
                speech.iter().all(|x| x.is_finite()) && speech != scene.noisy,
                "{composition}"
            );
        }
    }
}

#[test]
fn ids_are_unique_and_shipped_recipes_fit_their_parts() {
    let blind_noises = noise::ALL
        .iter()
        .filter(|it| !it.is_oracle)
        .map(|it| it.about.id);
    let mut ids: Vec<String> = Algorithm::all().map(String::from).collect();
    ids.extend(
        blind_noises
            .chain(presence::ALL.iter().map(|it| it.about.id))
            .map(String::from),
    );
    let count = ids.len();
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), count);
    for part in speech_variance::ALL {
        let composition = Composition::new(part, &gain::lsa::PART);
        let model = Some(garchkit_estimators::Model::Recipe(
            composition.tuned_recipe(),
        ));
        assert_eq!(
            Options {
                model,
                ..options(composition.into())
            }
            .check(),
            Ok(())
        );
    }
}

#[test]
fn an_oracle_without_its_data_is_refused() {
    let (scene, composition) = (
        scene(),
        Composition::DD_LSA.with_noise(&noise::oracle::PART),
    );
    let outcome = estimate(
        composition,
        scene.noisy.view(),
        &scene.framing,
        RATE_HZ,
        &Knowledge::default(),
    );
    assert_eq!(outcome, Err(Error::NoOracle("noise variance")));
}

/// A filter of complex spectra that looks ahead: it gives the frame after the one that is due.
#[derive(Clone)]
struct Advance(Framing);

impl SpectralEnhancer for Advance {
    fn framing(&self) -> &Framing {
        &self.0
    }

    fn lookahead_frames(&self) -> usize {
        1
    }

    fn process(&mut self, newest: &[Complex32], due: &mut [Complex32], _: f32) {
        due.copy_from_slice(newest);
    }

    fn reset(&mut self) {}
}

#[test]
fn a_method_of_another_shape_runs_in_streams_and_on_spectrograms() {
    static ADVANCE: Named = Named {
        about: About {
            id: "advance",
            label: "Advance",
            citation: "",
        },
        design: Design::Own(|request| Ok(Box::new(Advance(enhancer_framing(request.rate_hz)?)))),
    };
    let input = &noisy(&speech())[..SECOND];
    let limited = Options {
        max_attenuation_db: 0.0,
        ..options(Algorithm::Named(&ADVANCE))
    };
    let streamed = enhance(input, RATE_HZ, 1, &limited).unwrap();
    // Only each frame's mean, which is put back a hop late, is in error.
    assert!(snr_db(&input[256..], &streamed[..SECOND - 256]) > 25.0);

    let framing = enhancer_framing(RATE_HZ).unwrap();
    let spectra = framing.analyze(input);
    let filtered =
        filter_spectrogram(&mut Advance(framing), spectra.view(), RATE_HZ, |_, _| {}).unwrap();
    assert!(filtered.row(5) == spectra.row(6));
}

/// Any change to a blind algorithm or its numbers must be meant. The pins have two decimals, and
/// instruction sets round differently.
#[test]
fn the_denoisers_keep_their_scores() {
    let clean = speech();
    for (id, pinned_db) in [
        ("steered", 14.30),
        ("ms-garch", 13.28),
        ("garch-gaussian-lsa", 10.81),
        ("dd-gaussian-lsa", 10.57),
    ] {
        let score_db = snr_db(&clean, &clean_up(&noisy(&clean), id.parse().unwrap()));
        assert!(
            (score_db - pinned_db).abs() < 0.02,
            "{id}: {score_db:.2} dB"
        );
    }
}
