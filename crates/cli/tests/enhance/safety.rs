//! The input and any earlier output survive.

use std::io::Write;

use garchkit::audio::Encoding;

use crate::support::*;

#[test]
fn an_existing_file_is_replaced_only_by_force() {
    let scratch = Scratch::with_input();
    scratch.write_bytes("old.wav", b"earlier");
    scratch.write_bytes("old.png", b"earlier");
    scratch.fail(
        "in.wav old.wav",
        "old.wav already exists; --force replaces it",
    );
    scratch.fail("in.wav new.wav --plot old.png", "old.png already exists");
    assert_eq!(
        [scratch.bytes("old.wav"), scratch.bytes("old.png")],
        [b"earlier"; 2]
    );
    scratch.succeed("in.wav old.wav --plot old.png --force");
    assert_eq!(scratch.read("old.wav").frame_count(), speech().len());
    assert_eq!(scratch.files(""), ["in.wav", "old.png", "old.wav"]);
}

#[test]
fn no_input_is_replaced_even_by_force() {
    let scratch = Scratch::with_input();
    let original = scratch.bytes("in.wav");
    let inputs = ["in.wav", "noise.wav", "tree/a.wav", "tree/tree/a.wav"];
    inputs
        .iter()
        .for_each(|name| scratch.write_bytes(name, &original));
    let mut requests = vec![
        "in.wav ./tree/../in.wav",
        "in.wav .",
        "in.wav noise.wav --noise noise.wav",
        "tree tree/",
        "tree .",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.wav", scratch.path("link.wav")).unwrap();
        requests.extend(["in.wav link.wav", "link.wav in.wav"]);
    }
    for request in requests {
        scratch.fail(&format!("{request} --force"), "never replaced");
        assert!(
            inputs.iter().all(|name| scratch.bytes(name) == original),
            "{request}"
        );
    }
}

/// A run that has written part of its output, over an earlier one, and waits for more input.
fn unfinished_run(scratch: &Scratch) -> std::process::Child {
    scratch.write_bytes("out.wav", b"earlier");
    let mut child = scratch.spawn("- out.wav --force");
    // Far more than a pipe holds, so the command has written output by the time this returns.
    let input = endless(wav(&noise(60 * SECOND, 0.1), mono(Encoding::Int16)));
    child.stdin.as_mut().unwrap().write_all(&input).unwrap();
    child
}

#[test]
fn a_killed_run_leaves_the_earlier_output() {
    let scratch = Scratch::new();
    let mut child = unfinished_run(&scratch);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.bytes("out.wav"), b"earlier");
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_leaves_nothing_of_its_own() {
    use std::os::unix::process::ExitStatusExt;

    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let scratch = Scratch::new();
        let mut child = unfinished_run(&scratch);
        assert_eq!(scratch.files("").len(), 2);
        // `wait` would close the pipe, and so let the run finish.
        let _open_pipe = child.stdin.take();
        let kill = format!("kill -s {name} {}", child.id());
        let sent = std::process::Command::new("sh")
            .args(["-c", &kill])
            .status();
        assert!(sent.unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(scratch.files(""), ["out.wav"]);
        assert_eq!(scratch.bytes("out.wav"), b"earlier");
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_earlier_output_and_no_debris() {
    let scratch = Scratch::with_input();
    scratch.write_bytes("out.wav", b"earlier");
    // A limit on file size makes writes fail midway, as a full disk does.
    let script = r#"trap "" XFSZ; ulimit -f 40; exec "$0" enhance in.wav out.wav --force"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, GARCHKIT])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        stderr(&output).starts_with("error: cannot write out.wav"),
        "{}",
        stderr(&output)
    );
    assert_eq!(scratch.bytes("out.wav"), b"earlier");
    assert_eq!(scratch.files(""), ["in.wav", "out.wav"]);
}
