/** Defined by scripts/bake-version.js. */
declare const __PARKA_BAKE_VERSION__: string;

/** A digest of the minified bundle of versioned-code.ts, as 16 hexadecimal digits. A stored bake must match it. */
export const BAKE_VERSION = __PARKA_BAKE_VERSION__;
