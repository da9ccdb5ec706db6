//! Peak memory, as Linux reports it.

use std::io::Write;

use garchkit::audio::Encoding;

use crate::support::*;

with_both_algorithms!(memory_does_not_grow_in_three_hours,);

fn memory_does_not_grow_in_three_hours(algorithm: &str) {
    let scratch = Scratch::new();
    let mut child = scratch.spawn(&format!("- /dev/null {algorithm}"));
    let status = format!("/proc/{}/status", child.id());
    let peak_kib = || -> u64 {
        let status = std::fs::read_to_string(&status).unwrap();
        status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    let file = endless(wav(
        &with_noise(&speech())[..4 * SECOND],
        mono(Encoding::Int16),
    ));
    let (header, four_seconds) = file.split_at(44);
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(header).unwrap();
    let mut send_minutes =
        |minutes| (0..15 * minutes).for_each(|_| stdin.write_all(four_seconds).unwrap());

    send_minutes(1);
    let early_kib = peak_kib();
    send_minutes(179);
    let late_kib = peak_kib();
    assert!(
        late_kib < early_kib + 1_000 && late_kib < 19_000,
        "{early_kib} KiB, then {late_kib} KiB"
    );
    assert!(child.wait_with_output().unwrap().status.success());
}
