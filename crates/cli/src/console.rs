//! Messages on standard error.

use std::fmt::Display;
use std::io::Write;

use garchkit::Notice;

pub fn tell(notice: &Notice) {
    match notice {
        Notice::Note(text) => note(text),
        Notice::Warning(text) => warn(text),
        Notice::Failure(text) => complain(text),
    }
}

pub fn note(text: impl Display) {
    say("note", text);
}

pub fn warn(text: impl Display) {
    say("warning", text);
}

/// Reports an error after which other work goes on.
pub fn complain(text: impl Display) {
    say("error", text);
}

/// With standard error closed there is nobody to tell, and the work goes on.
fn say(level: &str, text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{level}: {text:#}");
}
