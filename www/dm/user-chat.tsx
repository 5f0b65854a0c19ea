import { Button, Composer } from "../shared/controls.js";
import { Pane } from "./pane.js";
import type { Party } from "./use-party.js";

const SAMPLES = ["Where is my order?", "¿Dónde está mi pedido?", "I want a refund"];

export function UserChat({ party, ownWindow }: { party: Party; ownWindow?: string }) {
  const { view, act } = party;
  const can = (action: (typeof view.actions.user)[number]) => view.actions.user.includes(action);

  return (
    <Pane title="User" party={party} ownWindow={ownWindow}>
      <div className="row">
        <Button
          kind={can("opt_in") ? "primary" : undefined}
          enabled={can("opt_in") || can("opt_out")}
          onClick={() => act(can("opt_in") ? party.optIn() : party.optOut())}
        >
          {view.responder.type === "ai" ? "Turn the AI off" : "Let the AI answer"}
        </Button>
        <Button enabled={can("request_human")} onClick={() => act(party.requestHuman())}>
          Ask for a person
        </Button>
        <Button
          enabled={can("cancel_reply") || can("cancel_request")}
          onClick={() => act(can("cancel_reply") ? party.cancelReply() : party.cancelRequest())}
        >
          Cancel
        </Button>
      </div>
      <div className="row">
        {SAMPLES.map((text) => (
          <Button key={text} kind="chip" enabled={can("send")} onClick={() => act(party.send(text))}>
            {text}
          </Button>
        ))}
      </div>
      <Composer label="Message" enabled={can("send")} onSend={(text) => act(party.send(text))} />
    </Pane>
  );
}
