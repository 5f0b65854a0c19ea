//! What the device has to say, in order, and how far the voice session has come with each text.
//!
//! The session speaks a text as the answer to a request. A text takes the request of the user's turn if that waits
//! for one, so that it is synthesized during the turn's hold. Otherwise the assistant opens a turn for it.

use super::input::ChatReply;
use crate::dm::Played;
use crate::prose::sentence::has_words;
use crate::prose::speakable;
use crate::text::MAX_TEXT_UNITS;
use crate::voice::state::turn::Stopping;
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::{Event, Phase, Session, Speaker, Turn};
use crate::{Id, Millis, Timeout, Utf16};

/// A message that waits in the outbox hides replies from the view. If it is refused they are back, and must not replay.
const REMEMBERED_REPLIES: usize = 4;

/// A speech port that never says where it fell silent must not keep a reply open until the call times out.
const STOP_MS: Timeout = Timeout::ms(3_000);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Request {
    turn_id: Id,
    request_id: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Progress {
    Waiting,
    /// The session has the text so far, under this request.
    Playing(Request),
    /// The request has ended, and its audio has yet to report where it fell silent.
    Stopping(Request),
    Over,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Speech {
    /// Present for a reply of the AI's, which needs the lease. A message that is read aloud has none.
    message_id: Option<String>,
    text: Vec<u16>,
    /// No more text will come.
    is_whole: bool,
    progress: Progress,
    heard: u32,
    /// It may still be played. A text that has sounded is never begun again.
    is_wanted: bool,
    has_sounded: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Playlist {
    speeches: Vec<Speech>,
    /// How many ids it has made for turns and requests.
    minted: u32,
}

impl Speech {
    fn new(message_id: Option<String>, text: Vec<u16>, is_whole: bool) -> Self {
        let progress = Progress::Waiting;
        Self { message_id, text, is_whole, progress, heard: 0, is_wanted: true, has_sounded: false }
    }

    fn follow(&mut self, session: &Session, now: Option<Millis>) {
        let (Progress::Playing(request) | Progress::Stopping(request)) = self.progress.clone()
        else {
            if !self.is_wanted {
                self.progress = Progress::Over;
            }
            return;
        };
        let Some(turn) = session.turn(&request.turn_id) else { return };
        let is_current = turn.request_id.as_ref() == Some(&request.request_id);
        if is_current {
            let is_delivered = turn.delivered_via.is_some();
            let heard = if is_delivered { turn.draft().len() as u32 } else { turn.reply.heard };
            self.heard = self.heard.max(heard);
            self.has_sounded |= turn.has_sounded() || self.heard > 0;
            self.is_wanted &= turn.phase != Phase::Failed;
        }
        if is_current && turn.phase.is_open() {
            return;
        }
        let is_awaited = |stop: &Stopping| {
            let is_overdue = STOP_MS.after(stop.at).is_some_and(|due| Some(due) <= now);
            stop.request_id == request.request_id && !is_overdue
        };
        self.progress = if turn.stopping.iter().any(is_awaited) {
            Progress::Stopping(request)
        } else if self.is_wanted && !self.has_sounded {
            Progress::Waiting
        } else {
            Progress::Over
        };
    }
}

impl Playlist {
    /// Adds a message to read aloud. The server has made only the AI's replies fit to speak.
    pub fn add_line(&mut self, text: &str) {
        let (written, mut spoken): (Vec<u16>, _) = (text.encode_utf16().collect(), Vec::new());
        speakable::extend(&mut spoken, &written, 0, 0, true);
        spoken.truncate(MAX_TEXT_UNITS);
        if has_words(&spoken) {
            self.speeches.push(Speech::new(None, spoken, true));
        }
    }

    pub fn has_line(&self) -> bool {
        self.speeches
            .iter()
            .any(|speech| speech.message_id.is_none() && speech.progress != Progress::Over)
    }

    /// Takes the replies that the conversation lists. One that it has stopped, or no longer lists, is cut.
    pub fn set_replies(&mut self, replies: &[ChatReply]) {
        for reply in replies {
            let is_it = |speech: &Speech| speech.message_id.as_ref() == Some(&reply.message_id);
            if !self.speeches.iter().any(is_it) {
                self.speeches.push(Speech::new(Some(reply.message_id.clone()), Vec::new(), false));
            }
        }
        for speech in &mut self.speeches {
            let Some(id) = &speech.message_id else { continue };
            let reply = replies.iter().find(|reply| reply.message_id == *id && !reply.stopped);
            speech.is_wanted &= reply.is_some();
            if let Some(reply) = reply.filter(|_| speech.is_wanted) {
                let released = reply.released as usize;
                speech.text = reply.text.0.iter().take(released).copied().collect();
                speech.is_whole = reply.whole && speech.text.len() == released;
            }
        }
    }

    pub fn cut_replies(&mut self) {
        for speech in &mut self.speeches {
            speech.is_wanted &= speech.message_id.is_none();
        }
    }

    /// Cuts the text that plays, even if it is a message that is read aloud.
    pub fn cut_current(&mut self) {
        for speech in &mut self.speeches {
            speech.is_wanted &= !matches!(speech.progress, Progress::Playing(_));
        }
    }

    pub fn cut_all(&mut self) {
        for speech in &mut self.speeches {
            speech.is_wanted = false;
        }
    }

    /// Reads from the session how far each text has come, and lets go of those that are over.
    pub fn follow(&mut self, session: &Session, now: Option<Millis>) {
        for speech in &mut self.speeches {
            speech.follow(session, now);
            if speech.progress == Progress::Over {
                (speech.text, speech.is_wanted) = (Vec::new(), false);
            }
        }
        self.speeches
            .retain(|speech| speech.progress != Progress::Over || speech.message_id.is_some());
        let over = self.speeches.iter().filter(|speech| speech.progress == Progress::Over).count();
        if over > REMEMBERED_REPLIES
            && let Some(oldest) =
                self.speeches.iter().position(|speech| speech.progress == Progress::Over)
        {
            self.speeches.remove(oldest);
        }
    }

    /// How far each reply has come. One that was cut is over once its audio has stopped or, `at_once`, when it is told to.
    pub fn played(&self, at_once: bool) -> Vec<Played> {
        let played = |speech: &Speech| {
            let over = speech.progress == Progress::Over || (at_once && !speech.is_wanted);
            Some(Played { message_id: speech.message_id.clone()?, heard: speech.heard, over })
        };
        self.speeches.iter().filter_map(played).collect()
    }

    fn current(&self) -> Option<(&Speech, &Request)> {
        self.speeches.iter().find_map(|speech| match &speech.progress {
            Progress::Playing(request) => Some((speech, request)),
            _ => None,
        })
    }

    /// The turn in which a reply of the AI's plays.
    pub fn leased_turn<'a>(&self, session: &'a Session) -> Option<&'a Turn> {
        let (_, request) = self.current().filter(|(speech, _)| speech.message_id.is_some())?;
        session.turn(&request.turn_id)
    }

    /// The event that ends the request of a text that was cut.
    pub fn silence(&mut self, session: &Session) -> Option<Event> {
        let (_, request) = self.current().filter(|(speech, _)| !speech.is_wanted)?;
        let Request { turn_id, request_id } = request.clone();
        Some(if session.turn(&turn_id)?.phase == Phase::Listening {
            // The user's turn goes on, and only the request that it holds is dropped.
            Event::Failed { turn_id, request_id: Some(request_id), reason: "superseded".into() }
        } else {
            Event::Interrupted { turn_id }
        })
    }

    /// The event that gives the session what it lacks of the text that plays.
    pub fn feed(&self, session: &Session) -> Option<Event> {
        let (speech, request) = self.current()?;
        let Request { turn_id, request_id } = request.clone();
        let turn = session.turn(&turn_id).filter(|turn| !turn.reply.completed)?;
        let given = turn.draft().len() + usize::from(turn.reply.half_pair != 0);
        match speech.text.get(given..) {
            Some(rest @ [_, ..]) => Some(Event::ModelDelta {
                turn_id,
                request_id,
                text: Utf16(rest.into()),
                whole: true,
            }),
            _ => {
                speech.is_whole.then_some(Event::ModelCompleted { turn_id, request_id, text: None })
            }
        }
    }

    /// The event that begins the next text, if the floor allows. `asker` is the user's turn that may be answered early.
    pub fn begin(
        &mut self,
        session: &Session,
        asker: Option<&Id>,
        may_reply: bool,
    ) -> Option<Event> {
        let is_ready = |speech: &Speech| {
            let is_allowed = may_reply || speech.message_id.is_none();
            speech.progress == Progress::Waiting && !speech.text.is_empty() && is_allowed
        };
        let next = self.speeches.iter().position(is_ready).filter(|_| self.current().is_none())?;
        let is_asked = |turn: &&Turn| {
            turn.utterance.stage == UtteranceStage::Asked && turn.request_id.is_none()
        };
        let early = asker.and_then(|id| session.turn(id)).filter(is_asked);
        let Some(turn) = unanswered_turn(session).or(early) else {
            let floor = &session.floor;
            let is_free = floor.listening.is_empty() && !floor.disconnected;
            let by = Some(Speaker::Assistant);
            return is_free.then(|| Event::TurnOpened { turn_id: self.mint(), by });
        };
        let (turn_id, request_id) = (turn.id.clone(), self.mint());
        self.speeches[next].progress =
            Progress::Playing(Request { turn_id: turn_id.clone(), request_id: request_id.clone() });
        Some(match turn.phase {
            Phase::Listening => Event::SpeculationStarted { turn_id, request_id },
            _ => Event::ModelStarted { turn_id, request_id, early: false },
        })
    }

    fn mint(&mut self) -> Id {
        self.minted += 1;
        Id::numbered("call:", self.minted)
    }
}

/// The turn that has the floor and waits for a request.
pub(super) fn unanswered_turn(session: &Session) -> Option<&Turn> {
    let answered = session.turn(session.floor.answered.as_ref()?)?;
    (answered.phase == Phase::Thinking && answered.request_id.is_none()).then_some(answered)
}
