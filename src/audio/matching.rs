//! Shares the frames out among the sounds at the least cost, by dynamic programming, one sound at a time.

use super::frames::Frame;
use super::sound::{Kind, Sound};

/// A voice may hurry through one stretch and dictate the next. These are its paces, beside its average.
const PACES: [f32; 3] = [1.0, 0.7, 1.5];
/// The cost of changing to another pace, between two words.
const PACE_CHANGE: f32 = 20.0;
/// A sound may end this many frames from where an even pace would put it. The bound keeps time and memory linear.
const REACH: usize = 600;
/// Near either end of the audio, a sound may still be this many frames from there.
const SLACK: usize = 30;
/// A sound lasts at most this many times its expected length, and a few frames more.
const MAX_STRETCH: f32 = 3.0;
const SPARE_FRAMES: usize = 14;
/// The costs of a pause where the text has no punctuation, and of none where it has.
const UNEXPECTED_PAUSE: f32 = 3.57;
const MISSING_PAUSE: f32 = 2.0;

/// The ways in which the sounds so far can end: at each place, which is a count of frames from `first`, in each pace.
struct Row {
    first: usize,
    places: usize,
    /// For each pace and then each place, the index of the best way in the row before.
    came_from: Vec<u16>,
}

pub(super) struct Matching {
    frames: Vec<Frame>,
    /// The average number of frames in one unit of a sound's length.
    pace: f32,
    length_so_far: f32,
    /// One for the start, and one for each sound so far. None if the frames are too few for the sounds.
    rows: Vec<Row>,
    /// The least cost of each way in the last row.
    costs: Vec<f32>,
}

impl Matching {
    pub fn new(sounds: &[Sound], frames: Vec<Frame>) -> Self {
        let total: f32 = sounds.iter().map(|sound| sound.length).sum();
        let needed = sounds.iter().filter(|sound| sound.kind != Kind::Gap).count();
        let mut rows = Vec::new();
        if frames.len() >= needed && total > 0.0 {
            rows.push(Row { first: 0, places: 1, came_from: Vec::new() });
        }
        let costs = PACES.map(|pace| if pace == 1.0 { 0.0 } else { PACE_CHANGE }).to_vec();
        Self { pace: frames.len() as f32 / total, frames, length_so_far: 0.0, rows, costs }
    }

    /// Places the next sound, and says whether there was one.
    pub fn step(&mut self, sounds: &[Sound]) -> bool {
        let Some((previous, sound)) =
            self.rows.last().zip(sounds.get(self.rows.len().wrapping_sub(1)))
        else {
            return false;
        };
        self.length_so_far += sound.length;
        let before = ((self.length_so_far * self.pace) as usize).min(self.frames.len());
        let after = self.frames.len() - before;
        let (first, last) = (before - leeway(before, after), before + leeway(after, before));
        let places = last + 1 - first;
        let mut row = Row { first, places, came_from: vec![0; places * PACES.len()] };
        let mut costs = vec![f32::INFINITY; places * PACES.len()];

        // The summed mismatch of the frames before each count, from the previous row's first.
        let profile = sound.kind.profile();
        let mut fits = vec![0.0];
        let mut sum = 0.0;
        for frame in self.frames.iter().take(last).skip(previous.first) {
            sum += profile.mismatch(&frame.bands);
            fits.push(sum);
        }

        for (lane, pace) in PACES.iter().enumerate() {
            let expected = sound.length * self.pace * pace;
            let longest = (expected * MAX_STRETCH) as usize + SPARE_FRAMES;
            let length_costs: Vec<f32> =
                (0..=longest).map(|length| length_cost(sound, length as f32, expected)).collect();
            for place in 0..previous.places.min(fits.len()) {
                let (way, cost) = self.best_way(place, lane, sound.kind == Kind::Gap);
                if cost == f32::INFINITY {
                    continue;
                }
                let (start, cost) = (previous.first + place, cost - fits[place]);
                let mut end = start.max(first);
                while end <= last.min(start + longest) {
                    let cost = cost + fits[end - previous.first] + length_costs[end - start];
                    let index = lane * places + end - first;
                    if cost < costs[index] {
                        (costs[index], row.came_from[index]) = (cost, way as u16);
                    }
                    end += 1;
                }
            }
        }
        self.rows.push(row);
        self.costs = costs;
        true
    }

    /// The cheapest way of the last row to be at `place` in the pace `lane`, and its cost.
    fn best_way(&self, place: usize, lane: usize, may_change: bool) -> (usize, f32) {
        let places = self.costs.len() / PACES.len();
        let own = lane * places + place;
        let mut best = (own, self.costs[own]);
        if may_change {
            for way in (place..self.costs.len()).step_by(places) {
                if self.costs[way] + PACE_CHANGE < best.1 {
                    best = (way, self.costs[way] + PACE_CHANGE);
                }
            }
        }
        best
    }

    /// For each sound, the index of the sample at which it begins. None if the sounds do not fit the frames.
    pub fn starts(&self) -> Option<Vec<usize>> {
        let (mut way, cost) = self.best_way(self.rows.last()?.places - 1, 0, true);
        if cost == f32::INFINITY {
            return None;
        }
        let mut starts = Vec::new();
        for pair in self.rows.windows(2).rev() {
            way = pair[1].came_from[way].into();
            let frames_before = pair[0].first + way % pair[0].places;
            starts
                .push(self.frames.get(frames_before.wrapping_sub(1)).map_or(0, |frame| frame.end));
        }
        starts.reverse();
        Some(starts)
    }
}

/// How many of the frames that an even pace gives to one side of a sound may belong to the other side.
/// A side keeps at least 0.4 times its share, and grows to at most 2.5 times.
fn leeway(giver: usize, taker: usize) -> usize {
    ((giver * 3 / 5).min(taker * 3 / 2) + SLACK).min(giver).min(REACH)
}

fn length_cost(sound: &Sound, length: f32, expected: f32) -> f32 {
    match (sound.kind, length > 0.0, expected > 0.0) {
        (Kind::Gap, true, false) if sound.after_word.is_some() => UNEXPECTED_PAUSE,
        (Kind::Gap, false, true) => MISSING_PAUSE,
        (Kind::Gap, ..) => 0.0,
        // Half the expected length costs as much as twice it, and no length at all is ruled out.
        _ => {
            sound.kind.profile().stiffness * (length - expected) * (length - expected)
                / (length * expected)
        }
    }
}
