//! The one way in: each event to the transition that handles it.

use super::effect::{Change, Outcome, Reason, Rejection};
use super::event::Event;
use super::options::Speaker;
use super::state::turn::Turn;
use super::state::{Session, Slot};
use super::step::{Acceptance, Cx, NotApplied, Step};
use super::user::finals::Final;
use crate::error::require;
use crate::text::{TEXT_TOO_LONG, check_length};
use crate::{Error, Millis};

impl Session {
    /// Applies an event that has no time, so it arms no deadline and ends no latency.
    ///
    /// An event that does not apply is [rejected](Outcome::rejected), and one that passes a limit
    /// is an error. Neither changes the session.
    pub fn apply(&mut self, event: Event) -> Result<Outcome, Error> {
        self.step(&event, None)
    }

    /// Applies an event that happened `at`.
    pub fn apply_at(&mut self, event: Event, at: Millis) -> Result<Outcome, Error> {
        self.step(&event, Some(at))
    }

    pub(crate) fn step(&mut self, event: &Event, at: Option<Millis>) -> Result<Outcome, Error> {
        if let Some((field, text)) = event.text() {
            check_length(field, text)?;
        }
        let cx = Cx {
            options: &self.options,
            at,
            next_seq: self.turns.count,
            effects: Vec::new(),
            latencies: Vec::new(),
            context_changed: false,
        };
        let mut step = Step { floor: &mut self.floor, turns: &mut self.turns, cx };
        let acceptance = step.route(event);
        if acceptance.is_ok() {
            step.settle();
        }
        let Cx { effects, latencies, .. } = step.cx;
        let changes = self.take_changes();
        match acceptance {
            Ok(()) => Ok(Outcome { effects, rejected: None, changes, latencies }),
            Err(NotApplied::Rejected(reason)) => {
                Ok(Outcome { rejected: Some(self.rejection(event, reason)), ..Outcome::default() })
            }
            Err(NotApplied::TextTooLong) => Err(Error::limit("text", TEXT_TOO_LONG)),
            Err(NotApplied::TooManyTurns) => Err(Error::limit(
                "turnId",
                "would pass 100,000 turns, or 500,000 with misfires; start a new session with this one's context as its history",
            )),
            Err(NotApplied::TooManyListening) => Err(Error::limit(
                "turnId",
                "would pass 1,000 turns that are listening; end each utterance with a final or INTERRUPTED",
            )),
            Err(NotApplied::TurnIsFull) => Err(Error::limit(
                "turnId",
                "names a turn with 1,000 requests, segments or calls; start a new turn",
            )),
        }
    }

    fn take_changes(&mut self) -> Vec<Change> {
        let change = |&(slot, from): &(Slot, _)| {
            let Turn { id, request_id, phase, .. } = &self.turns[slot];
            Change { turn_id: id.clone(), request_id: request_id.clone(), from, to: *phase }
        };
        let changes = self.turns.edited.iter().map(change).collect();
        self.turns.edited.clear();
        changes
    }

    fn rejection(&self, event: &Event, reason: Reason) -> Rejection {
        let ids = event.ids();
        Rejection {
            reason,
            event_type: event.type_name(),
            turn_id: ids.turn.cloned(),
            request_id: ids.request.cloned(),
            call_id: ids.call.cloned(),
            phase: self.turns.named(ids.turn).map(|turn| turn.phase),
        }
    }
}

impl Step<'_> {
    /// The rules that follow from the state, whichever event led to it.
    fn settle(&mut self) {
        self.settle_answers();
        self.run_confirmed_calls();
        self.discard_stale_speculations();
        self.ask_early();
        self.hold_or_release();
        self.announce_late_result();
    }

    fn route(&mut self, event: &Event) -> Acceptance {
        use Event as E;
        let outlives_leaving = matches!(
            event,
            E::Forget { .. }
                | E::SpeechStopped { .. }
                | E::ToolFinished { .. }
                | E::Recovered
                | E::Tick { .. }
        );
        require(!self.floor.left || outlives_leaving, Reason::Left)?;

        let slot = event.turn_id().and_then(|id| self.turns.find(id));
        if slot.is_some_and(|slot| self.turns[slot].forgotten) {
            return require(matches!(event, E::Forget { .. }), Reason::Forgotten.into());
        }
        match (slot, Final::of(event)) {
            (_, Some(said)) => self.user_final(slot, &said),
            (Some(slot), None) => self.route_to_known(slot, event),
            (None, None) => self.route_to_session(event),
        }
    }

    /// The events that open a turn, or name none.
    fn route_to_session(&mut self, event: &Event) -> Acceptance {
        use Event as E;
        match event {
            E::TurnOpened { turn_id, by: Some(Speaker::Assistant) } => {
                return self.greet(turn_id, false);
            }
            E::TellResult { turn_id } => return self.greet(turn_id, true),
            E::TurnOpened { turn_id, .. } => return self.turn_opened(turn_id),
            E::UserSpeechStarted { turn_id } => {
                let slot = self.open_for_user(turn_id)?;
                return self.user_speech_started(slot);
            }
            E::LineStarted { turn_id, request_id, text, interruptible } => {
                return self.line_started(turn_id, request_id, text, *interruptible != Some(false));
            }
            E::Muted => self.floor.muted = true,
            E::Unmuted => self.floor.muted = false,
            E::RecognitionFailed { reason } => self.recognition_failed(reason),
            E::RecognitionRestarted => self.recognition_restarted(),
            E::Disconnected => self.disconnected(),
            E::Reconnected => self.floor.disconnected = false,
            E::Recovered => self.recovered(),
            E::Left => self.left(),
            E::Tick { at } => self.tick(*at),
            _ => return Err(Reason::UnknownTurn.into()),
        }
        Ok(())
    }

    fn route_to_known(&mut self, slot: Slot, event: &Event) -> Acceptance {
        use Event as E;
        match event {
            E::UserSpeechStarted { .. } => self.user_speech_started(slot),
            E::UserSaidNothing { .. } => self.user_said_nothing(slot),
            E::UserPartial { text, .. } => self.user_partial(slot, text),
            E::TurnHold { hold_ms, .. } => self.turn_hold(slot, *hold_ms),
            E::ModelStarted { request_id, early, .. } => {
                self.model_started(slot, request_id, *early)
            }
            E::Interrupted { .. } => self.interrupted(slot),
            E::Failed { reason, request_id, .. } => self.failed(slot, reason, request_id.as_ref()),
            E::RetryModel { .. } => self.retry_model(slot),
            E::RetrySpeech { request_id, .. } => self.retry_speech(slot, request_id),
            E::ContinueReply { .. } => self.continue_reply(slot),
            E::TextDelivered { request_id, .. } => self.text_delivered(slot, request_id),
            E::Forget { .. } => self.forget(slot),
            E::ToolAnswered { call_id, confirmed, text, .. } => {
                self.tool_answered(slot, call_id, *confirmed, text.as_deref())
            }
            E::ToolFinished { call_id, result, .. } => self.tool_finished(slot, call_id, result),
            _ => self.turns.edit(slot).route(event, &mut self.cx),
        }
    }
}

impl Turn {
    /// The events that concern no other turn.
    fn route(&mut self, event: &Event, cx: &mut Cx) -> Acceptance {
        use Event as E;
        match event {
            E::UserSpeechEnded { silent_ms, segment_id, .. } => {
                self.user_speech_ended(*silent_ms, segment_id.as_ref(), cx)
            }
            E::SpeculationStarted { request_id, .. } => self.speculation_started(request_id, cx),
            E::ModelDelta { request_id, text, whole, .. } => {
                self.model_delta(request_id, &text.0, *whole, cx)
            }
            E::ModelActive { request_id, .. } => self.model_active(request_id, cx),
            E::ModelSilent { request_id, .. } => self.model_silent(request_id, cx),
            E::ModelCompleted { request_id, text, .. } => {
                self.model_completed(request_id, text.as_deref(), cx)
            }
            E::SpeechQueued { request_id, end, unpausable, .. } => {
                self.speech_queued(request_id, *end, *unpausable, cx)
            }
            E::SpeechPlaying { request_id, .. } => self.speech_playing(request_id, cx),
            E::SpeechStarted { request_id, .. } => self.speech_started(request_id, cx),
            E::SpeechProgress { request_id, heard, estimated, .. } => {
                self.speech_progress(request_id, *heard, *estimated, cx)
            }
            E::SpeechFinished { request_id, end, .. } => self.speech_finished(request_id, *end, cx),
            E::SpeechStopped { request_id, heard, estimated, .. } => {
                let heard = heard.filter(|_| !estimated || cx.options.commit_estimated);
                self.speech_stopped(request_id, heard, cx)
            }
            E::ToolRequested { request_id, call_id, name, arguments, .. } => {
                self.tool_requested(request_id, call_id, name, Ok(arguments), cx)
            }
            E::ToolInvalid { request_id, call_id, name, problem, detail, .. } => self
                .tool_requested(request_id, call_id, name, Err((*problem, detail.as_deref())), cx),
            E::ToolConfirmed { call_id, .. } => self.tool_confirmed(call_id),
            E::ToolDeclined { call_id, .. } => self.tool_declined(call_id, cx),
            // Only the events that open a turn are left, and this turn has opened already.
            _ => Err(Reason::Duplicate.into()),
        }
    }
}
