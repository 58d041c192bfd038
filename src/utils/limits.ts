/** The supported maximums. Input that exceeds one throws an error that names it. */
export const LIMITS = {
  /** Characters in one crowd. */
  characters: 1_000_000,
  /** Parts in one wardrobe. */
  parts: 1024,
  /** Bones in one wardrobe, including attachment nodes and rigid parts. */
  bones: 2048,
  /** Animation clips in one wardrobe. */
  clips: 1024,
  /** Source triangles in one wardrobe. */
  triangles: 10_000_000,
  /**
   * A wardrobe's bone count times the total duration of its clips in seconds: 35 minutes with 64 bones. Twelve morph
   * targets count as one bone.
   */
  boneSeconds: 135_000,
} as const;
