/** A seeded source of choices (xorshift32) that is the same on every engine. */
export function seeded(seed) {
  let bits = Math.imul(seed + 1, 0x9e3779b1) | 1;
  function fraction() {
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    bits ^= bits << 5;
    return (bits >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    fraction,
    below,
    chance: (probability) => fraction() < probability,
    pick: (choices) => choices[below(choices.length)],
  };
}

export const words = (list) => list.split(/\s+/);
