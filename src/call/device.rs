//! The life of a call on the device: its start, its reports, the limit on its sound, and its end.

use super::effect::CallEffect;
use super::input::{ArrivedMessage, ChatCall, ChatView, Now};
use super::lease::Lease;
use super::playlist::{Playlist, unanswered_turn};
use super::view::CallStatusCode;
use super::words::{Outgoing, Words};
use crate::dm::{Author, CallReport, Mode, SpokenTurn};
use crate::voice::{Event, Session};
use crate::{Id, Millis};

/// Where the call stands. One that is over keeps the reason, unless the user stopped it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    Off(Option<CallStatusCode>),
    /// The conversation has yet to answer `CALL_STARTED`.
    Starting(Id),
    On(Id),
    /// It is over, and the session has yet to stop listening.
    Stopping(Id, Option<CallStatusCode>),
    /// It is silent, and the conversation has yet to be told.
    Stopped(Id, Option<CallStatusCode>),
}

/// What the speaker was last told.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sound {
    Free,
    /// The request may sound under the lease that is counted from this moment.
    Leased(Id, Now),
    Held(Id),
}

/// What a conversation must be told at once: which of its replies the device has, and whether each is over, and
/// the end of the user's turn. A claim, a tool or the first audio waits for these.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct News {
    replies: Vec<(String, bool)>,
    ended_turn: Option<SpokenTurn>,
}

/// One device's side of its calls in one conversation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    pub(super) stage: Stage,
    pub(super) chat: ChatView,
    pub(super) playlist: Playlist,
    pub(super) sound: Sound,
    words: Words,
    /// Messages to read aloud, which wait until the conversation has said when the call began.
    arrived: Vec<ArrivedMessage>,
    lease: Lease,
    reports: u32,
    reported: News,
    /// How many of its messages the conversation has yet to answer. Each may end a reply that the device has not seen.
    unanswered: u32,
    /// The user interrupted before the AI had anything to play.
    must_cancel: bool,
    deadline: Option<Millis>,
}

impl Device {
    /// A device with no call.
    pub fn new(chat: ChatView) -> Self {
        Self {
            stage: Stage::Off(None),
            chat,
            playlist: Playlist::default(),
            sound: Sound::Free,
            words: Words::default(),
            arrived: Vec::new(),
            lease: Lease::default(),
            reports: 0,
            reported: News::default(),
            unanswered: 0,
            must_cancel: false,
            deadline: None,
        }
    }

    /// Begins a call under an id that no other has had. If it says so, send `CALL_STARTED` and tell [`Self::started`].
    pub fn start(&mut self, call_id: Id) -> bool {
        let is_off = matches!(self.stage, Stage::Off(_));
        if is_off {
            self.words.discard();
            (self.stage, self.lease, self.reports) =
                (Stage::Starting(call_id), Lease::default(), 0);
        }
        is_off
    }

    /// The conversation has answered `CALL_STARTED`, and its view shows the result.
    pub fn started(&mut self, call_id: &Id, is_accepted: bool) {
        if self.stage != Stage::Starting(call_id.clone()) {
            return;
        }
        if is_accepted {
            self.stage = Stage::On(call_id.clone());
            self.follow_chat();
            self.ask_for_consent();
        } else {
            self.end(Some(CallStatusCode::CallRefused));
        }
    }

    /// The user ends the call.
    pub fn stop(&mut self) {
        self.end(None);
    }

    /// The user cuts what is being said, or the reply that is being written.
    pub fn interrupt(&mut self) {
        let has_reply = self.own_call().is_some_and(|call| !call.replies.is_empty());
        self.must_cancel = self.is_active() && !has_reply && self.chat.is_ai_at_work();
        self.cut();
    }

    /// The user sends a typed message. Poll, and then let it carry [`Self::final_report`].
    pub fn typed(&mut self) {
        self.words.seal_last();
        self.cut();
    }

    /// The conversation's view has changed.
    pub fn chat_changed(&mut self, chat: ChatView) {
        self.chat = chat;
        self.follow_chat();
    }

    /// Notices, posts and a person's replies are read aloud, if they were stored during the call.
    /// Tell [`Self::chat_changed`] after it.
    pub fn message_arrived(&mut self, message: ArrivedMessage) {
        let is_for_caller =
            matches!(message.author, Author::System | Author::Human) && !message.note;
        if is_for_caller && self.is_active() {
            self.arrived.push(message);
        }
    }

    /// A message of the user's was not sent. They are told why, or they would wait for an answer.
    pub fn not_sent(&mut self, cause: &str) {
        if matches!(self.stage, Stage::On(_)) {
            self.playlist.add_line(cause);
        }
    }

    /// An event of the session has touched this turn.
    pub fn turn_changed(&mut self, turn_id: &Id) {
        self.words.turn_changed(turn_id, self.chat.confirming.as_ref());
    }

    /// The app's verdict on a `JUDGE`. With none, the words are an ordinary message.
    pub fn judged(&mut self, turn_id: &Id, confirmed: Option<bool>) {
        self.words.judged(turn_id, confirmed);
    }

    /// The conversation has answered a `SAY` or a `CONFIRM`, and its view shows the result.
    pub fn answered(&mut self, turn_id: &Id, is_accepted: bool) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if is_accepted {
            self.ask_for_consent();
        } else {
            self.words.refused(turn_id);
        }
    }

    /// The answer to this call's report has granted the lease.
    pub fn granted(&mut self, call_id: &Id, number: u32) {
        if self.stage == Stage::On(call_id.clone()) {
            self.lease.grant(number);
        }
    }

    /// When to poll again, on the monotonic clock, if nothing else happens. It holds once a poll has given nothing.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.deadline
    }

    /// The report that a message of the user's carries, which ends every reply that it has cut.
    pub fn final_report(&mut self, session: &Session) -> Option<CallReport> {
        let (Stage::Starting(call_id) | Stage::On(call_id)) = self.stage.clone() else {
            return None;
        };
        Some(self.report(call_id, session, true))
    }

    /// The next piece of work.
    pub fn poll(&mut self, session: &Session, now: Now) -> Option<CallEffect> {
        self.deadline = None;
        self.playlist.follow(session, Some(now.monotonic));
        (self.playlist.silence(session).map(CallEffect::from))
            .or_else(|| self.wind_up(session))
            .or_else(|| self.send_words(session))
            .or_else(|| self.limit_sound(session, now))
            .or_else(|| self.send_report(session, now))
            .or_else(|| self.speak(session).map(CallEffect::from))
    }

    pub(super) fn is_active(&self) -> bool {
        matches!(self.stage, Stage::Starting(_) | Stage::On(_))
    }

    fn own_call(&self) -> Option<&ChatCall> {
        let Stage::On(call_id) = &self.stage else { return None };
        self.chat.call.as_ref().filter(|call| call.call_id == *call_id)
    }

    fn follow_chat(&mut self) {
        match self.own_call().cloned() {
            Some(call) => {
                for message in self.arrived.drain(..).filter(|new| call.started_at <= Some(new.at))
                {
                    self.playlist.add_line(&message.text);
                }
                self.playlist.set_replies(&call.replies);
            }
            None if matches!(self.stage, Stage::On(_)) => self.end(Some(CallStatusCode::CallEnded)),
            None => {}
        }
    }

    /// A call gives no consent, and a user who is not told so talks to silence.
    fn ask_for_consent(&mut self) {
        let is_needed = self.own_call().is_some() && self.chat.mode == Mode::ConsentRequired;
        if is_needed && !self.playlist.has_line() {
            self.playlist.add_line(&self.chat.status_text);
        }
    }

    fn cut(&mut self) {
        self.playlist.cut_current();
        self.playlist.cut_replies();
    }

    fn end(&mut self, why: Option<CallStatusCode>) {
        if let Stage::Starting(call_id) | Stage::On(call_id) = self.stage.clone() {
            self.stage = Stage::Stopping(call_id, why);
            self.playlist.cut_all();
            self.arrived.clear();
        }
    }

    fn wind_up(&mut self, session: &Session) -> Option<CallEffect> {
        match self.stage.clone() {
            Stage::Stopping(call_id, why) => {
                self.stage = Stage::Stopped(call_id, why);
                Some(CallEffect::StopListening)
            }
            Stage::Stopped(call_id, why) => {
                self.stage = Stage::Off(why);
                let has_begun = why != Some(CallStatusCode::CallRefused);
                has_begun.then(|| CallEffect::End { report: self.report(call_id, session, true) })
            }
            _ => std::mem::take(&mut self.must_cancel).then_some(CallEffect::CancelReply),
        }
    }

    fn send_words(&mut self, session: &Session) -> Option<CallEffect> {
        let (Stage::Starting(id) | Stage::On(id)) = self.stage.clone() else { return None };
        let (turn_id, outgoing) = self.words.next(session, &id)?;
        Some(match outgoing {
            Outgoing::ToJudge { call_id, text } => CallEffect::Judge { turn_id, call_id, text },
            Outgoing::Answer { call_id, confirmed, text } => {
                self.unanswered += 1;
                let report = self.report(id, session, true);
                CallEffect::Confirm { turn_id, call_id, confirmed, text, report }
            }
            Outgoing::Message { text, version: SpokenTurn { message_id, revision } } => {
                self.unanswered += 1;
                self.playlist.cut_replies();
                let (message_id, report) = ((*message_id).into(), self.report(id, session, true));
                CallEffect::Say { turn_id, message_id, text, revision, report }
            }
        })
    }

    fn limit_sound(&mut self, session: &Session, now: Now) -> Option<CallEffect> {
        let speak_ms = self.own_call().map_or(0, |call| call.speak_ms);
        let Some(turn) = self.playlist.leased_turn(session) else {
            let was_limited = std::mem::replace(&mut self.sound, Sound::Free) != Sound::Free;
            return was_limited.then_some(CallEffect::FreeSound);
        };
        let request_id = turn.request_id.clone()?;
        let (sound, ms) = match self.lease.running(now, speak_ms) {
            Some((since, ms)) => {
                self.wake_at(now.monotonic.plus(ms.into()));
                (Sound::Leased(request_id.clone(), since), ms)
            }
            None => (Sound::Held(request_id.clone()), 0),
        };
        let has_run_out =
            ms == 0 && matches!(&self.sound, Sound::Leased(id, _) if *id == request_id);
        if has_run_out && turn.reply.unpausable && turn.has_sounded() {
            self.playlist.cut_current();
            return self.playlist.silence(session).map(CallEffect::from);
        }
        let is_new = std::mem::replace(&mut self.sound, sound.clone()) != sound;
        is_new.then_some(CallEffect::LimitSound { request_id, ms })
    }

    /// Reports go out while the conversation may have something to play, or waits for the end of the user's turn.
    fn send_report(&mut self, session: &Session, now: Now) -> Option<CallEffect> {
        let call = self.own_call()?;
        let is_reply_near = self.unanswered > 0 || self.chat.is_ai_at_work();
        if !is_reply_near && call.replies.is_empty() && call.open_turn.is_none() {
            return None;
        }
        let is_listed = |id: &String| call.replies.iter().any(|reply| reply.message_id == *id);
        let played = self.playlist.played(false).into_iter();
        let news = News {
            replies: played
                .map(|p| (p.message_id, p.over))
                .filter(|(id, _)| is_listed(id))
                .collect(),
            ended_turn: self
                .words
                .ended_turn(session)
                .filter(|t| call.open_turn.as_ref() == Some(t)),
        };
        let (call_id, speak_ms) = (call.call_id.clone(), call.speak_ms);
        let is_told = news.replies.iter().all(|reply| self.reported.replies.contains(reply))
            && (news.ended_turn.is_none() || news.ended_turn == self.reported.ended_turn);
        let renewal_at = self.lease.renewal_at(speak_ms).filter(|at| now.monotonic < *at);
        if let Some(at) = renewal_at.filter(|_| is_told) {
            self.wake_at(at);
            return None;
        }
        let report = self.report(call_id, session, false);
        self.lease.requested(report.number, now, speak_ms);
        self.reported = news;
        Some(CallEffect::Report { report })
    }

    fn report(&mut self, call_id: Id, session: &Session, is_final: bool) -> CallReport {
        self.playlist.follow(session, None);
        self.reports += 1;
        CallReport {
            call_id,
            number: self.reports,
            played: self.playlist.played(is_final),
            ended_turn: self.words.ended_turn(session),
            user_speaking: !session.floor.listening.is_empty(),
        }
    }

    fn speak(&mut self, session: &Session) -> Option<Event> {
        let may_reply = self.unanswered == 0;
        let event = (self.playlist.feed(session))
            .or_else(|| self.playlist.begin(session, self.words.asker(), may_reply));
        let is_reply_near = self.is_active() && (!may_reply || self.chat.is_ai_at_work());
        // A turn that nobody will answer, as while a person has the conversation, gives up the floor.
        let idle = unanswered_turn(session).filter(|_| !is_reply_near);
        event.or(idle.map(|turn| Event::Interrupted { turn_id: turn.id.clone() }))
    }

    fn wake_at(&mut self, at: Millis) {
        self.deadline = Some(self.deadline.filter(|known| *known < at).unwrap_or(at));
    }
}
