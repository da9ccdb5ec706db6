//! Standard input and output.

use std::io::{Cursor, Read, Write};
use std::thread;

use garchkit::audio::{Encoding, Reader};

use crate::support::*;

with_both_algorithms!(
    a_pipe_gives_what_a_file_gives_however_it_is_cut,
    live_audio_comes_out_while_the_pipe_is_open,
);

fn a_pipe_gives_what_a_file_gives_however_it_is_cut(algorithm: &str) {
    let scratch = Scratch::with_input();
    for (block_bytes, options) in [
        (1, ""),
        (320, "--format flac"),
        (8_001, "--noise-range 0.01-0.15"),
        (1 << 20, "--live"),
    ] {
        let mut child = scratch.spawn(&format!("- - {options} {algorithm}"));
        let (mut stdin, bytes) = (
            child.stdin.take().unwrap(),
            endless(scratch.bytes("in.wav")),
        );
        thread::spawn(move || {
            bytes
                .chunks(block_bytes)
                .try_for_each(|block| stdin.write_all(block))
        });
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), stderr(&output).as_str()),
            (Some(0), "")
        );
        assert_eq!(output.stdout.starts_with(b"fLaC"), options.contains("flac"));

        scratch.succeed(&format!("in.wav out.flac --force {options} {algorithm}"));
        let piped = Reader::from_pipe(Cursor::new(output.stdout))
            .unwrap()
            .read_to_end()
            .unwrap();
        assert!(piped == scratch.read("out.flac"), "{options}");
    }
}

#[test]
fn a_file_sent_to_a_pipe_has_its_true_length() {
    let scratch = Scratch::with_input();
    let output = scratch.command("in.wav -").output().unwrap();
    assert_eq!(
        hound::WavReader::new(&output.stdout[..]).unwrap().len() as usize,
        speech().len()
    );
}

fn live_audio_comes_out_while_the_pipe_is_open(algorithm: &str) {
    let scratch = Scratch::new();
    let mut child = scratch.spawn(&format!("- - --live {algorithm}"));
    let quarter_second = endless(wav(&noise(SECOND / 4, 0.1), mono(Encoding::Int16)));
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(&quarter_second)
        .unwrap();
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; SECOND / 3])
        .unwrap();
    assert!(child.wait_with_output().unwrap().status.success());
}

#[test]
fn a_closed_pipe_is_an_error_and_not_a_panic() {
    let scratch = Scratch::with_input();
    let mut child = scratch.spawn("in.wav -");
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        stderr(&output).starts_with("error: cannot write standard output"),
        "{}",
        stderr(&output)
    );
}
