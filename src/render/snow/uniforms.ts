import { MathUtils, Matrix4, type Texture, Vector2, Vector3, Vector4 } from 'three';
import { LEVEL_COUNT, LEVEL_RESOLUTION, ORIGIN_STEP, TEXEL_SIZES } from '../../snow/deformation/clipmap.ts';
import type { SnowRenderInputs } from './inputs.ts';
import { MATERIAL_PRESETS } from './material-presets.ts';
import { computeGridParams } from './surface/ring-geometry.ts';

/** The width of the last clipmap level in meters, which is a period of every level. */
const CLIPMAP_PERIOD = LEVEL_RESOLUTION * TEXEL_SIZES[LEVEL_COUNT - 1];
/** The meters that ripples move for each meter of wind. */
const RIPPLE_DRIFT_RATIO = 0.002;

/** The textures that the surface samples. There are only four, so that it fits 16 samplers with a complex material. */
type SurfaceTextures = Record<'deformationMap' | 'groundHeightfield' | 'depthMap' | 'detailMap', Texture>;

export type SnowUniforms = ReturnType<typeof createUniforms>;

/** Creates the uniforms that all snow programs share. The functions in shaders/snow/ take them by parameter name. */
export function createUniforms(
  { settings, terrain, deformation, weather }: Omit<SnowRenderInputs, 'clipmap'>,
  textures: SurfaceTextures,
) {
  const preset = MATERIAL_PRESETS[settings.kind];
  const waveVector = computeRippleWaveVector(weather.wind, preset.rippleWavelength);
  return {
    deformationMap: { value: textures.deformationMap },
    groundHeightfield: { value: textures.groundHeightfield },
    depthMap: { value: textures.depthMap },
    detailMap: { value: textures.detailMap },

    origin: { value: new Vector3() },
    clipmapCenter: { value: new Vector2() },
    levelRects: { value: new Matrix4() },
    wrapOffset: { value: new Vector2() },
    depthMapTransform: { value: new Vector4() },
    groundTranslation: { value: new Vector3() },
    /** Relative to the brush renderer's epoch. */
    recoveryTime: { value: 0 },
    /** Points toward the light. */
    sunDirection: { value: new Vector3(0, 1, 0) },

    maxDepth: { value: terrain.maxDepth },
    gridParams: { value: computeGridParams(settings.detail) },
    edgeNoise: { value: preset.edgeNoise },
    rimHeight: { value: settings.rim },
    rimRadius: { value: Math.min(deformation.wallWidth * 0.3 + 0.07, 0.4) },
    sparkle: { value: settings.sparkle },
    rippleParams: { value: new Vector4(waveVector.x, waveVector.y, 0, preset.rippleSlope) },
    compactedTint: { value: new Vector3(...preset.compactedTint) },
  };
}

/** Ripples are perpendicular to the initial wind. A whole number of them fits in `ORIGIN_STEP` along each axis. */
function computeRippleWaveVector(wind: Vector3, wavelength: number): Vector2 {
  const direction = wind.x || wind.z ? new Vector2(wind.x, wind.z) : new Vector2(2, 1);
  const cycleCounts = direction.setLength(ORIGIN_STEP / wavelength).round();
  return cycleCounts.multiplyScalar((2 * Math.PI) / ORIGIN_STEP);
}

/** Updates the uniforms that depend on the origin, the level rects or the terrain. */
export function updateRegionUniforms(
  uniforms: SnowUniforms,
  { origin, levelRects }: SnowRenderInputs['clipmap'],
  { ground, depthMap }: SnowRenderInputs['terrain'],
): void {
  uniforms.origin.value.copy(origin);
  uniforms.groundTranslation.value.subVectors(ground.center, origin);
  uniforms.wrapOffset.value.set(origin.x % CLIPMAP_PERIOD, origin.z % CLIPMAP_PERIOD);

  const { minX, minZ, maxX, maxZ } = depthMap.rect;
  const sizeX = maxX - minX;
  const sizeZ = maxZ - minZ;
  uniforms.depthMapTransform.value.set(1 / sizeX, 1 / sizeZ, (origin.x - minX) / sizeX, (origin.z - minZ) / sizeZ);

  const { elements } = uniforms.levelRects.value;
  for (let level = 0; level < LEVEL_COUNT; level++) {
    const rect = levelRects[level];
    elements[level * 4] = rect.minX - origin.x;
    elements[level * 4 + 1] = rect.minZ - origin.z;
    elements[level * 4 + 2] = MathUtils.euclideanModulo(rect.minX / TEXEL_SIZES[level], LEVEL_RESOLUTION);
    elements[level * 4 + 3] = MathUtils.euclideanModulo(rect.minZ / TEXEL_SIZES[level], LEVEL_RESOLUTION);
  }
}

/** Moves the ripples with `windOffset`, the distance in meters that the wind has traveled. */
export function updateRipplePhase(rippleParams: Vector4, windOffset: Vector3): void {
  const phase = (windOffset.x * rippleParams.x + windOffset.z * rippleParams.y) * RIPPLE_DRIFT_RATIO;
  rippleParams.z = phase % (2 * Math.PI);
}
