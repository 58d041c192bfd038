/** A seeded generator of numbers in [0, 1), with helpers for integers and choices. */
export function createRandom(seed) {
  let state = seed >>> 0;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
    return ((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32;
  };
  random.between = (low, high) => low + random() * (high - low);
  random.below = (count) => Math.floor(random() * count);
  random.pick = (items) => items[random.below(items.length)];
  return random;
}
