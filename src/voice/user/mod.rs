//! The user's turn: from the first sound to the words that are committed, and what talking does to a reply.

mod barge_in;
pub(crate) mod finals;
mod hold;
pub(crate) mod invented;
mod listening;
pub(crate) mod no_content;
