import { createSequence } from '../mesh/arrays.ts';

export interface Packing {
  width: number;
  height: number;
  /** The x and y of each rectangle. */
  origins: Uint32Array;
}

/** Packs rectangles into rows, tallest first. The result is roughly square, unless `minWidth` makes it wider. */
export function packShelves(widths: ArrayLike<number>, heights: ArrayLike<number>, minWidth = 1): Packing {
  const order = createSequence(widths.length).sort((a, b) => heights[b] - heights[a] || a - b);
  const area = order.reduce((sum, i) => sum + widths[i] * heights[i], 0);
  const width = order.reduce((max, i) => Math.max(max, widths[i]), Math.max(Math.ceil(Math.sqrt(area)), minWidth));
  const origins = new Uint32Array(widths.length * 2);
  let [x, y, height] = [0, 0, 1];
  for (const i of order) {
    if (x + widths[i] > width) [x, y] = [0, height];
    origins[i * 2] = x;
    origins[i * 2 + 1] = y;
    x += widths[i];
    height = Math.max(height, y + heights[i]);
  }
  return { width, height, origins };
}
