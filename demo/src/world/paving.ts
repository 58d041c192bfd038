import { BufferGeometry, Color, type DataTexture, MathUtils, Mesh, MeshLambertMaterial, RepeatWrapping } from 'three';
import { hash, sampleNoise } from '../random.ts';
import { SNOW_COLOR } from './mesh-builder.ts';
import { getPavingDistance } from './paths.ts';
import { generateTexture } from './procedural-texture.ts';
import { TERRAIN_RADIUS, type Terrain } from './terrain.ts';

/** Size of one cobblestone tile along each side: in meters, texels and stones. */
const [TILE_METERS, TILE_TEXEL_COUNT, TILE_STONE_COUNT] = [4, 512, 16];

/** Generates rows of rounded cobblestones, with snow in the joints and in patches on top. */
function createCobblestoneTexture(): DataTexture {
  const [warmColor, coolColor, snowColor] = [0xa08c7c, 0x85858e, SNOW_COLOR].map((hex) => new Color(hex));
  return generateTexture(TILE_TEXEL_COUNT, TILE_TEXEL_COUNT, (x, y, color) => {
    // Sample the noise with periodic coordinates, so that the texture tiles.
    const u = (x / TILE_TEXEL_COUNT) * 2 * Math.PI;
    const v = (y / TILE_TEXEL_COUNT) * 2 * Math.PI;
    const patchNoise = sampleNoise(1.5 * Math.sin(u) + Math.cos(v), 1.5 * Math.sin(v) + Math.cos(u));
    const row = (y / TILE_TEXEL_COUNT) * TILE_STONE_COUNT;
    const column = (x / TILE_TEXEL_COUNT) * TILE_STONE_COUNT + hash(Math.floor(row), 3);
    const stoneHash = hash(Math.floor(column) % TILE_STONE_COUNT, Math.floor(row));
    const centerDistance = ((2 * (column % 1) - 1) ** 4 + (2 * (row % 1) - 1) ** 4) ** 0.25;
    const snowCoverage = MathUtils.smoothstep(
      centerDistance + 0.2 * stoneHash + 0.22 * patchNoise + 0.1 * sampleNoise(x / 4, y / 4),
      0.7,
      1.1,
    );
    color.lerpColors(warmColor, coolColor, (stoneHash * 7) % 1).lerp(snowColor, 0.14 + 0.55 * snowCoverage);
  });
}

/** Creates a mesh from the terrain's triangles along the paths and in the plaza, where there is no snow. */
export function createPaving(terrain: Terrain): Mesh {
  const { attributes, index } = terrain.mesh.geometry;
  const { position } = attributes;
  const indices = Array.from(index?.array ?? []);
  const isPaved = (vertex: number) => getPavingDistance(position.getX(vertex), position.getZ(vertex)) < 6;
  const geometry = new BufferGeometry().setIndex(indices.filter((_, i) => isPaved(indices[i - (i % 3)])));
  geometry.attributes = attributes;
  const map = createCobblestoneTexture();
  map.wrapT = RepeatWrapping;
  map.repeat.setScalar((2 * TERRAIN_RADIUS) / TILE_METERS);
  const mesh = new Mesh(geometry, new MeshLambertMaterial({ map }));
  mesh.receiveShadow = true;
  return mesh;
}
