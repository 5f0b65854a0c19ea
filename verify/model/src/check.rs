//! Explores a world with stateright.

use stateright::{Checker, Expectation, HasDiscoveries, Model, Property};
use std::fmt::Debug;
use std::hash::Hash;

/// A real reducer, with all that has really happened around it.
pub trait World: Clone + Debug + Hash + PartialEq + Send + Sync + 'static {
    type Move: Clone + Debug + PartialEq + Send;
    type Reducer: Clone + PartialEq;

    fn reducer(&self) -> &Self::Reducer;
    fn moves(&self) -> Vec<Self::Move>;
    /// Nothing if the move makes no difference. `spare` equals the reducer, before and after: most
    /// moves are rejected, and they can all try one copy.
    fn after(&self, chosen: Self::Move, spare: &mut Self::Reducer) -> Option<Self>;
    fn properties() -> Vec<Property<Check<Self>>>;
    /// Where the reducer stands, for a trace.
    fn summary(&self) -> String;
}

pub struct Check<W> {
    starts: Vec<W>,
    only: Option<&'static str>,
}

impl<W: World> Model for Check<W> {
    type State = W;
    type Action = (W::Move, W);

    fn init_states(&self) -> Vec<W> {
        self.starts.clone()
    }

    fn actions(&self, world: &W, actions: &mut Vec<Self::Action>) {
        let mut spare = world.reducer().clone();
        let take = |chosen: W::Move| Some((chosen.clone(), world.after(chosen, &mut spare)?));
        actions.extend(world.moves().into_iter().filter_map(take));
        assert!(spare == *world.reducer(), "a rejection changes nothing");
    }

    fn next_state(&self, _: &W, (_, next): Self::Action) -> Option<W> {
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let is_wanted =
            |property: &Property<Self>| self.only.is_none_or(|only| only == property.name);
        W::properties().into_iter().filter(is_wanted).collect()
    }
}

pub struct Explored {
    pub states: usize,
    pub transitions: usize,
}

/// Visits every reachable state. Fails with a trace if a property is broken, and if a situation that
/// the bounds must reach is never reached.
pub fn exhaust<W: World>(starts: &[W]) -> Result<Explored, String> {
    let check = Check { starts: starts.to_vec(), only: None };
    let checker = check.checker().finish_when(HasDiscoveries::AnyFailures).spawn_dfs().join();
    let found = checker.discoveries();
    let (always, sometimes): (Vec<_>, Vec<_>) = W::properties()
        .into_iter()
        .partition(|property| property.expectation == Expectation::Always);
    if let Some(Property { name, .. }) =
        always.iter().find(|property| found.contains_key(property.name))
    {
        return Err(format!("Broken: {name}\n{}", shortest_trace(starts, name)));
    }
    if let Some(Property { name, .. }) =
        sometimes.iter().find(|property| !found.contains_key(property.name))
    {
        return Err(format!("Never reached: {name}"));
    }
    Ok(Explored { states: checker.unique_state_count(), transitions: checker.state_count() })
}

/// A negative control: fails unless these worlds, which have a flaw, break the property.
pub fn must_break<W: World>(starts: &[W], name: &'static str) -> Result<(), String> {
    let checker = Check { starts: starts.to_vec(), only: Some(name) }.checker().spawn_bfs().join();
    checker.discovery(name).map(drop).ok_or(format!("A flawed world does not break: {name}"))
}

/// The moves that lead to a discovery which `exhaust` has made.
pub fn shortest_trace<W: World>(starts: &[W], name: &'static str) -> String {
    let checker = Check { starts: starts.to_vec(), only: Some(name) }.checker().spawn_bfs().join();
    let path = checker.discovery(name).expect("the search finds it again").into_vec();
    let lines = path.windows(2).zip(1..).map(|(pair, number)| {
        let chosen = format!("{:?}", pair[0].1.as_ref().expect("a move leads on").0);
        format!("{number:2}. {chosen:32} {}\n", pair[1].0.summary())
    });
    lines.collect()
}

/// The state as a new process would read it.
pub fn stored_and_restored<T: serde::Serialize + serde::de::DeserializeOwned>(state: &T) -> T {
    let stored = serde_json::to_string(state).expect("a state is JSON");
    serde_json::from_str(&stored).expect("a state that was reached restores")
}
