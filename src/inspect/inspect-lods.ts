import { BAKE_STEPS, type BakeStep } from '../bake/steps.ts';
import { assertKnownKeys, type OptionKeys, throwInvalidArgument } from '../utils/validation.ts';
import { bakeWardrobe } from '../wardrobe/bake-wardrobe.ts';
import type { Wardrobe, WardrobeSource } from '../wardrobe/types.ts';
import { drawComparisonCanvas } from './comparison-canvas.ts';
import { getMeasurementHeight, getZoomHeights, measureCharacter, measureLod, measureSwitch } from './measure.ts';
import { createOffscreenRenderer } from './offscreen-renderer.ts';
import { type CrowdFactory, createMeasurementSession, type MeasurementSession } from './session.ts';
import type { InspectOptions, Report, StepReport } from './types.ts';

const OPTION_KEYS: OptionKeys<InspectOptions> = {
  wardrobe: true,
  outfit: true,
  clip: true,
  zoom: true,
  steps: true,
  onProgress: true,
  signal: true,
};
const OPTION_TYPES = { zoom: 'boolean', steps: 'boolean', onProgress: 'function' } as const;

/** The screen heights at which each bake step is measured, in pixels. */
const STEP_SCREEN_HEIGHTS = [400, 160, 64, 24, 8];

/** Implements `inspect`. */
export async function inspectLods(
  createCrowd: CrowdFactory,
  source: WardrobeSource | readonly WardrobeSource[],
  options: InspectOptions,
): Promise<Report> {
  validateOptions(options);
  const sources = [source].flat();
  const disposables: { dispose(): void }[] = [];
  const disposeLater = <T extends { dispose(): void }>(resource: T) => {
    disposables.push(resource);
    return resource;
  };
  try {
    const wardrobe = options.wardrobe ?? disposeLater(await bakeWardrobe(source, { signal: options.signal }));
    const offscreen = disposeLater(createOffscreenRenderer());
    const session = disposeLater(await createMeasurementSession(createCrowd, offscreen, sources, wardrobe, options));
    return await createReport(session, sources, wardrobe, options);
  } finally {
    for (const resource of disposables.reverse()) resource.dispose();
  }
}

function validateOptions(options: InspectOptions): void {
  assertKnownKeys('inspect options', options, OPTION_KEYS);
  for (const [name, type] of Object.entries(OPTION_TYPES)) {
    const value = options[name as keyof typeof OPTION_TYPES];
    if (value !== undefined && typeof value !== type) throwInvalidArgument(name, `a ${type}`, value);
  }
  const { wardrobe } = options;
  if (wardrobe != null && !wardrobe.data) throwInvalidArgument('wardrobe', 'the result of bakeWardrobe', wardrobe);
}

async function createReport(
  session: MeasurementSession,
  sources: WardrobeSource[],
  wardrobe: Wardrobe,
  options: InspectOptions,
): Promise<Report> {
  const { lods } = wardrobe.data;
  const zoomHeights = options.zoom ? getZoomHeights(lods) : [];
  const switchLodIndices = options.zoom ? [...lods.keys()].slice(1) : [];
  const bakeSteps = options.steps ? BAKE_STEPS : [];

  const totalCount =
    lods.length + zoomHeights.length + switchLodIndices.length + bakeSteps.length * STEP_SCREEN_HEIGHTS.length;
  let completedCount = 0;
  /** Measures `items` sequentially, and reports the progress after each. */
  const measureAll = <Item, Result>(items: readonly Item[], measure: (item: Item) => Promise<Result>) =>
    Array.fromAsync(items, async (item) => {
      const result = await measure(item);
      completedCount++;
      options.onProgress?.(completedCount / totalCount);
      return result;
    });

  async function measureWithoutStep(step: BakeStep): Promise<StepReport> {
    const outfitRules = options.wardrobe && getOutfitRules(wardrobe);
    const ablated = await bakeWardrobe(sources, {
      ...outfitRules,
      disable: [step],
      cache: false,
      signal: options.signal,
    });
    try {
      const levels = await session.withWardrobe(ablated, (getCharacter) =>
        measureAll(STEP_SCREEN_HEIGHTS, (height) => measureCharacter(session, getCharacter, height)),
      );
      return { without: step, levels };
    } finally {
      ablated.dispose();
    }
  }

  const comparisons = await measureAll(lods, (lod) => measureLod(session, getMeasurementHeight(lod)));
  const sourceTriangles = session.getReference(getMeasurementHeight(lods[0])).triangleCount;
  return {
    outfit: session.outfit,
    sourceTriangles,
    order: wardrobe.order,
    levels: comparisons.map(({ report }) => report),
    zoom: await measureAll(zoomHeights, (height) => measureCharacter(session, session.getCharacter, height)),
    switches: await measureAll(switchLodIndices, (i) => measureSwitch(session, i, lods[i].maxScreenHeight)),
    steps: await Array.fromAsync(bakeSteps, measureWithoutStep),
    sheet: drawComparisonCanvas(comparisons, sourceTriangles),
  };
}

/** Returns the bake options that reproduce the slots and the declared order of `wardrobe`. */
function getOutfitRules({ parts, order }: Wardrobe) {
  const partsBySlot = Map.groupBy(parts, ({ slot }) => slot);
  const declaredNames = new Set(parts.flatMap(({ name, layerSource }) => (layerSource === 'declared' ? [name] : [])));
  return {
    slots: Object.fromEntries([...partsBySlot].map(([slot, slotParts]) => [slot, slotParts.map(({ name }) => name)])),
    order: order.filter((name) => declaredNames.has(name)),
  };
}
