use crate::Timeout;
use serde::{Deserialize, Serialize};

/// The rules of one conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// The message store refuses a stale epoch as it commits, so a claim need not wait for a send. Default `false`.
    pub fenced: bool,
    /// How often new messages may restart one reply before they queue. Default 2.
    pub max_restarts: u32,
    /// The wait for a draft. Default 30,000.
    pub model_ms: Timeout,
    /// The wait for moderation. Default 10,000.
    pub moderation_ms: Timeout,
    /// The wait for a send or a look-up. Default 10,000.
    pub send_ms: Timeout,
    /// How long a silent agent keeps the conversation. Default 300,000.
    pub lease_ms: Timeout,
    /// The wait for a claim before the agents are told once more. Default 120,000.
    pub wait_ms: Timeout,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fenced: false,
            max_restarts: 2,
            model_ms: Timeout::ms(30_000),
            moderation_ms: Timeout::ms(10_000),
            send_ms: Timeout::ms(10_000),
            lease_ms: Timeout::ms(300_000),
            wait_ms: Timeout::ms(120_000),
        }
    }
}
