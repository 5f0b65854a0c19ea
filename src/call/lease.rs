//! The device's side of the speaking lease.
//!
//! The server counts a lease from its grant, and the device from the moment that it sent the request. So the device's
//! ends first, and no clocks are compared.

use super::input::Now;
use crate::Millis;

/// The device stops this early, for audio that is on its way to the speaker and for clocks that run at different rates.
const MARGIN_MS: f64 = 500.0;

/// Two requests in a row can then be lost without a pause.
const REQUESTS_PER_LEASE: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Lease {
    /// The number and time of each report whose grant would still be worth something, oldest first.
    requests: Vec<(u32, Now)>,
    /// When the newest report that was granted was sent.
    granted: Option<Now>,
}

impl Lease {
    pub fn requested(&mut self, number: u32, now: Now, speak_ms: u32) {
        self.requests.retain(|&(_, sent)| remaining_ms(sent, now, speak_ms) > 0.0);
        self.requests.push((number, now));
    }

    pub fn grant(&mut self, number: u32) {
        let sent = self.requests.iter().find(|(known, _)| *known == number).map(|&(_, sent)| sent);
        let is_newer = |sent: &Now| self.granted.is_none_or(|old| old.monotonic <= sent.monotonic);
        self.granted = sent.filter(is_newer).or(self.granted);
    }

    /// What the lease is counted from, and the whole milliseconds that it has left.
    pub fn running(&mut self, now: Now, speak_ms: u32) -> Option<(Now, u32)> {
        // A lease that has run out is forgotten, so that a clock which is set back cannot revive it.
        self.granted.take_if(|sent| remaining_ms(*sent, now, speak_ms) < 1.0);
        self.granted.map(|sent| (sent, remaining_ms(sent, now, speak_ms) as u32))
    }

    /// When the next request is due, if there has been one.
    pub fn renewal_at(&self, speak_ms: u32) -> Option<Millis> {
        let (_, sent) = self.requests.last()?;
        Some(sent.monotonic.plus((f64::from(speak_ms) / REQUESTS_PER_LEASE).floor()))
    }
}

fn remaining_ms(sent: Now, now: Now, speak_ms: u32) -> f64 {
    let passed = |from: Millis, to: Millis| to.get() - from.get();
    let elapsed = passed(sent.monotonic, now.monotonic).max(passed(sent.wall, now.wall));
    f64::from(speak_ms) - MARGIN_MS - elapsed
}
