import { Color, MathUtils, Mesh, type MeshBasicMaterial, PlaneGeometry, RepeatWrapping, Vector3 } from 'three';
import { sampleNoise } from '../random.ts';
import type { Environment } from './environments.ts';
import { createPanoramaMaterial, generateTexture } from './procedural-texture.ts';
import { TERRAIN_RADIUS } from './terrain.ts';

const INNER_RADIUS = TERRAIN_RADIUS - 8;
const OUTER_RADIUS = 2100;
/** Resolution of the polar height grid and of the texture. */
const [COLUMN_COUNT, ROW_COUNT] = [3072, 384];
const { smoothstep } = MathUtils;

/** Ground height beyond the terrain: ridged fractal noise, lowered in the direction of the sun. */
export function getMountainHeight(environment: Environment, x: number, z: number): number {
  const radius = Math.sqrt(x * x + z * z);
  let ridgeSum = 0;
  let amplitude = 1;
  for (let octave = 0, u = x / 700 + 11, v = z / 700 + 3; octave < 8; octave++) {
    const ridge = (1 - Math.abs(sampleNoise(u, v))) ** 2;
    ridgeSum += ridge * amplitude;
    amplitude *= 0.3 + 0.2 * ridge;
    const nextU = 1.7 * u - 1.2 * v;
    v = 1.2 * u + 1.7 * v;
    u = nextU;
  }
  const sunAttenuation =
    1 - 0.55 * smoothstep((x * environment.sunDirection.x + z * environment.sunDirection.z) / radius, 0.6, 0.95);
  const radialFade =
    smoothstep(radius, TERRAIN_RADIUS - 60, 1500) * smoothstep(radius, TERRAIN_RADIUS, TERRAIN_RADIUS + 80);
  const edgeScale = Math.min(1, TERRAIN_RADIUS / radius);
  return (
    environment.getHeight(x * edgeScale, z * edgeScale) -
    0.8 +
    (environment.mountains.height * ridgeSum * radialFade * sunAttenuation) / 1.5
  );
}

/**
 * Returns the material of a second pass that draws rock. Its alpha test combines the steepness in the alpha channel of
 * the map of `baseMaterial` with high-frequency noise, which keeps the edges sharp.
 */
function createRockMaterial(baseMaterial: MeshBasicMaterial, tint: number): MeshBasicMaterial {
  const alphaMap = generateTexture(256, 256, (x, y, color) => {
    color.setScalar(0.68 + 0.17 * sampleNoise(x / 2, y / 2) + 0.15 * sampleNoise(x / 8 + 0.5, y / 4));
  });
  alphaMap.wrapT = RepeatWrapping;
  alphaMap.repeat.set(36, 5);
  const rockMaterial = Object.assign(baseMaterial.clone(), { alphaMap, alphaTest: 0.37, alphaToCoverage: true });
  rockMaterial.color.multiply(new Color(tint));
  return rockMaterial;
}

/** Creates a ring of mountains, with lighting, self-shadowing and fog baked into its texture. */
export function createMountains(environment: Environment): Mesh {
  const { sunDirection, sunlight, skylight, fog, mountains } = environment;
  const positions = new Float32Array(3 * COLUMN_COUNT * ROW_COUNT);
  const getOffset = (x: number, y: number) =>
    3 * (MathUtils.clamp(y, 0, ROW_COUNT - 1) * COLUMN_COUNT + ((x + COLUMN_COUNT) % COLUMN_COUNT));
  const [point, radialTangent, normal] = [new Vector3(), new Vector3(), new Vector3()];
  for (let i = 0; i < COLUMN_COUNT * ROW_COUNT; i++) {
    const radius = INNER_RADIUS * (OUTER_RADIUS / INNER_RADIUS) ** (Math.floor(i / COLUMN_COUNT) / ROW_COUNT);
    point.setFromCylindricalCoords(radius, (-(i % COLUMN_COUNT) / COLUMN_COUNT) * 2 * Math.PI, 0);
    point.setY(getMountainHeight(environment, point.x, point.z)).toArray(positions, 3 * i);
  }

  /** Marches toward the sun over the height samples. Returns 0 in full shadow, and 1 in full light. */
  function computeSunVisibility({ x, y, z }: Vector3): number {
    let visibility = 1;
    for (let distance = 20; distance < 700 && visibility > 0; distance *= 2) {
      const [sampleX, sampleZ] = [x + sunDirection.x * distance, z + sunDirection.z * distance];
      const row =
        (Math.log((sampleX * sampleX + sampleZ * sampleZ) / INNER_RADIUS ** 2) /
          2 /
          Math.log(OUTER_RADIUS / INNER_RADIUS)) *
        ROW_COUNT;
      const column = Math.round((-Math.atan2(sampleX, sampleZ) / (2 * Math.PI)) * COLUMN_COUNT);
      if (row > 0)
        visibility = Math.min(
          visibility,
          ((y + sunDirection.y * distance - positions[getOffset(column, row | 0) + 1]) / distance) * 14 + 0.5,
        );
    }
    return Math.max(visibility, 0);
  }

  const [albedo, fogColor] = [mountains.color, fog.color].map((hex) => new Color(hex));
  const direct = new Color(sunlight.color).multiplyScalar(sunlight.intensity / Math.PI);
  const ambient = new Color(skylight.skyColor).multiplyScalar(skylight.intensity / Math.PI);
  const light = new Color();
  const material = createPanoramaMaterial(COLUMN_COUNT, ROW_COUNT, (x, y, color) => {
    radialTangent.fromArray(positions, getOffset(x, y + 1)).sub(point.fromArray(positions, getOffset(x, y - 1)));
    normal
      .fromArray(positions, getOffset(x + 1, y))
      .sub(point.fromArray(positions, getOffset(x - 1, y)))
      .cross(radialTangent)
      .normalize();
    point.fromArray(positions, getOffset(x, y));
    const nDotL = normal.dot(sunDirection);
    const directFactor = nDotL > 0 ? Math.min(nDotL, 0.22 + nDotL * 0.45) * computeSunVisibility(point) : 0;
    const ambientFactor = 0.4 + 0.55 * normal.y + 0.25 * nDotL;
    color
      .copy(ambient)
      .multiplyScalar(ambientFactor)
      .add(light.copy(direct).multiplyScalar(directFactor))
      .multiply(albedo);
    color.lerp(fogColor, 1 - Math.exp(-fog.density * 0.32 * point.length() * Math.exp(-point.y / 500)));
    return 1 - smoothstep(normal.y + 0.05 * sampleNoise(point.x / 30, point.y / 5), 0.4, 1);
  });

  const geometry = new PlaneGeometry(1, 1, COLUMN_COUNT / 6, ROW_COUNT / 6);
  const { position, uv } = geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    point.fromArray(positions, getOffset(Math.round(uv.getX(i) * COLUMN_COUNT), Math.round(uv.getY(i) * ROW_COUNT)));
    position.setXYZ(i, point.x, point.y, point.z);
  }
  const [baseMesh, rockMesh] = [material, createRockMaterial(material, mountains.rockTint)].map(
    (pass) => new Mesh(geometry, pass),
  );
  baseMesh.renderOrder = 2;
  rockMesh.renderOrder = 2.5;
  return baseMesh.add(rockMesh);
}
