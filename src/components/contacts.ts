import { ensureCapacity } from '../utils/typed-arrays.ts';

/** Field offsets of one foot contact. Positions, directions and lengths are in world space. */
export const Contact = {
  /** The center of the sole. */
  x: 0,
  y: 1,
  z: 2,
  /** The unit direction from heel to toe. */
  forwardX: 3,
  forwardZ: 4,
  length: 5,
  width: 6,
  /** The character's position. Clips are authored on flat ground, so `y` is relative to the ground height here. */
  baseX: 7,
  baseZ: 8,
  entity: 9,
  /** The foot's index in its wardrobe. */
  foot: 10,
  /** 1 for a new contact, 0 for a repeat of a foot that is still planted. */
  landed: 11,
  stride: 12,
} as const;

/** Foot contacts from crowds to one snow, which drains them by setting `count` to 0. Growth replaces `data`. */
export interface ContactQueue {
  count: number;
  data: Float64Array;
}

/** Bounds the memory of a queue that is never drained: it is emptied at this count. */
const MAX_CONTACT_COUNT = 1 << 22;

export function createContactQueue(): ContactQueue {
  return { count: 0, data: new Float64Array(64 * Contact.stride) };
}

/** Appends a copy of `contact`, which has the layout of `Contact`. */
export function pushContact(queue: ContactQueue, contact: Float64Array): void {
  if (queue.count === MAX_CONTACT_COUNT) queue.count = 0;
  const offset = queue.count++ * Contact.stride;
  queue.data = ensureCapacity(queue.data, offset + Contact.stride);
  for (let i = 0; i < Contact.stride; i++) queue.data[offset + i] = contact[i];
}
