//! The time to analyse and to synthesise one 512-sample frame.

use std::hint::black_box;

use criterion::Criterion;
use garchkit_stft::{Analyzer, Complex32, Framing, Synthesizer, Window};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let framing = Framing::new(Window::Hamming, 512, 256).expect("the paper's framing");
    let mut hop: Vec<f32> = (0..256).map(|n| (0.1 * n as f32).sin()).collect();
    let mut spectrum = vec![Complex32::ZERO; framing.bins()];

    let mut analyzer = Analyzer::new(&framing);
    criterion.bench_function("stft/analysis", |bencher| {
        bencher.iter(|| analyzer.process(black_box(&hop), &mut spectrum));
    });
    let (mut synthesizer, mut scratch) = (Synthesizer::new(&framing), spectrum.clone());
    criterion.bench_function("stft/synthesis", |bencher| {
        bencher.iter(|| {
            scratch.copy_from_slice(black_box(&spectrum));
            synthesizer.process(&mut scratch, &mut hop);
        });
    });
    criterion.final_summary();
}
