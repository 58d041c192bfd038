// Measures, from the source's texels, where the atlas cannot stand for a material. A texture whose pixels the CPU cannot
// read is assumed to be flat and, as a cut-out, sparse: blending by coverage is correct for any cut-out, but costs draws.
import {
  Box3,
  type BufferGeometry,
  type MeshPhysicalMaterial,
  NearestFilter,
  TangentSpaceNormalMap,
  type Texture,
  Triangle,
  Vector2,
  Vector3,
} from 'three';
import type { SourcePrimitive } from '../../bake/types.ts';
import { getUvAttributeName, hasStochasticAlpha, isCutOut } from '../../utils/material-maps.ts';
import { createTextureSampler } from '../../utils/texture-sampler.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';

/** A primitive with less area than this, in squared character heights, covers too few pixels to need measuring. */
const MIN_RELATIVE_AREA = 0.008;
const POINT_COUNT = 128;
/** A pixel is estimated from this many taps of a map. */
const TAP_COUNT = 16;
const MAX_TEXTURE_SIZE = 512;
/** The steps of the R2 low-discrepancy sequence. */
const R2_STEPS = [0.7548776662, 0.569840291];

/**
 * A cut-out that is not sparse is drawn where its mean coverage, times this, exceeds 0.5. At a distance, the strands on
 * many cards appear as solid hair.
 */
export const SOLID_COVERAGE_SCALE = 1.3;
/**
 * A cut-out is sparse if that test misjudges this fraction of its covered area, or this
 * area in squared character heights.
 */
const MAX_COVERAGE_ERROR = { fraction: 0.4, area: 0.05 };
/** The screen heights at which that is measured, in pixels. */
const COVERAGE_SCREEN_HEIGHTS = [160, 45];
/** In radians. Omitting a relief with this mean slope causes a pixel error of about 3, and a color shift of about 1.5. */
const MAX_OMITTED_TILT = 0.35;
/** In pixels. */
const MAX_OMITTED_DISPLACEMENT = 0.5;

export interface SurfaceAnalysis {
  /** True for a cut-out with gaps smaller than a pixel of a merged LOD, which an alpha test would close or widen. */
  isSparse: boolean;
  /** The first LOD that may omit the material's relief maps and anisotropy. */
  firstFlatLod: number;
}

/** Returns a channel of a map at an offset, in world units along the surface, from one of the sample points. */
type SurfaceSampler = (point: number, x: number, y: number, channel: number) => number;

/** Sample points on one primitive. */
interface Surface {
  /** In squared character heights. */
  getRelativeArea(): number;
  /** An estimate of how many times the surface covers its outer shape: at least 1. */
  getLayerCount(): number;
  /** Returns null if the map is absent or cannot be read, or if the primitive is too small to matter. */
  createSampler(map: Texture | null | undefined): SurfaceSampler | null;
}

const getR2Coordinate = (index: number, axis: number) => (0.5 + index * R2_STEPS[axis]) % 1;

function computeMean(count: number, getValue: (index: number) => number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += getValue(i);
  return sum / count;
}

/** Averages `getValue` over a square of `pixelSize` world units. */
const averageOverPixel = (pixelSize: number, getValue: (x: number, y: number) => number) =>
  computeMean(TAP_COUNT, (tap) =>
    getValue((getR2Coordinate(tap, 0) - 0.5) * pixelSize, (getR2Coordinate(tap, 1) - 0.5) * pixelSize),
  );

/** Returns the total area, the layer count, and `POINT_COUNT` triangles that are chosen in proportion to their areas. */
function sampleTriangles({ positions, indices }: SourcePrimitive) {
  const triangle = new Triangle();
  const areas = Float64Array.from({ length: indices.length / 3 }, (_, t) => {
    triangle.a.fromArray(positions, indices[t * 3] * 3);
    triangle.b.fromArray(positions, indices[t * 3 + 1] * 3);
    triangle.c.fromArray(positions, indices[t * 3 + 2] * 3);
    return triangle.getArea();
  });
  const totalArea = areas.reduce((sum, area) => sum + area, 0);
  const triangles: { vertices: number[]; area: number }[] = [];
  for (let t = 0, sum = 0; t < areas.length; t++) {
    sum += areas[t];
    while (triangles.length + 0.5 < (sum / totalArea) * POINT_COUNT)
      triangles.push({ vertices: [...indices.subarray(t * 3, t * 3 + 3)], area: areas[t] });
  }
  // About the area of the ellipsoid that is inscribed in the bounding box.
  const { x, y, z } = new Box3().setFromArray(positions).getSize(new Vector3());
  const outerArea = (Math.PI / 3) * (x * y + y * z + z * x);
  return { totalArea, layerCount: Math.max(1, totalArea / outerArea || 1), triangles };
}

/** The triangles are sampled on first use, since most materials need no measurement. */
function createSurface(primitive: SourcePrimitive, geometry: BufferGeometry, height: number): Surface {
  let samples: ReturnType<typeof sampleTriangles> | undefined;
  const getSamples = () => (samples ??= sampleTriangles(primitive));
  const getRelativeArea = () => getSamples().totalArea / height ** 2;

  function createSampler(map: Texture | null | undefined): SurfaceSampler | null {
    const uvs = map && geometry.attributes[getUvAttributeName(map)];
    if (!map || !uvs || !(getRelativeArea() >= MIN_RELATIVE_AREA)) return null;
    const sampleTexture = createTextureSampler(map, { maxSize: MAX_TEXTURE_SIZE, filter: NearestFilter });
    if (!sampleTexture) return null;
    const points = getSamples().triangles.map(({ vertices, area }, i) => {
      const [a, b, c] = vertices.map((vertex) => new Vector2(uvs.getX(vertex), uvs.getY(vertex)));
      const { x: u, y: v } = b
        .clone()
        .lerp(c, getR2Coordinate(i, 0))
        .lerp(a, 1 - Math.sqrt(getR2Coordinate(i, 1)));
      return { u, v, uvDensity: Math.sqrt(Math.abs(b.sub(a).cross(c.sub(a))) / 2 / area) };
    });
    return (point, x, y, channel) => {
      const { u, v, uvDensity } = points[point];
      return sampleTexture(u + x * uvDensity, v + y * uvDensity, channel);
    };
  }
  return { getRelativeArea, getLayerCount: () => getSamples().layerCount, createSampler };
}

function isSparseCutOut(
  material: MeshPhysicalMaterial,
  { getRelativeArea, getLayerCount, createSampler }: Surface,
  height: number,
): boolean {
  if (material.transparent || !isCutOut(material)) return false;
  const [sampleMap, sampleAlphaMap] = [material.map, material.alphaMap].map(createSampler);
  const isUnreadable = (material.map && !sampleMap) || (material.alphaMap && !sampleAlphaMap);
  if (isUnreadable && getRelativeArea() >= MIN_RELATIVE_AREA) return true;
  const { opacity, alphaTest } = material;
  const isStochastic = hasStochasticAlpha(material);
  const getCoverage = (point: number, x: number, y: number) => {
    const alpha = opacity * (sampleMap?.(point, x, y, 3) ?? 1) * (sampleAlphaMap?.(point, x, y, 1) ?? 1);
    return alpha < alphaTest ? 0 : isStochastic ? alpha : 1;
  };
  return COVERAGE_SCREEN_HEIGHTS.some((screenHeight) => {
    const coverages = Array.from({ length: POINT_COUNT }, (_, point) =>
      averageOverPixel(height / screenHeight, (x, y) => getCoverage(point, x, y)),
    );
    // Overlapping cards cover each other's gaps, which the alpha test of each card approximates.
    const stacked = coverages.map((coverage) => 1 - (1 - coverage) ** getLayerCount());
    const error = computeMean(POINT_COUNT, (point) =>
      Math.abs(Number(coverages[point] * SOLID_COVERAGE_SCALE > 0.5) - stacked[point]),
    );
    return (
      error > MAX_COVERAGE_ERROR.fraction * computeMean(POINT_COUNT, (point) => stacked[point]) ||
      (error * getRelativeArea()) / getLayerCount() > MAX_COVERAGE_ERROR.area
    );
  });
}

/** Returns a function from a pixel size to the mean angle by which the normal map or bump map tilts a pixel's normal. */
function createTiltEstimator(material: MeshPhysicalMaterial, { createSampler }: Surface) {
  const { normalMap, normalMapType, normalScale, bumpMap, bumpScale } = material;
  // three ignores the bump map of a material that has both.
  const sample = createSampler(normalMap ? (normalMapType === TangentSpaceNormalMap ? normalMap : null) : bumpMap);
  if (!sample) return () => 0;
  const computeTilt = (point: number, pixelSize: number) => {
    const getMean = (channel: number, offsetX = 0, offsetY = 0) =>
      averageOverPixel(pixelSize, (x, y) => sample(point, x + offsetX, y + offsetY, channel));
    if (normalMap) {
      const [x, y, z] = [0, 1, 2].map((channel) => getMean(channel) * 2 - 1);
      return Math.atan2(Math.hypot(x * normalScale.x, y * normalScale.y), Math.abs(z));
    }
    // A bump map's slope is its change from one pixel to the next.
    const center = getMean(0);
    const slope = Math.hypot(getMean(0, pixelSize) - center, getMean(0, 0, pixelSize) - center);
    return Math.atan(Math.abs(bumpScale) * slope);
  };
  return (pixelSize: number) => computeMean(POINT_COUNT, (point) => computeTilt(point, pixelSize));
}

function findFirstFlatLod(
  material: MeshPhysicalMaterial,
  primitive: SourcePrimitive,
  surface: Surface,
  { lods, height }: Pick<WardrobeData, 'lods' | 'height'>,
): number {
  const { anisotropy, displacementMap, displacementScale, displacementBias } = material;
  // The highlight depends on the source's tangent frame, however small `anisotropy` is.
  if (anisotropy > 0) return lods.length;
  const maxDisplacement =
    displacementMap && !primitive.isDisplaced
      ? Math.max(Math.abs(displacementBias), Math.abs(displacementScale + displacementBias))
      : 0;
  const estimateTilt = createTiltEstimator(material, surface);
  const firstFlatLod = lods.findIndex(({ merged, screenHeight }) => {
    const pixelSize = height / screenHeight;
    return (
      merged && maxDisplacement <= MAX_OMITTED_DISPLACEMENT * pixelSize && !(estimateTilt(pixelSize) > MAX_OMITTED_TILT)
    );
  });
  return firstFlatLod < 0 ? lods.length : firstFlatLod;
}

/** Returns each material's analysis: the most demanding one over the primitives that use it. */
export function analyzeSurfaces(data: WardrobeData): SurfaceAnalysis[] {
  const { materials, sourceParts, geometries, height } = data;
  const analyses = materials.map(() => ({ isSparse: false, firstFlatLod: 0 }));
  for (const [part, { primitives }] of sourceParts.entries()) {
    for (const [i, primitive] of primitives.entries()) {
      const material = materials[primitive.materialIndex] as MeshPhysicalMaterial;
      const analysis = analyses[primitive.materialIndex];
      const surface = createSurface(primitive, geometries[part][i], height);
      analysis.isSparse ||= isSparseCutOut(material, surface, height);
      analysis.firstFlatLod = Math.max(analysis.firstFlatLod, findFirstFlatLod(material, primitive, surface, data));
    }
  }
  return analyses;
}
