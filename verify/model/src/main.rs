//! Model checks both reducers: `model quick` or `model deep`. docs/contributing.md has the method.

mod check;
mod dm;
mod floor;
mod tools;
mod voice;

use check::{Explored, World, exhaust, must_break, shortest_trace};
use std::process::ExitCode;
use std::time::Instant;

fn report<W: World>(name: &str, bounds: String, starts: &[W]) -> Result<(), String> {
    let began = Instant::now();
    let Explored { states, transitions } = exhaust(starts)?;
    println!(
        "| {name} | {bounds} | {states} | {transitions} | {:.0} s |",
        began.elapsed().as_secs_f64()
    );
    Ok(())
}

/// Streams, tools and calls, and then each of their negative controls.
fn check_chat_and_call(is_quick: bool) -> Result<(), String> {
    use dm::{call, chat};
    let (messages, acts) = if is_quick { (2, 1) } else { (2, 3) };
    let bounds = format!("messages {messages}, acts {acts}");
    report("DM, streams and tools", bounds, &chat::World::starts(messages, acts, None))?;
    for (flaw, property) in chat::CONTROLS {
        must_break(&chat::World::starts(1, 1, Some(flaw)), property)?;
    }
    let bounds = |reports, seconds, upsets| call::Bounds { reports, seconds, upsets };
    let all = if is_quick {
        [bounds(2, 2, 0), bounds(1, 2, 1)]
    } else {
        [bounds(3, 3, 0), bounds(2, 3, 1)]
    };
    for bounds in all {
        report("DM, a call", bounds.to_string(), &call::World::starts(bounds, None))?;
    }
    for (flaw, property) in call::CONTROLS {
        must_break(&call::World::starts(bounds(1, 2, 0), Some(flaw)), property)?;
    }
    Ok(())
}

fn run(depth: &str) -> Result<(), String> {
    let voice = |turns, requests, upsets| voice::Bounds { turns, requests, upsets };
    let dm = |messages, acts| dm::Bounds { messages, acts };
    let (voice_bounds, dm_bounds) = match depth {
        "quick" => (vec![voice(1, 2, 2), voice(2, 2, 1)], vec![dm(2, 3)]),
        "deep" => (vec![voice(1, 3, 3), voice(2, 2, 2), voice(3, 3, 1)], vec![dm(2, 5), dm(3, 3)]),
        _ => return Err("The depth is `quick` or `deep`.".into()),
    };
    let floor = |utterances, upsets| floor::Bounds { utterances, upsets };
    let tools = |turns, calls| tools::Bounds { turns, calls };
    let (floor_bounds, tool_bounds) = match depth {
        "quick" => (vec![floor(1, 2), floor(2, 0)], tools(2, 3)),
        _ => (vec![floor(1, 4), floor(2, 1)], tools(3, 3)),
    };
    println!(
        "| Reducer | Bounds | Distinct states | Transitions | Time |\n| --- | --- | --- | --- | --- |"
    );
    check_chat_and_call(depth == "quick")?;
    for bounds in floor_bounds {
        report("Voice, turn-taking", bounds.to_string(), &floor::World::starts(bounds))?;
    }
    report("Voice, tools", tool_bounds.to_string(), &tools::World::starts(tool_bounds))?;
    for &bounds in &dm_bounds {
        report("DM", bounds.to_string(), &dm::World::starts(bounds))?;
    }
    for bounds in voice_bounds {
        report("Voice", bounds.to_string(), &voice::World::starts(bounds))?;
    }
    println!(
        "\nEvery state within the bounds was visited, on one thread, and every property holds."
    );
    println!(
        "\nThe shortest way in which {}:\n{}",
        dm::RACE,
        shortest_trace(&dm::World::starts(dm_bounds[0]), dm::RACE)
    );
    Ok(())
}

fn main() -> ExitCode {
    let Err(failure) = run(&std::env::args().nth(1).unwrap_or_default()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{failure}");
    ExitCode::FAILURE
}
