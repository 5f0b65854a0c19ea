// A scripted stand-in for a logged-in Tencent Chat SDK and its service, after the source of `@tencentcloud/chat` 3.6.

/** @typedef {import("@tencentcloud/chat").ChatSDK} ChatSDK */
/** @typedef {import("@tencentcloud/chat").Message} Message */

const PAGE = 15;

export function scriptedTencentChat() {
  let count = 0;
  const service = {
    isReady: true,
    /** Oldest first. @type {Message[]} */
    history: [],
    /** What the next sends do: fail with a code, having landed or not. @type {{ code: unknown, lands?: boolean }[]} */
    faults: [],
    /** The before-send webhook. @type {(message: Message) => Promise<boolean>} */
    allows: async () => true,
    sends: 0,
    pages: 0,
    /** @param {Partial<Message>} fields */
    message: (fields) =>
      /** @type {Message} */ ({
        ID: `tiny-${++count}`,
        time: count,
        type: "TIMTextElem",
        from: "support",
        to: "ada",
        status: "success",
        payload: { text: "Hello" },
        cloudCustomData: "",
        ...fields,
      }),
  };

  /** @type {Pick<ChatSDK, "isReady" | "getLoginUser" | "createTextMessage" | "sendMessage" | "getMessageListHopping">} */
  const client = {
    isReady: () => service.isReady,
    getLoginUser: () => "support",
    createTextMessage(options) {
      if (!service.isReady) return /** @type {never} */ (Promise.reject({ code: 3005 }));
      return service.message({ ...options, conversationID: options.conversationType + options.to, status: "unSend" });
    },
    async sendMessage(message) {
      service.sends++;
      const fault = service.faults.shift() ?? ((await service.allows(message)) ? undefined : { code: 20006 });
      if (!fault || fault.lands) service.history.push({ ...message, status: "success" });
      if (fault) throw Object.assign(new Error(`It quotes ${message.payload.text}`), { code: fault.code });
      return { code: 0, data: { message } };
    },
    async getMessageListHopping({ conversationID, time, direction }) {
      service.pages++;
      const older = service.history.filter((message) => direction === 0 && (!time || message.time < time));
      const messageList = conversationID === "C2Cada" ? older.slice(-PAGE) : [];
      const isCompleted = messageList.length < PAGE;
      return { code: 0, data: { messageList, isCompleted, nextMessageTime: isCompleted ? "" : messageList[0]?.time } };
    },
  };
  return { client, service };
}
