/**
 * The initial value of an object field that holds fractions in hot code.
 *
 * V8 stores a field that starts as 0 as a small integer. The first fraction written to it changes the object's hidden
 * class and deoptimizes the code that uses it. -0 equals 0, but is stored as a double from the start.
 */
export const DOUBLE_ZERO = -0;
