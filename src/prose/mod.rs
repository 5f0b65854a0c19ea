//! Rules about text that depend on no reducer: where sentences end, what is fit to speak, and what counts as a word.
//!
//! Each module uses only those before it: `marks`, `language`, `words`, `sentence`, `speakable`.

mod language;
pub(crate) mod marks;
pub(crate) mod sentence;
pub(crate) mod speakable;
pub(crate) mod words;
