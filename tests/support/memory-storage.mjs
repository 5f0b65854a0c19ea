/** A voice session's storage port that keeps JSON in memory, and lists every change that it took. */
export function createMemoryStorage() {
  const turns = [];
  let header;
  let history = [];
  const storage = {
    changes: [],
    isBroken: false,
    load: () =>
      header && {
        ...header,
        ...(history.length > 0 && { history }),
        order: turns.map(({ id }) => id),
        turns: Object.fromEntries(turns.map((turn) => [turn.id, turn])),
      },
    async save(offered) {
      if (storage.isBroken) throw new Error("the disk is full");
      const change = JSON.parse(JSON.stringify(offered));
      storage.changes.push(change);
      header = change.header;
      history = change.history ?? history;
      for (const turn of change.turns) turns[turn.seq] = turn;
    },
  };
  return storage;
}
