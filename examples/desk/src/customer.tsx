import { connect } from "floorkeeper/dm";
import { useConversation } from "floorkeeper/react";
import { Action, Composer, Transcript } from "./chat.js";
import { keepPhoto, name, server } from "./session.js";

export function Customer() {
  const chat = useConversation(() => connect({ ...server, conversationId: name }), []);
  if (!chat) return null;
  const { actions, queuePosition } = chat.view;
  function sendPhoto(input: HTMLInputElement) {
    const file = input.files?.[0];
    input.value = "";
    if (!file) return;
    keepPhoto(file).then(
      (photo) => void chat?.send({ attachments: [photo] }),
      (error) => alert(`${file.name} was not sent: ${error.message}`),
    );
  }

  return (
    <section>
      <Transcript chat={chat} />
      {queuePosition && <p>You are number {queuePosition} in the queue.</p>}
      <Composer label="Message" chatId={name} onSend={chat.send} />
      <input
        type="file"
        accept="image/png,image/jpeg"
        aria-label="Send a photo"
        onChange={({ target }) => sendPhoto(target)}
      />
      {actions.user.includes("request_human") && <Action run={chat.requestHuman}>Ask for a person</Action>}
    </section>
  );
}
