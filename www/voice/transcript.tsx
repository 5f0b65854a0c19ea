import type { SessionView, TranscriptTurn } from "floorkeeper/voice";
import { Button } from "../shared/controls.js";
import { Scroller } from "../shared/layout.js";

export function Transcript({ view, onForget }: { view: SessionView; onForget(turnId: string): void }) {
  const { transcript, draft, turnId, listening } = view;
  // A turn that never got its final still listens for a while. Once a newer turn exists, its words are stale.
  const partial = listening.at(-1) === transcript.at(-1)?.id ? view.partial : undefined;
  return (
    <Scroller label="Transcript" className="messages">
      {transcript.length === 0 && <p className="empty">The words of a reply light up as they are heard.</p>}
      {transcript.map((turn) => (
        <Turn
          key={turn.id}
          turn={turn}
          draft={turn.id === turnId ? draft : undefined}
          isFollowed={!partial}
          onForget={() => onForget(turn.id)}
        />
      ))}
      {partial && (
        <div className="message own partial">
          <span className="author">You, not final yet</span>
          <p>{partial}</p>
        </div>
      )}
    </Scroller>
  );
}

const DELIVERIES = { audio: "", text: ", shown as text", cut: ", cut off" };

interface TurnProps {
  turn: TranscriptTurn;
  draft: SessionView["draft"];
  /** Whether to keep the last word that was heard in sight. */
  isFollowed: boolean;
  onForget(): void;
}

function Turn({ turn: { userText, assistantText, deliveredVia, forgotten }, draft, isFollowed, onForget }: TurnProps) {
  if (forgotten) return <p className="message system">This turn was forgotten.</p>;
  return (
    <>
      {userText && (
        <div className="message own">
          <span className="author">You</span>
          <Button kind="link" onClick={onForget}>
            Forget
          </Button>
          <p>{userText}</p>
        </div>
      )}
      {(draft || assistantText) && (
        <div className="message ai">
          <span className="author">Assistant{!draft && DELIVERIES[deliveredVia ?? "cut"]}</span>
          <p>
            {assistantText}
            {draft && (
              <>
                {assistantText && " "}
                <span className="heard">{draft.text.slice(0, draft.heard)}</span>
                {isFollowed && <span key={draft.heard} aria-current="step" />}
                <span className="unheard">{draft.text.slice(draft.heard)}</span>
              </>
            )}
          </p>
        </div>
      )}
    </>
  );
}
