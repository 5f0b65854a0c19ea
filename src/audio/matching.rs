//! Shares the frames out among the sounds at the least cost, by dynamic programming, one sound at a time.

use super::frames::Frame;
use super::sound::{Kind, Sound};

/// A sound may end this many frames from where an even pace would put it, since a voice may hurry
/// through one stretch and dictate the next. The bound keeps time and memory linear.
const REACH: usize = 600;
/// Near either end of the audio, a sound may still be this many frames from there.
const SLACK: usize = 30;
/// A sound lasts at most this many times its expected length, and a few frames more.
const MAX_STRETCH: f32 = 3.0;
const SPARE_FRAMES: usize = 14;
/// The costs of a pause where the text has no punctuation, and of none where it has.
const UNEXPECTED_PAUSE: f32 = 3.57;
const MISSING_PAUSE: f32 = 2.0;

/// The places at which one sound may end. A place is a count of frames, less `first`.
struct Row {
    first: usize,
    /// For each place, the place in the row before at which the sound then best begins.
    starts: Vec<u16>,
}

pub(super) struct Matching {
    frames: Vec<Frame>,
    /// The average number of frames in one unit of a sound's length.
    pace: f32,
    length_so_far: f32,
    /// One for the start, and one for each sound so far. Empty if the frames are too few for the sounds.
    rows: Vec<Row>,
    /// The least cost of the sounds so far, for each place in the last row.
    costs: Vec<f32>,
}

impl Matching {
    pub fn new(sounds: &[Sound], frames: Vec<Frame>) -> Self {
        let total: f32 = sounds.iter().map(|sound| sound.length).sum();
        let mut rows = Vec::new();
        if frames.len() >= sounds.len() && total > 0.0 {
            rows.push(Row { first: 0, starts: Vec::new() });
        }
        let pace = frames.len() as f32 / total;
        Self { frames, pace, length_so_far: 0.0, rows, costs: vec![0.0] }
    }

    /// Places the next sound, and says whether there was one.
    pub fn step(&mut self, sounds: &[Sound]) -> bool {
        let next = sounds.get(self.rows.len().wrapping_sub(1));
        let (Some(previous), Some(sound)) = (self.rows.last(), next) else { return false };
        self.length_so_far += sound.length;
        let before = ((self.length_so_far * self.pace) as usize).min(self.frames.len());
        let after = self.frames.len() - before;
        let (first, last) = (before - leeway(before, after), before + leeway(after, before));
        let mut starts = vec![0; last + 1 - first];
        let mut costs = vec![f32::INFINITY; starts.len()];

        // For each place of the previous row and beyond, the summed mismatch of the frames before it.
        let profile = sound.kind.profile();
        let (mut fits, mut sum) = (vec![0.0], 0.0);
        for frame in self.frames.iter().take(last).skip(previous.first) {
            sum += profile.mismatch(&frame.bands);
            fits.push(sum);
        }
        let expected = sound.length * self.pace;
        let longest = (expected * MAX_STRETCH) as usize + SPARE_FRAMES;
        let length_costs: Vec<f32> =
            (0..=longest).map(|length| length_cost(sound, length as f32, expected)).collect();

        for (place, (cost_before, fit_before)) in self.costs.iter().zip(&fits).enumerate() {
            if *cost_before == f32::INFINITY {
                continue;
            }
            let (start, base) = (previous.first + place, cost_before - fit_before);
            let (mut end, last_end) = (start.max(first), last.min(start + longest));
            while end <= last_end {
                let cost = base + fits[end - previous.first] + length_costs[end - start];
                if cost < costs[end - first] {
                    (costs[end - first], starts[end - first]) = (cost, place as u16);
                }
                end += 1;
            }
        }
        self.rows.push(Row { first, starts });
        self.costs = costs;
        true
    }

    /// For each sound, the index of the sample at which it begins. None if the sounds do not fit the frames.
    pub fn starts(&self) -> Option<Vec<usize>> {
        let mut place = self.frames.len() - self.rows.last()?.first;
        self.costs.get(place).filter(|cost| cost.is_finite())?;
        let mut starts = Vec::new();
        for pair in self.rows.windows(2).rev() {
            place = pair[1].starts[place].into();
            let frame_before = self.frames.get((pair[0].first + place).wrapping_sub(1));
            starts.push(frame_before.map_or(0, |frame| frame.end));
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
