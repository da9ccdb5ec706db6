//! Each metric on a sentence and on a minute of speech, with a fresh reference and a prepared one.

#[path = "../tests/suite/signals.rs"]
mod signals;

use std::time::Duration;

use criterion::{Criterion, Throughput};
use garchkit_metrics::{Metric, Reference};
use signals::{RATE_HZ, speech, with_noise};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for (name, sentences) in [("sentence", 1), ("minute", 18)] {
        let clean = speech(sentences);
        let noisy = with_noise(&clean, 0.02);
        let fresh = || Reference::new(&clean, RATE_HZ).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(clean.len() as u64));
        for metric in Metric::standard() {
            group.bench_function(format!("{}/fresh", metric.key()), |bencher| {
                bencher.iter(|| fresh().score(metric, &noisy).unwrap());
            });
            let prepared = fresh();
            group.bench_function(format!("{}/prepared", metric.key()), |bencher| {
                bencher.iter(|| prepared.score(metric, &noisy).unwrap());
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
