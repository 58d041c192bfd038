import type { Lod } from '../bake/types.ts';
import { BASELINE_RATIOS } from './baseline.ts';
import { compareViews } from './compare.ts';
import type { LodComparison } from './comparison-canvas.ts';
import type { CharacterSource, MeasuredViews, MeasurementSession } from './session.ts';
import type { Measurement, SwitchReport } from './types.ts';

/** The screen height at which LOD 0 is measured: most of a 1080p screen. */
const MAX_SCREEN_HEIGHT = 1000;
const ZOOM = { maxHeight: 480, minHeight: 24, stepCount: 24 };
/** A LOD's error peaks at its largest height. This fraction of that height still selects it. */
const WORST_CASE_HEIGHT_RATIO = 0.95;
/** Baselines with less than this fraction of the LOD's triangles are not measured. */
const MIN_BASELINE_TRIANGLE_RATIO = 0.5;
/** In seconds. */
const FRAME_DURATION = 1 / 60;

export const getMeasurementHeight = ({ screenHeight }: Lod): number => Math.min(screenHeight, MAX_SCREEN_HEIGHT);

export async function measureCharacter(
  session: MeasurementSession,
  getCharacter: CharacterSource,
  screenHeight: number,
): Promise<Measurement> {
  const { views, ...measurement } = await session.measureError(getCharacter(), screenHeight);
  return measurement;
}

/** Measures the LOD at `screenHeight`, then the baseline at increasing triangle counts until its error is no larger. */
export async function measureLod(session: MeasurementSession, screenHeight: number): Promise<LodComparison> {
  const { views, ...lod } = await session.measureError(session.getCharacter(), screenHeight);
  const source = await session.measureError(session.getBaseline(1), screenHeight);
  const baselines: MeasuredViews[] = [];
  for (const ratio of BASELINE_RATIOS) {
    if (ratio * source.triangles < lod.triangles * MIN_BASELINE_TRIANGLE_RATIO) continue;
    const baseline = ratio === 1 ? source : await session.measureError(session.getBaseline(ratio), screenHeight);
    baselines.push(baseline);
    if (baseline.pixelError <= lod.pixelError) break;
  }

  const [upper = source, lower = upper] = baselines.toReversed();
  const getCountMismatch = ({ triangles }: Measurement) => Math.abs(Math.log(triangles / lod.triangles));
  const closest = baselines.reduce((a, b) => (getCountMismatch(b) < getCountMismatch(a) ? b : a), source);
  return {
    report: {
      ...lod,
      stockError: source.pixelError,
      plainTriangles: interpolateTriangleCount(lower, upper, lod.pixelError),
    },
    referenceImage: session.getReference(screenHeight).views[0],
    lodImage: views[0],
    baselineImage: closest.views[0],
    baseline: closest,
  };
}

/** Interpolates the triangle count at `pixelError` logarithmically. Returns null if `upper` does not reach that error. */
function interpolateTriangleCount(lower: Measurement, upper: Measurement, pixelError: number): number | null {
  if (upper.pixelError > pixelError) return null;
  if (lower === upper) return upper.triangles;
  const t = (lower.pixelError - pixelError) / (lower.pixelError - upper.pixelError);
  return Math.round(lower.triangles * (upper.triangles / lower.triangles) ** t);
}

/** Returns a geometric series of screen heights, plus the worst-case height of each LOD, in decreasing order. */
export function getZoomHeights(lods: Lod[]): number[] {
  const { maxHeight, minHeight, stepCount } = ZOOM;
  const series = Array.from(
    { length: stepCount + 1 },
    (_, i) => maxHeight * (minHeight / maxHeight) ** (i / stepCount),
  );
  const worstCases = lods
    .map(({ maxScreenHeight }) => maxScreenHeight * WORST_CASE_HEIGHT_RATIO)
    .filter((height) => height >= minHeight && height <= maxHeight);
  return [...new Set([...series, ...worstCases].map(Math.round))].sort((a, b) => b - a);
}

/** Measures the switch from LOD `lodIndex - 1` to LOD `lodIndex`. */
export async function measureSwitch(
  { getCharacter, renderViews }: MeasurementSession,
  lodIndex: number,
  screenHeight: number,
): Promise<SwitchReport> {
  const before = await renderViews(getCharacter(lodIndex - 1), screenHeight);
  const after = await renderViews(getCharacter(lodIndex), screenHeight);
  const nextFrame = await renderViews(getCharacter(lodIndex - 1, FRAME_DURATION), screenHeight);
  return {
    pixels: screenHeight,
    ...compareViews(after.views, before.views),
    frameError: compareViews(nextFrame.views, before.views).pixelError,
  };
}
