//! The reply: what the model writes, what is heard of it, and the ways on when it breaks off.

mod model;
mod recovery;
mod speech;
