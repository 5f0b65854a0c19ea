// The reply of the scripted model, which both the server and its clients know.

export const [FIRST_WORD_MS, WORD_MS, REVIEW_MS] = [200, 20, 100];

const SENTENCE = "Your parcel left our depot early today and arrives tomorrow.".split(" ");

/** @param {number} count */
export const wordsOf = (count) => Array.from({ length: count }, (_, index) => `${SENTENCE[index % SENTENCE.length]} `);

/** A time that two processes of one machine agree on. */
export const machineMs = () => Number(process.hrtime.bigint()) / 1e6;
