/**
 * The roots of all code that determines the bytes of a stored bake. scripts/bake-version.js bundles this module with
 * its dependencies to compute `BAKE_VERSION`. Code that only prepares the bake's input is covered by the fingerprint.
 */
export { bakeLods } from '../../bake/pipeline.ts';
export { tasks } from '../../bake/tasks.ts';
export { computeFingerprint } from './fingerprint.ts';
export { packBake, restoreSourceAttributes, unpackBake } from './pack.ts';
