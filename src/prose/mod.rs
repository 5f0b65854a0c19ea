//! Rules about text that depend on no reducer: where sentences end, what is fit to speak, and what counts as a word.

pub(crate) mod sentence;
pub(crate) mod speakable;
pub(crate) mod words;
