import { createCrowd } from './index.ts';
import { inspectLods } from './inspect/inspect-lods.ts';
import type { InspectOptions, Report } from './inspect/types.ts';
import type { WardrobeSource } from './wardrobe/types.ts';

export { formatReport } from './inspect/format-report.ts';
export type {
  ImageDifference,
  InspectOptions,
  LevelReport,
  Measurement,
  Report,
  StepReport,
  SwitchReport,
} from './inspect/types.ts';

/**
 * Renders each LOD of a character as a crowd does, and measures it against the source. It creates its own renderer and
 * does not modify the source.
 *
 * @param source The source, or array of sources, as for `bakeWardrobe`.
 * @example
 * const { levels, sheet } = await inspect(await new GLTFLoader().loadAsync('people.glb'));
 * console.table(levels);
 * document.body.append(sheet);
 */
export function inspect(
  source: WardrobeSource | readonly WardrobeSource[],
  options: InspectOptions = {},
): Promise<Report> {
  return inspectLods(createCrowd, source, options);
}
