// Every change of a conversation's mode, with the events that can cause it.
// The seeded runs must reach each one, and no other.

export const DM_TRANSITIONS = {
  "consent_required → ai_ready": "USER_OPTED_IN",
  "consent_required → ai_generating": "USER_OPTED_IN",
  "consent_required → handoff_pending": "HUMAN_CLAIMED REQUEST_HUMAN TICK TOOL_LOST USER_MESSAGE",
  "consent_required → human_active": "HUMAN_CLAIMED",
  "consent_required → ended": "END SUPERVISOR_ENDED",
  "ai_ready → consent_required": "USER_OPTED_OUT",
  "ai_ready → ai_generating": "BOT_DELIVERED BOT_SEND_FAILED DELIVERY_RECONCILED RECOVERED TICK USER_MESSAGE",
  "ai_ready → handoff_pending": "HUMAN_CLAIMED REQUEST_HUMAN TICK USER_MESSAGE",
  "ai_ready → human_active": "HUMAN_CLAIMED",
  "ai_ready → ended": "END SUPERVISOR_ENDED",
  "ai_generating → consent_required": "USER_OPTED_OUT",
  "ai_generating → ai_ready":
    "AI_COMPLETED CALL_ENDED CALL_REPORTED CALL_STARTED MODERATION_APPROVED RECOVERED TICK " + "USER_CANCELLED_REPLY",
  "ai_generating → moderating": "AI_ATTACHED AI_DRAFTED AI_HANDED_OFF",
  "ai_generating → handoff_pending":
    "AI_ATTACHED AI_COMPLETED AI_DRAFTED AI_FAILED AI_HANDED_OFF AI_RECOMMENDED_HUMAN AI_STARTED CALL_ENDED " +
    "CALL_REPORTED CALL_STARTED HUMAN_CLAIMED MODERATION_APPROVED MODERATION_REJECTED RECOVERED REQUEST_HUMAN " +
    "TICK TOOL_LOST USER_CANCELLED_REPLY USER_MESSAGE",
  "ai_generating → human_active": "HUMAN_CLAIMED",
  "ai_generating → ended": "END SUPERVISOR_ENDED",
  "moderating → consent_required": "USER_OPTED_OUT",
  "moderating → ai_ready": "USER_CANCELLED_REPLY",
  "moderating → ai_generating": "RECOVERED USER_MESSAGE",
  "moderating → bot_sending": "MODERATION_APPROVED",
  "moderating → handoff_pending":
    "AI_RECOMMENDED_HUMAN MODERATION_REJECTED RECOVERED REQUEST_HUMAN TICK USER_CANCELLED_REPLY USER_MESSAGE",
  "moderating → human_active": "HUMAN_CLAIMED",
  "moderating → ended": "END SUPERVISOR_ENDED",
  "bot_sending → consent_required": "USER_OPTED_OUT",
  "bot_sending → ai_ready": "BOT_DELIVERED",
  "bot_sending → ai_generating": "BOT_DELIVERED",
  "bot_sending → delivery_unknown": "BOT_DELIVERY_UNKNOWN RECOVERED TICK",
  "bot_sending → handoff_pending": "BOT_DELIVERED BOT_SEND_FAILED HUMAN_CLAIMED REQUEST_HUMAN USER_MESSAGE",
  "bot_sending → human_active": "HUMAN_CLAIMED",
  "bot_sending → ended": "END SUPERVISOR_ENDED",
  "delivery_unknown → consent_required": "USER_OPTED_OUT",
  "delivery_unknown → ai_ready": "BOT_DELIVERED DELIVERY_RECONCILED",
  "delivery_unknown → ai_generating": "BOT_DELIVERED DELIVERY_RECONCILED",
  "delivery_unknown → handoff_pending":
    "BOT_DELIVERED DELIVERY_RECONCILED HUMAN_CLAIMED RECOVERED REQUEST_HUMAN TICK USER_MESSAGE",
  "delivery_unknown → human_active": "HUMAN_CLAIMED",
  "delivery_unknown → ended": "END SUPERVISOR_ENDED",
  "handoff_pending → consent_required": "USER_CANCELLED_REQUEST",
  "handoff_pending → human_active":
    "BOT_DELIVERED BOT_SEND_FAILED CALL_ENDED CALL_REPORTED DELIVERY_RECONCILED HUMAN_CLAIMED RECOVERED TICK",
  "handoff_pending → ended": "END SUPERVISOR_ENDED",
  "handoff_pending → ai_generating": "USER_CANCELLED_REQUEST",
  "handoff_pending → ai_ready": "USER_CANCELLED_REQUEST",
  "human_active → consent_required": "HUMAN_RELEASED SUPERVISOR_RELEASED",
  "human_active → handoff_pending": "HUMAN_REQUEUED SUPERVISOR_REQUEUED TICK",
  "human_active → ended": "END HUMAN_ENDED SUPERVISOR_ENDED",
  "human_active → ai_ready": "HUMAN_RELEASED SUPERVISOR_RELEASED",
  "ended → consent_required": "REOPENED USER_MESSAGE",
  "ended → ai_generating": "USER_MESSAGE",
  "ended → ai_ready": "REOPENED USER_MESSAGE",
  "ended → handoff_pending": "TICK TOOL_LOST USER_MESSAGE",
};
