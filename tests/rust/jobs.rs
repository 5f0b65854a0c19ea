//! A job's standing agrees with what the reducer would do with its answer.

use crate::native::read;
use crate::portable_test;
use floorkeeper::dm::job::{Job, Standing};
use floorkeeper::dm::{AgentAction, Effect, State};
use serde_json::{Value, json};

fn standing(job: &Value, state: &Value) -> Standing {
    read::<Job>(job).unwrap().standing(&read(state).unwrap())
}

/// The jobs of one event, as a host stores them.
pub fn jobs_of(effects: &[Effect], state: &State) -> Vec<Value> {
    let jobs = effects.iter().filter_map(|effect| match effect {
        Effect::ShowStatus { .. } | Effect::GrantLease { .. } => None,
        Effect::NotifyHumans { .. } => {
            Some(json!({ "type": "NOTIFY_HUMANS", "epoch": state.epoch() }))
        }
        _ => Some(json!(effect)),
    });
    jobs.collect()
}

fn is_awaited(job: &Value, state: &State) -> bool {
    let mut answer = job.clone();
    answer["delivered"] = Value::Null;
    answer["type"] = json!(match job["type"].as_str().unwrap() {
        "GENERATE" => "AI_FAILED",
        "MODERATE" => "MODERATION_APPROVED",
        "SEND_BOT" => "BOT_DELIVERY_UNKNOWN",
        "RUN_TOOL" => "TOOL_LOST",
        "RECONCILE_DELIVERY" => "DELIVERY_RECONCILED",
        _ => {
            let is_unclaimed = state.view().actions.agent.contains(&AgentAction::Claim);
            return is_unclaimed && job["epoch"] == state.epoch();
        }
    });
    state.clone().apply(read(&answer).unwrap()).unwrap().rejected.is_none()
}

pub fn assert_standings(jobs: &[Value], state: &State) {
    let stored = json!(state);
    for job in jobs {
        let expected = if !is_awaited(job, state) {
            Standing::Over
        } else if job["type"] == "SEND_BOT" && job["epoch"] != state.epoch() {
            Standing::Fenced
        } else {
            Standing::Due
        };
        assert_eq!(standing(job, &stored), expected, "{job} in {stored}");
        let live = read::<Job>(job).unwrap().standing(&state.into());
        assert_eq!(live, expected, "{job} in the live {stored}");
    }
}

#[portable_test]
fn a_change_of_authority_fences_only_the_retry_of_an_agents_reply() {
    let state = json!({ "mode": "human_active", "epoch": 4 });
    for (kind, author, epoch, attempt, lookups, expected) in [
        ("SEND_REPLY", "human", 4, 2, 0, Standing::Due),
        ("SEND_REPLY", "human", 3, 2, 0, Standing::Fenced),
        ("SEND_REPLY", "human", 3, 1, 0, Standing::Due),
        ("SEND_REPLY", "human", 3, 2, 1, Standing::Due),
        ("SEND_REPLY", "system", 3, 2, 0, Standing::Due),
        ("TRANSLATE", "human", 3, 2, 0, Standing::Due),
    ] {
        let message = json!({ "epoch": epoch, "author": author });
        let job =
            json!({ "type": kind, "message": message, "attempt": attempt, "lookups": lookups });
        assert_eq!(standing(&job, &state), expected, "{job}");
    }
}

#[portable_test]
fn a_retry_or_a_look_up_goes_ahead_of_every_first_send() {
    for (kind, attempt, lookups, place) in [
        ("SEND_BOT", 1, 0, Some(7)),
        ("SEND_REPLY", 0, 0, Some(7)),
        ("SEND_REPLY", 2, 0, Some(0)),
        ("SEND_REPLY", 1, 1, Some(0)),
        ("RECONCILE_DELIVERY", 1, 0, Some(0)),
        ("GENERATE", 0, 0, None),
    ] {
        let job = json!({ "type": kind, "attempt": attempt, "lookups": lookups });
        assert_eq!(read::<Job>(&job).unwrap().place(7), place, "{job}");
    }
}
