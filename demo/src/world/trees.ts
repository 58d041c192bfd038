import { BufferGeometry, Color, Float32BufferAttribute, Vector3 } from 'three';
import { createRandom } from '../random.ts';
import { MeshBuilder, SNOW_COLOR, WOOD_COLOR } from './mesh-builder.ts';

const UP = new Vector3(0, 1, 0);
const [OUTER_NEEDLE_COLOR, INNER_NEEDLE_COLOR, BRANCH_SNOW_COLOR] = [0x3d5a42, 0x22332d, SNOW_COLOR].map(
  (hex) => new Color(hex),
);

/** Creates a snow-covered fir of height 1, from `tierCount` tiers of `branchCount` drooping branches. */
export function createFirGeometry(tierCount: number, branchCount: number): BufferGeometry {
  const random = createRandom(tierCount);
  const [positions, normals, colors, indices]: number[][] = [[], [], [], []];
  for (let tier = 0; tier < tierCount; tier++) {
    const tierFraction = (tier + 1) / tierCount;
    for (let branch = 0; branch < branchCount; branch++) {
      const angle = ((branch + tier * 0.43 + random() * 0.5) / branchCount) * 2 * Math.PI;
      const branchLength = (0.025 + 0.235 * tierFraction) * (0.8 + 0.35 * random());
      const droop = branchLength * 0.55 + 0.75 / tierCount;
      const baseHeight = 1 - (0.72 * tier) / tierCount - (tier ? random() * 0.02 : 0);
      const width = (branchLength * 2.5) / branchCount;
      const addVertex = (radial: number, lateral: number, vertical: number, color: Color) => {
        positions.push(
          ...new Vector3(lateral * width, baseHeight - vertical * droop, radial * branchLength)
            .applyAxisAngle(UP, angle)
            .toArray(),
        );
        normals.push(
          ...new Vector3(lateral * 0.5, 0.8, 0.2 + radial * 0.5).normalize().applyAxisAngle(UP, angle).toArray(),
        );
        return colors.push(...color.toArray()) / 3 - 1;
      };
      const addBranch = (length: number, spread: number, offsetY: number, innerColor: Color, outerColor: Color) => {
        const [base, ridge] = [
          addVertex(0, 0, -offsetY, innerColor),
          addVertex(0.62 * length, 0, 0.42 * length - offsetY, outerColor),
        ];
        const [left, right] = [-spread, spread].map((lateral) =>
          addVertex(0.7 * length, lateral, 0.8 * length - offsetY, outerColor),
        );
        const tip = addVertex(length, 0, length - offsetY, outerColor);
        indices.push(base, left, ridge, base, ridge, right, ridge, left, tip, ridge, tip, right);
      };
      addBranch(1, 1.15, 0, INNER_NEEDLE_COLOR, OUTER_NEEDLE_COLOR);
      if (random() < 0.85) addBranch(0.8 + 0.12 * random(), 0.72, 0.05, BRANCH_SNOW_COLOR, BRANCH_SNOW_COLOR);
    }
  }
  const firstTrunkVertex = positions.length / 3;
  for (const vertex of [
    [0, 0.8, 0],
    [0.025, -0.05, 0],
    [-0.012, -0.05, -0.022],
    [-0.012, -0.05, 0.022],
  ]) {
    positions.push(...vertex);
    normals.push(...new Vector3(vertex[0], 0.001, vertex[2]).normalize().toArray());
    colors.push(...new Color(WOOD_COLOR).multiplyScalar(0.4).toArray());
  }
  indices.push(...[0, 1, 2, 0, 2, 3, 0, 3, 1].map((i) => firstTrunkVertex + i));
  return new BufferGeometry()
    .setIndex(indices)
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('normal', new Float32BufferAttribute(normals, 3))
    .setAttribute('color', new Float32BufferAttribute(colors, 3));
}

/** Creates a low-detail fir of height 1, from two cones. */
export function createDistantFirGeometry(): BufferGeometry {
  const builder = new MeshBuilder();
  builder.addCylinder(0x3d5754, 0.23, 0, 0.7, 0, 0, 0, 4);
  builder.addCylinder(0x718789, 0.14, 0, 0.55, 0, 0.45, 0, 3);
  return builder.buildGeometry();
}

/** Creates a date palm of height 1. */
export function createPalmGeometry(): BufferGeometry {
  const builder = new MeshBuilder();
  const random = createRandom(2);
  const getTrunkOffset = (y: number) => 0.12 * y * y;
  for (let y = -0.05; y < 0.88; y += 0.06)
    builder.addCylinder(0x86643f, 0.022 - y * 0.007, 0.027 - y * 0.007, 0.065, getTrunkOffset(y), y, 0, 5);
  for (let frond = 0; frond < 18; frond++) {
    builder.setTransform(getTrunkOffset(0.88), 0.9, 0, frond * 2.4);
    const slope = 0.5 * random() - 0.02;
    const getFrondPoint = (t: number, lateral = 0) =>
      new Vector3(lateral, slope * t - 0.28 * t * t - Math.abs(lateral) * 0.7, 0.36 * t);
    for (let t = 0; t < 1; t += 0.125) {
      const leafletLength = 0.02 + 0.05 * Math.sin((t + 0.1) * 2.7);
      for (const lateral of [-leafletLength, leafletLength])
        builder.addTriangles(
          frond % 3 ? 0x4c7030 : 0x6d8236,
          getFrondPoint(t),
          getFrondPoint(t + 0.125),
          getFrondPoint(t + 0.16, lateral),
        );
    }
  }
  return builder.buildGeometry();
}
