//! Keeps the record of what was really said, heard and allowed.

use super::moves::Move::{self, *};
use super::moves::Upset::*;
use super::moves::{BACKCHANNEL, REPLIES, UTTERANCES, number};
use super::properties::{FINALS, FORGETTING, ONLY_HEARD, TOOLS};
use super::{Call, Request, Turn, World};
use floorkeeper::voice::{Effect, Phase};

impl World {
    /// A rejection changes nothing, unless it loses a final.
    pub(super) fn after_rejection(&self, chosen: Move) -> Option<Self> {
        let (Final(index) | Upset(TypedFinal(index) | FurtherPiece(index))) = chosen else {
            return None;
        };
        let is_due = match self.turns.get(index) {
            _ if self.has_left => false,
            None => !self.is_disconnected && (!self.is_muted || chosen != Final(index)),
            Some(turn) if turn.is_forgotten => false,
            Some(turn) if chosen == Upset(FurtherPiece(index)) => turn.finals.len() == 1,
            Some(turn) => {
                turn.finals.is_empty()
                    && (turn.has_early_reply
                        || self.phase(index) == Phase::Listening
                        || (turn.is_dismissed && !self.is_disconnected))
            }
        };
        is_due.then(|| Self { broken: Some(FINALS), ..self.clone() })
    }

    /// Records an accepted move and performs its effects.
    pub(super) fn observe(&mut self, before: &Self, chosen: Move, effects: &[Effect]) {
        self.turns.resize(self.reducer.turns().len(), Turn::default());
        for (turn, real) in self.turns.iter_mut().zip(self.reducer.turns()) {
            turn.is_dismissed &= !real.phase.is_open();
        }
        self.record(before, chosen);
        let mut spoke = None;
        for effect in effects {
            self.perform(effect);
            if let Effect::Speak { request_id, start, end, .. } = effect {
                let speech = &mut self.requests[number(request_id)].speech;
                // The player cannot run dry between the sentences of one step.
                match spoke.replace(request_id) {
                    Some(_) => drop(speech.pop()),
                    None if speech.is_empty() => speech.push(*start),
                    None => {}
                }
                speech.push(*end);
            }
        }
    }

    fn record(&mut self, before: &Self, chosen: Move) {
        match chosen {
            Final(turn) | Upset(TypedFinal(turn)) => {
                self.commit(turn, UTTERANCES[turn][0]);
                let last = self.requests.iter_mut().rfind(|request| request.turn == turn);
                last.and_then(|request| request.speculation.take_if(|is_right| *is_right));
            }
            Upset(FurtherPiece(turn)) => self.commit(turn, UTTERANCES[turn][1]),
            // The world in `floor` checks which of the two a backchannel must be.
            Upset(Backchannel(turn)) if self.reducer.turns()[turn].user_text.is_some() => {
                self.commit(turn, BACKCHANNEL)
            }
            Upset(Backchannel(turn)) => self.turns[turn].is_dismissed = true,
            Upset(Interrupt(turn)) => self.turns[turn].is_dismissed = false,
            Upset(RightPartial(turn)) => self.turns[turn].partial_is_right = true,
            Upset(WrongPartial(turn)) => self.turns[turn].partial_is_right = false,
            Start(turn) => self.begin_request(turn, None),
            Speculate(turn) => self.begin_request(turn, Some(self.turns[turn].partial_is_right)),
            Upset(StartEarly(turn)) => {
                self.turns[turn].has_early_reply |=
                    before.phase(turn) == Phase::Listening || before.turns[turn].is_dismissed;
                self.begin_request(turn, None);
            }
            RetrySpeech(failed) => {
                let Request { turn, author, has_read, .. } = self.requests[failed];
                self.requests.push(Request { turn, author, has_read, ..Request::default() });
            }
            Delta(request) => self.requests[request].has_streamed = true,
            Complete(request) | Upset(CompleteBlank(request)) => {
                self.requests[request].is_generating = false
            }
            Played(request, offset) | Stopped(request, offset) => self.play(request, offset),
            Drained(request, offset) | DrainedWithNoOffset(request, offset) => {
                self.play(request, offset);
                let request = &mut self.requests[request];
                request.is_audible &= request.speech.last() != Some(&offset);
            }
            ShowText(request) => {
                self.require_usable(request);
                let author = self.requests[request].author;
                self.requests[author].given = REPLIES[author].len() as u32;
            }
            Upset(CallTool(request)) => self.requests[request].call = Some(Call::Unannounced),
            Upset(CallReadOnlyTool(request)) => self.requests[request].call = Some(Call::ReadOnly),
            Confirm(request) => {
                let Request { turn, call, .. } = before.requests[request];
                self.require(call == Some(Call::Asked) && before.phase(turn).is_open(), TOOLS);
                self.requests[request].call = Some(Call::Confirmed);
            }
            Decline(request) => {
                self.require(before.requests[request].call == Some(Call::Asked), TOOLS);
                self.requests[request].call = Some(Call::Declined);
            }
            Upset(Forget(turn)) => {
                self.turns[turn] = Turn { is_forgotten: true, ..Turn::default() }
            }
            Upset(Restart) => {
                for request in &mut self.requests {
                    (request.is_generating, request.is_audible) = (false, false);
                }
            }
            Upset(Mute) | Unmute => self.is_muted = chosen != Unmute,
            Upset(Disconnect) | Reconnect => self.is_disconnected = chosen != Reconnect,
            Upset(Leave) => self.has_left = true,
            _ => {}
        }
    }

    fn perform(&mut self, effect: &Effect) {
        match effect {
            Effect::Generate { turn_id } => {
                self.turns[number(turn_id)].was_asked_to_generate = true
            }
            Effect::Speak { request_id, .. } => {
                self.require_usable(number(request_id));
                self.requests[number(request_id)].is_audible = true;
            }
            Effect::CancelModel { request_id, .. } => {
                self.requests[number(request_id)].is_generating = false
            }
            Effect::CancelSpeech { request_id, .. } => {
                let request = &mut self.requests[number(request_id)];
                (request.is_audible, request.is_cancelled) = (false, true);
            }
            Effect::ConfirmTool { call_id, .. } => {
                self.require_usable(number(call_id));
                self.requests[number(call_id)].call = Some(Call::Asked);
            }
            Effect::RunTool { call_id, .. } => {
                let request = number(call_id);
                let Request { speculation, call, is_audible, .. } = self.requests[request];
                // A confirmed call waits until the words ahead of it have been heard or cut.
                let is_due =
                    call == Some(Call::Confirmed) && (!is_audible || self.has_played_all(request));
                self.require(
                    speculation.is_none() && (is_due || call == Some(Call::ReadOnly)),
                    TOOLS,
                );
                self.require_usable(request);
                self.requests[request].call = Some(Call::Ran);
            }
            _ => {}
        }
    }

    fn has_played_all(&self, request: usize) -> bool {
        let Request { author, speech, .. } = &self.requests[request];
        let unheard = self.requests[*author].given as usize..*speech.last().unwrap_or(&0) as usize;
        REPLIES[*author].get(unheard).is_none_or(|text| text.trim().is_empty())
    }

    fn phase(&self, turn: usize) -> Phase {
        self.reducer.turns()[turn].phase
    }

    fn commit(&mut self, turn: usize, text: &'static str) {
        let finals = &mut self.turns[turn].finals;
        if !finals.contains(&text) {
            finals.push(text);
        }
    }

    fn begin_request(&mut self, turn: usize, speculation: Option<bool>) {
        let spoken = self.turns.iter().enumerate().filter(|(_, turn)| !turn.finals.is_empty());
        let has_read = spoken.fold(1 << turn, |bits, (index, _)| bits | 1 << index);
        let author = self.requests.len();
        self.requests.push(Request {
            turn,
            author,
            has_read,
            speculation,
            is_generating: true,
            ..Request::default()
        });
    }

    /// The user has heard no more than the reports say, which is the hardest case for the reducer.
    fn play(&mut self, request: usize, offset: u32) {
        let (start, author) = (self.requests[request].speech[0], self.requests[request].author);
        let given = &mut self.requests[author].given;
        if start <= *given {
            *given = offset.max(*given);
        }
    }

    /// The request's output is about to reach the user or a tool.
    fn require_usable(&mut self, request: usize) {
        let Request { speculation, has_read, .. } = self.requests[request];
        let is_lost =
            |(index, turn): (usize, &Turn)| turn.is_forgotten && has_read & 1 << index != 0;
        self.require(speculation.is_none(), ONLY_HEARD);
        self.require(!self.turns.iter().enumerate().any(is_lost), FORGETTING);
    }

    fn require(&mut self, holds: bool, property: &'static str) {
        if !holds {
            self.broken.get_or_insert(property);
        }
    }
}
