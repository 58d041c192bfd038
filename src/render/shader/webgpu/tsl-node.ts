/** A TSL node, or a number where TSL accepts one. Shaders are type-checked when they compile, not by TypeScript. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type TslNode = any;
