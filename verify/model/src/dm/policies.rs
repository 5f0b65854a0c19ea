//! Consent under each policy: when it may be implied, and what the model may then read.

use super::World;
use super::moves::{Move, message_id};
use floorkeeper::dm::{
    Author, ConsentPolicy, EscalationRules, History, IncomingMessage, Limit, Mode, Options,
    Outcome, Provenance, requires_human,
};
use std::sync::LazyLock;

/// Between them, these have each value of each policy, with both kinds of consent.
pub fn policies() -> [Options; 4] {
    [
        (ConsentPolicy::Implied, History::Consent, true),
        (ConsentPolicy::Implied, History::WithAgents, false),
        (ConsentPolicy::Explicit, History::Conversation, true),
        (ConsentPolicy::Explicit, History::WithAgents, false),
    ]
    .map(|(consent, history, reopen_on_message)| {
        let mut options = Options::default();
        options.max_replies = Limit(None);
        (options.consent, options.history) = (consent, history);
        (options.reopen_on_message, options.fenced) = (reopen_on_message, true);
        options
    })
}

/// What a whole-word rule says of the user's two texts.
pub fn matches_rule(asks_for_a_person: bool) -> bool {
    static VERDICTS: LazyLock<[bool; 2]> = LazyLock::new(|| {
        let rules = EscalationRules { words: vec!["person".into()], ..EscalationRules::default() };
        ["It is personal", "A person, please"].map(|text| {
            requires_human(&IncomingMessage { text: text.into(), tags: Vec::new() }, &rules)
                == Ok(true)
        })
    });
    VERDICTS[usize::from(asks_for_a_person)]
}

/// A stored message, with the truth about when it was written.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Line {
    stored: Provenance,
    occasion: Occasion,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Occasion {
    UnderAnOptOut,
    BeforeConsent,
    UnderThisConsent,
    UnderAnEarlierConsent,
    WithAPerson,
}

impl World {
    /// Whether the move may turn the AI on with no opt-in.
    pub(super) fn may_imply_consent(&self, chosen: Move) -> bool {
        use Move::*;
        let is_an_occasion = match chosen {
            Release(_) | SupervisorReleases | CancelRequest | Reopen => true,
            Write => self.options.reopen_on_message && self.reducer.mode() == Mode::Ended,
            _ => false,
        };
        is_an_occasion && self.options.consent == ConsentPolicy::Implied && !self.has_opted_out
    }

    /// Stores the move's message as a host does, and relabels a question that a consent names.
    pub(super) fn transcribe(&mut self, chosen: Move, outcome: &Outcome) {
        let (author, id) = match chosen {
            Move::Write | Move::WriteForAPerson => {
                (Author::User, message_id(self.messages.len() - 1).to_string())
            }
            Move::AgentWrites(_) => (Author::Human, "reply".into()),
            _ => return self.cover_question(outcome),
        };
        let occasion = if self.has_opted_out {
            Occasion::UnderAnOptOut
        } else if self.has_consent {
            Occasion::UnderThisConsent
        } else if matches!(self.reducer.mode(), Mode::HandoffPending | Mode::HumanActive) {
            Occasion::WithAPerson
        } else {
            Occasion::BeforeConsent
        };
        let stored = Provenance::new(&id, author, self.reducer.epoch(), outcome.history);
        self.transcript.push(Line { stored, occasion });
    }

    fn cover_question(&mut self, outcome: &Outcome) {
        let named = self.reducer.view().consent.and_then(|consent| consent.message_id);
        let is_named = |line: &&mut Line| named.as_deref() == Some(&line.stored.message_id);
        let Some(line) = self.transcript.iter_mut().find(is_named) else { return };
        line.stored.history = line.stored.history.or(outcome.history);
        if line.occasion != Occasion::UnderAnOptOut || self.options.history == History::Consent {
            line.occasion = Occasion::UnderThisConsent;
        }
    }

    pub(super) fn age_transcript(&mut self) {
        for line in &mut self.transcript {
            if line.occasion == Occasion::UnderThisConsent {
                line.occasion = Occasion::UnderAnEarlierConsent;
            }
        }
    }

    fn readable(&self) -> impl Iterator<Item = Occasion> {
        let view = self.reducer.view();
        let is_read =
            move |line: &&Line| line.stored.is_consented(view.consent.as_ref(), view.history);
        self.transcript.iter().filter(is_read).map(|line| line.occasion)
    }

    pub(super) fn reads_only_what_its_policy_allows(&self) -> bool {
        let is_allowed = |occasion| match occasion {
            Occasion::UnderAnOptOut | Occasion::BeforeConsent => false,
            Occasion::UnderThisConsent => true,
            Occasion::UnderAnEarlierConsent => self.options.history >= History::Conversation,
            Occasion::WithAPerson => self.options.history == History::WithAgents,
        };
        self.transcript.is_empty()
            || self.readable().all(|occasion| self.has_consent && is_allowed(occasion))
    }

    pub(super) fn reads_a_visit(&self) -> bool {
        !self.transcript.is_empty() && self.readable().any(|each| each == Occasion::WithAPerson)
    }
}
