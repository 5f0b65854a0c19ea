// The string codec of the wasm glue. Hermes and jsdom have no TextEncoder or TextDecoder.

const REPLACEMENT = 0xfffd;
/** Within every engine's limit on the number of arguments. */
const UNITS_PER_CALL = 4096;

/** Writes at most three bytes for each unit, and gives their count. A lone surrogate becomes U+FFFD. */
export function encodeInto(text: string, bytes: Uint8Array): number {
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    let code = text.codePointAt(at) as number;
    if (code > 0xffff) at++;
    else if (code >> 11 === 0x1b) code = REPLACEMENT;
    let trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes[length++] = trailing ? (0xff80 >> trailing) | (code >> (6 * trailing)) : code;
    while (trailing--) bytes[length++] = 0x80 | ((code >> (6 * trailing)) & 0x3f);
  }
  return length;
}

/** Reads a Rust string, which is always valid UTF-8. */
export function decode(bytes: Uint8Array, start: number, end: number): string {
  let text = "";
  for (let at = start; at < end; ) {
    const units: number[] = [];
    while (at < end && units.length < UNITS_PER_CALL) {
      let code = bytes[at++] as number;
      if (code > 0x7f) {
        let trailing = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
        code &= 0x3f >> trailing;
        while (trailing--) code = (code << 6) | ((bytes[at++] as number) & 0x3f);
      }
      if (code > 0xffff) units.push(0xd7c0 + (code >> 10), 0xdc00 | (code & 0x3ff));
      else units.push(code);
    }
    text += String.fromCharCode.apply(null, units);
  }
  return text;
}
