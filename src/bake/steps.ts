/**
 * The bake steps that go beyond plain mesh simplification. Pass any of them in the `disable` option to measure its
 * effect.
 *
 * - `cover`: culls triangles that the outfit occludes.
 * - `offset`: offsets the depth of outer layers toward the camera.
 * - `sharedError`: simplifies all parts to the same error, instead of by the same ratio.
 * - `move`: lets the simplifier move vertices and collapse edges across seams.
 * - `fit`: fits each LOD to the surface, poses and silhouettes of the source.
 * - `resample`: samples colors at the closest point on the source, so that they do not smear across UV seams.
 */
export const BAKE_STEPS = ['cover', 'offset', 'sharedError', 'move', 'fit', 'resample'] as const;

/** One of {@link BAKE_STEPS}. */
export type BakeStep = (typeof BAKE_STEPS)[number];
