//! What the library tells its caller while it works.

use std::sync::Arc;

/// Something that has just happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// Work of this many steps has begun. It takes the place of any earlier work.
    Started(usize),
    /// This many more steps are done.
    Advanced(usize),
    /// An earlier, unfinished run has scored some utterances already.
    Resumed {
        /// Those that need no repeating.
        done: usize,
        /// All that the run covers.
        total: usize,
    },
    /// One of [`Outcome::warnings`](crate::Outcome::warnings).
    Warning(&'a str),
    /// One of [`Outcome::problems`](crate::Outcome::problems).
    Problem(&'a str),
}

/// Hears each [`Event`], on the thread where it happens.
pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;

/// Counts the steps of some work.
pub(crate) struct Progress(Listener);

impl Progress {
    pub fn start(listener: &Listener, step_count: usize) -> Self {
        listener(Event::Started(step_count));
        Self(listener.clone())
    }

    pub fn advance(&self, step_count: usize) {
        self.0(Event::Advanced(step_count));
    }
}
