/** The targets of one LOD. */
export interface LodSpec {
  /**
   * - `source`: keeps every triangle.
   * - `locked`: simplifies to a subset of the source vertices.
   * - `moving`: simplifies and moves vertices.
   * - `merged`: also collapses across seams, and is textured from the atlas.
   */
  method: 'source' | 'locked' | 'moving' | 'merged';
  /** See `Lod`. */
  screenHeight: number;
  maxScreenHeight: number;
  /** Initial simplification error, in pixels at `screenHeight`. */
  error: number;
  /** Target triangle count of the default outfit. The error is adjusted, within bounds, to reach this range. */
  triangleBudget: readonly [min: number, max: number];
  /** Limit on the result of `measureScreenErrors` for the default outfit. It takes precedence over `triangleBudget`. */
  maxScreenError: number;
}

/** In order of decreasing detail. */
// biome-ignore format: one row per LOD
export const LOD_SPECS: readonly LodSpec[] = [
  { method: 'source', screenHeight: Infinity, maxScreenHeight: Infinity, error: 0, triangleBudget: [0, Infinity], maxScreenError: Infinity },
  { method: 'locked', screenHeight: 800, maxScreenHeight: 900, error: 1, triangleBudget: [0, Infinity], maxScreenError: Infinity },
  { method: 'moving', screenHeight: 400, maxScreenHeight: 500, error: 1.55, triangleBudget: [5200, 5950], maxScreenError: 2.4 },
  { method: 'merged', screenHeight: 160, maxScreenHeight: 200, error: 2.0, triangleBudget: [1500, 2350], maxScreenError: 3.6 },
  { method: 'merged', screenHeight: 100, maxScreenHeight: 115, error: 2.15, triangleBudget: [650, 1150], maxScreenError: 4.2 },
  { method: 'merged', screenHeight: 64, maxScreenHeight: 72, error: 1.85, triangleBudget: [420, 740], maxScreenError: 4.6 },
  { method: 'merged', screenHeight: 45, maxScreenHeight: 51, error: 1.68, triangleBudget: [270, 480], maxScreenError: 5 },
  { method: 'merged', screenHeight: 32, maxScreenHeight: 37, error: 1.48, triangleBudget: [200, 380], maxScreenError: 5 },
  { method: 'merged', screenHeight: 24, maxScreenHeight: 27, error: 1.33, triangleBudget: [130, 250], maxScreenError: 6 },
  { method: 'merged', screenHeight: 17, maxScreenHeight: 19.5, error: 1.2, triangleBudget: [84, 170], maxScreenError: 6 },
  { method: 'merged', screenHeight: 12, maxScreenHeight: 13.5, error: 1.02, triangleBudget: [58, 120], maxScreenError: Infinity },
  { method: 'merged', screenHeight: 8, maxScreenHeight: 9.2, error: 0.8, triangleBudget: [44, 84], maxScreenError: Infinity },
  { method: 'merged', screenHeight: 4, maxScreenHeight: 5.5, error: 0.62, triangleBudget: [20, 36], maxScreenError: Infinity },
];

/** Where garments intersect at a shallow angle, a small error moves the intersection line by a large distance. */
export const INTERPENETRATING_LOD_SPECS: readonly LodSpec[] = LOD_SPECS.map((spec) =>
  spec.method === 'moving' ? { ...spec, error: 1.1, triangleBudget: [spec.triangleBudget[0], 9000] } : spec,
);
