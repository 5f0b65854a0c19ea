//! Tools: which calls run and when, and how the user's answers and the results come back.

mod answers;
mod calls;
