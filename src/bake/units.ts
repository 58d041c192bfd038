import type { BakeInput } from './types.ts';

/** Lengths in the bake are in millimeters on a reference character of this height in meters, and scale with the model. */
const REFERENCE_HEIGHT = 1.7;

/** Returns the world units per reference millimeter. */
export const computeUnitsPerMillimeter = ({ height }: BakeInput): number => height / REFERENCE_HEIGHT / 1000;
