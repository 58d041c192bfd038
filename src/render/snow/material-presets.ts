interface MaterialPreset {
  readonly color: number;
  readonly roughness: number;
  /** Multiplies the color in a full deformation. */
  readonly compactedTint: readonly [number, number, number];
  /** The amplitude of the noise on a stamp's outline, in meters. It also scales the lumps on rims. */
  readonly edgeNoise: number;
  /** In meters. */
  readonly rippleWavelength: number;
  readonly rippleSlope: number;
}

/** The appearance of each `kind`. */
export const MATERIAL_PRESETS: Readonly<Record<'snow' | 'sand', MaterialPreset>> = {
  snow: {
    color: 0xf3f6fb,
    roughness: 0.8,
    compactedTint: [0.74, 0.85, 1],
    edgeNoise: 0.035,
    rippleWavelength: 0.7,
    rippleSlope: 0.035,
  },
  sand: {
    color: 0xdcb078,
    roughness: 0.95,
    compactedTint: [0.88, 0.84, 0.8],
    edgeNoise: 0.012,
    rippleWavelength: 0.16,
    rippleSlope: 0.2,
  },
};
