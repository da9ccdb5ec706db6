//! Speech and repeatable damage, for the tests and the benchmark.

pub const RATE_HZ: u32 = 16_000;

/// The first `count` bundled sentences, end to end.
pub fn speech(count: usize) -> Vec<f32> {
    let corpus =
        garchkit_audio::scan_corpus(concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/timit"))
            .unwrap();
    let sentences = corpus.iter().cycle().take(count);
    sentences
        .flat_map(|sentence| garchkit_audio::read(&sentence.path).unwrap().samples)
        .collect()
}

/// Adds uniform noise of the given width, from a generator simple enough to repeat in any language.
pub fn with_noise(clean: &[f32], width: f64) -> Vec<f32> {
    let mut state = 1u32;
    let add_noise = |&sample: &f32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (f64::from(sample) + width * (f64::from(state) / 2f64.powi(32) - 0.5)) as f32
    };
    clean.iter().map(add_noise).collect()
}
