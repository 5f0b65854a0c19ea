// Every change of a turn's phase, with the events that can cause it.
// The seeded runs must reach each one, and no other.

export const VOICE_TRANSITIONS = {
  "new → listening": "TURN_OPENED USER_FINAL USER_SPEECH_STARTED",
  "new → thinking": "TELL_RESULT TURN_OPENED USER_FINAL",
  "new → aborted": "USER_FINAL",
  "listening → thinking": "MODEL_STARTED SPEECH_FINISHED USER_FINAL",
  "listening → speaking": "USER_FINAL",
  "listening → aborted":
    "FAILED FORGET INTERRUPTED LEFT MODEL_STARTED RECOVERED TOOL_ANSWERED USER_FINAL USER_PARTIAL " +
    "USER_SAID_NOTHING",
  "listening → failed": "DISCONNECTED FAILED RECOGNITION_FAILED TICK USER_FINAL",
  "thinking → speaking": "MODEL_COMPLETED MODEL_DELTA MODEL_SILENT TOOL_INVALID TOOL_REQUESTED",
  "thinking → aborted": "FORGET INTERRUPTED LEFT MODEL_STARTED RECOVERED USER_FINAL",
  "thinking → failed": "DISCONNECTED FAILED MODEL_COMPLETED TICK TOOL_INVALID TOOL_REQUESTED",
  "speaking → thinking": "MODEL_COMPLETED SPEECH_FINISHED TOOL_DECLINED TOOL_FINISHED USER_FINAL",
  "speaking → complete": "MODEL_COMPLETED SPEECH_FINISHED TEXT_DELIVERED",
  "speaking → aborted":
    "FORGET INTERRUPTED LEFT MODEL_STARTED RECOVERED TURN_OPENED USER_FINAL USER_PARTIAL USER_SPEECH_STARTED",
  "speaking → failed": "DISCONNECTED FAILED TICK TOOL_INVALID TOOL_REQUESTED",
  "failed → thinking": "CONTINUE_REPLY RETRY_MODEL",
  "failed → speaking": "RETRY_SPEECH",
  "failed → complete": "TEXT_DELIVERED",
  "aborted → listening": "USER_PARTIAL USER_SPEECH_STARTED",
  "aborted → thinking": "CONTINUE_REPLY MODEL_STARTED USER_FINAL",
};
