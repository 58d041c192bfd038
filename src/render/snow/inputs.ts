import type { Clipmap } from '../../snow/deformation/clipmap.ts';
import type { DeformationStore } from '../../snow/deformation/deformation-store.ts';
import type { Weather } from '../../snow/particles/weather.ts';
import type { SnowSettings } from '../../snow/settings.ts';
import type { Terrain } from '../../snow/terrain/terrain.ts';

/** The simulation state that the snow's renderer reads. It keeps these objects, and reads their current fields. */
export interface SnowRenderInputs {
  readonly settings: Pick<
    SnowSettings,
    'scene' | 'kind' | 'material' | 'detail' | 'rim' | 'sparkle' | 'drift' | 'spray' | 'snowfall' | 'fog' | 'debug'
  >;
  readonly terrain: Pick<Terrain, 'ground' | 'depthMap' | 'vertexOffsets' | 'maxDepth'>;
  readonly clipmap: Pick<Clipmap, 'center' | 'origin' | 'levelRects'>;
  readonly deformation: Pick<DeformationStore, 'tiles' | 'recoveryTime' | 'wallWidth'>;
  readonly weather: Pick<Weather, 'wind' | 'windOffset' | 'elapsedTime' | 'particles'>;
}
