import type { SnowSettings } from '../settings.ts';
import { readDepthMap, type SnowDepthMap, sampleSnowDepth } from './depth-map.ts';
import { createGroundSample, type Ground } from './ground.ts';
import { readGround } from './read-ground.ts';
import { subdivideGround } from './subdivide.ts';

/** The ground and the undisturbed snow on it. `snow.refreshGround` replaces the writable fields. */
export interface Terrain {
  ground: Ground;
  depthMap: SnowDepthMap;
  /** For each ground vertex, the height in meters by which the far-field mesh is raised. */
  vertexOffsets: Float32Array;
  /** The snow depth in meters where the depth map is 255. */
  readonly maxDepth: number;
}

/** Copies the current state of the application's ground and height map. */
export function readTerrain(settings: Pick<SnowSettings, 'ground' | 'heightMap' | 'heightMapArea' | 'depth'>): Terrain {
  const sourceGround = readGround(settings.ground);
  const depthMap = readDepthMap(settings.heightMap, { ...(settings.heightMapArea ?? sourceGround.bounds) });
  const ground = subdivideGround(sourceGround, depthMap);
  const vertexOffsets = new Float32Array(ground.positions.length / 3);
  const terrain = { ground, depthMap, vertexOffsets, maxDepth: settings.depth };
  computeVertexOffsets(terrain);
  return terrain;
}

function computeVertexOffsets(terrain: Terrain): void {
  const { vertexOffsets, maxDepth } = terrain;
  const { positions, center } = terrain.ground;
  // Snow between two bare vertices must still clear the ground.
  const minOffset = Math.min(maxDepth * 0.15, 0.03);
  // Keeps the far-field mesh just below the clipmap mesh, so that the depth test rejects it where they overlap.
  const depthBias = Math.min(maxDepth * 0.015, 0.003);
  const sample = createGroundSample();
  for (let i = 0; i < vertexOffsets.length; i++) {
    sample.x = center.x + positions[i * 3];
    sample.z = center.z + positions[i * 3 + 2];
    sampleSnowDepth(terrain, sample);
    vertexOffsets[i] = Math.max(sample.depth, minOffset) - depthBias;
  }
}
