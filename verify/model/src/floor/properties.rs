//! The rules of turn-taking, given the record.

use super::moves::FIRST_SENTENCE;
use super::{Ending, Over, Sound, Stage, Utterance, World, Writing};
use crate::check::Check;
use crate::voice::{bare_context, named};
use floorkeeper::voice::{Action, Event, Message, Session, Speaker, StatusCode};
use stateright::Property;

pub const NEVER_OVER_THE_USER: &str =
    "no reply starts or resumes over the user, who has time to talk";
pub const HELD_NOT_CUT: &str =
    "a reply is cut only by words, or as `bargeIn` says once it has sounded";
pub const WAY_BACK: &str =
    "a reply that broke off has a way back, and no recognizer's failure cuts one";

pub fn all() -> Vec<Property<Check<World>>> {
    type P = Property<Check<World>>;
    vec![
        P::always(NEVER_OVER_THE_USER, |_, world| world.broken != Some(NEVER_OVER_THE_USER)),
        P::always("a reply waits only for the user, and never for good", |_, world| {
            let is_waiting = world.reply.is_paused && world.reply.ending.is_none();
            !is_waiting
                || (world.utterances.iter().any(Utterance::is_open)
                    && world.reducer.next_deadline().is_some())
        }),
        P::always(HELD_NOT_CUT, |_, world| world.broken != Some(HELD_NOT_CUT)),
        P::always(
            "words and answers are committed once, and backchannels and echoes never",
            |_, world| world.commits_what_has_content(),
        ),
        P::always("the newest words are answered", |_, world| {
            let is_committed =
                |utterance: &Utterance| matches!(utterance.stage, Stage::Committed(_));
            world.utterances.iter().rposition(is_committed) == Some(world.reply.turn)
        }),
        P::always("an utterance with no content ends quietly", |_, world| world.ends_quietly()),
        P::always(WAY_BACK, |_, world| world.broken != Some(WAY_BACK) && world.has_way_back()),
        P::always("trouble is named, and soon", |_, world| world.names_trouble()),
        P::always("history holds whole words", |_, world| world.holds_whole_words()),
        P::sometimes("a held reply plays after a cough", |_, world| {
            world.reply.turn == 0
                && world.reply.has_sounded
                && world.has(Sound::Cough, Over::SilentReply, Stage::Empty)
        }),
        P::sometimes("an echo is ignored", |_, world| {
            world.has(Sound::Echo, Over::Audio, Stage::Empty)
        }),
        P::sometimes("a backchannel waits to answer a question", |_, world| {
            world.has(Sound::Backchannel, Over::LastSentence(1), Stage::Answering)
        }),
        P::sometimes("a reply can be continued", |_, world| {
            world.reducer.view().actions.contains(&Action::ContinueReply)
        }),
        P::sometimes("a reply plays in a room that stays noisy", |_, world| {
            // With no upset, no time passes.
            world.bounds.upsets == 0 || (world.has_waited_enough() && world.reply.is_playing)
        }),
    ]
}

impl World {
    fn has(&self, sound: Sound, over: Over, stage: Stage) -> bool {
        self.utterances
            .iter()
            .any(|each| (each.sound, each.over, each.stage) == (sound, over, stage))
    }

    /// The session after an event, unless that is rejected.
    fn if_sent(&self, event: Event, at: u32) -> Option<Session> {
        let mut session = self.reducer.clone();
        session.apply_at(event, at.into()).ok()?.rejected.is_none().then_some(session)
    }

    fn commits_what_has_content(&self) -> bool {
        let said = self.utterances.iter().filter_map(|utterance| match utterance.stage {
            Stage::Committed(text) => Some(text),
            _ => None,
        });
        said.eq(bare_context(&self.reducer).iter().filter_map(|message| match message {
            Message::User { content } => Some(content.as_str()),
            _ => None,
        }))
    }

    fn ends_quietly(&self) -> bool {
        let mut turns = self.utterances.iter().zip(self.reducer.turns());
        let is_loud = turns.any(|(utterance, turn)| {
            utterance.stage == Stage::Empty
                && (turn.phase.is_open() || turn.failure_reason.is_some())
        });
        let is_at_rest =
            self.reply.ending.is_some() && !self.utterances.iter().any(Utterance::is_open);
        let greeting = || Event::TurnOpened {
            turn_id: named(self.utterances.len()),
            by: Some(Speaker::Assistant),
        };
        !is_loud
            && (!is_at_rest
                || (self.reducer.view().status.code != StatusCode::Listening
                    && self.if_sent(greeting(), 0).is_some()))
    }

    fn has_way_back(&self) -> bool {
        let broke_off = matches!(self.reply.ending, Some(Ending::Cut | Ending::Failed));
        let ways = [Action::RetryModel, Action::RetrySpeech, Action::ContinueReply];
        !broke_off
            || self.utterances.iter().any(Utterance::is_open)
            || self.reducer.view().actions.iter().any(|action| ways.contains(action))
    }

    fn names_trouble(&self) -> bool {
        let (reply, deadline) = (&self.reply, self.reducer.next_deadline());
        if reply.ending == Some(Ending::Failed) {
            return self
                .if_sent(Event::Muted, 0)
                .is_some_and(|muted| muted.view().failure.is_some());
        }
        if reply.is_playing && !reply.is_paused {
            // The default `speechMs`, and the time of the longer piece.
            let stalled_by = reply.timed_out_at + 10_000 + 150 * FIRST_SENTENCE.len() as u32;
            return deadline.is_some_and(|deadline| deadline <= stalled_by.into());
        }
        let (turn_id, request_id) = reply.ids();
        let space = Event::ModelDelta { turn_id, request_id, text: " ".into(), whole: false };
        reply.writing != Writing::Nothing
            || self.if_sent(space, 1_000).is_none_or(|later| later.next_deadline() == deadline)
    }

    fn holds_whole_words(&self) -> bool {
        let is_whole = |word| {
            FIRST_SENTENCE.split(' ').chain(["Book", "it.", "it?"]).any(|whole| whole == word)
        };
        bare_context(&self.reducer).iter().all(|message| match message {
            Message::Assistant { content: Some(content), .. } => content.split(' ').all(is_whole),
            _ => true,
        })
    }
}
