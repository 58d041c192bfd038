import type { WardrobeResources } from '../../crowd/wardrobe-resources.ts';
import { syncWardrobe } from '../../systems/crowd/resolve-outfits.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';

/** Returns `state.resources`, including any parts and clips that the wardrobe has gained since the last update. */
export function getCurrentResources(state: CrowdState): WardrobeResources {
  if (state.resources.asset.data !== state.wardrobe.data) syncWardrobe(state.components, state);
  return state.resources;
}
