import { BoxGeometry, Color, ConeGeometry, ExtrudeGeometry, Shape, SphereGeometry, Vector2, Vector3 } from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { pickRandom, type Random } from '../random.ts';
import { EMISSIVE_COLOR, IRON_COLOR, type MeshBuilder, SNOW_COLOR, WOOD_COLOR } from './mesh-builder.ts';

/** Adds a prop that faces +Z to `builder`. Returns its collision radius. */
export type PropGenerator = (builder: MeshBuilder, random: Random) => number;

const TRIM_COLOR = 0xd6d0c6;
const STONE_COLOR = 0x77737a;
const WALL_COLORS = [0xa63a30, 0xa63a30, 0xc99a50, 0x7d5c48, 0x557489, 0x916644];
const SHUTTER_COLORS = [0x3f6350, 0x54423a, 0xd8d0c0];
export const ACCENT_COLORS = [0xc9302c, 0xeeb02e, 0x1f7f93, 0xf1ead9, 0x2f7d4e];

/** Adds walls with a gable at each end, and a snow-covered roof. */
function addGabledBuilding(
  builder: MeshBuilder,
  wallColor: number,
  width: number,
  height: number,
  depth: number,
  pitch: number,
): void {
  const halfWidth = width / 2;
  const outline = [-halfWidth, -2, halfWidth, -2, halfWidth, height, 0, height + halfWidth * pitch, -halfWidth, height];
  const shape = new Shape(outline.flatMap((x, i) => (i % 2 ? [] : new Vector2(x, outline[i + 1]))));
  builder.addGeometry(
    new ExtrudeGeometry(shape, { depth, bevelEnabled: false }).translate(0, 0, -depth / 2),
    wallColor,
  );
  const slopeLength = Math.hypot(1, pitch) * (halfWidth + 0.7);
  for (const side of [-1, 1]) {
    const boards = new BoxGeometry(slopeLength, 0.18, depth + 1.2).translate((side * slopeLength) / 2, 0.05, 0);
    const snow = new RoundedBoxGeometry(slopeLength + 0.3, 0.42, depth + 1.35, 1, 0.19).translate(
      side * (slopeLength / 2 - 0.12),
      0.32,
      0,
    );
    for (const slab of [boards, snow]) {
      builder.addGeometry(
        slab.rotateZ(-side * Math.atan(pitch)).translate(0, height + halfWidth * pitch, 0),
        slab === snow ? SNOW_COLOR : WOOD_COLOR,
      );
    }
  }
}

/** Adds a lit window to a wall whose normal is along Z, or along X if `isSideWall`. */
function addWindow(builder: MeshBuilder, x: number, y: number, z: number, isSideWall = false): void {
  const addPanel = (hex: number, width: number, height: number, depth: number, offsetY: number) =>
    builder.addBox(hex, isSideWall ? depth : width, height, isSideWall ? width : depth, x, y + offsetY, z);
  addPanel(TRIM_COLOR, 1.1, 1.3, 0.1, 0);
  addPanel(EMISSIVE_COLOR, 0.86, 1.06, 0.14, 0.12);
  addPanel(IRON_COLOR, 0.07, 1.06, 0.18, 0.12);
  addPanel(IRON_COLOR, 0.86, 0.07, 0.18, 0.68);
  addPanel(SNOW_COLOR, 1.2, 0.1, 0.34, 0);
}

function addBalcony(builder: MeshBuilder, width: number, wallZ: number): void {
  builder.addBox(WOOD_COLOR, width, 0.14, 1.1, 0, 2.75, wallZ + 0.55);
  builder.addBox(WOOD_COLOR, width, 0.08, 0.12, 0, 3.65, wallZ + 1.05);
  builder.addBox(SNOW_COLOR, width, 0.08, 0.15, 0, 3.73, wallZ + 1.05);
  for (let x = 0.1 - width / 2; x < width / 2; x += 0.3)
    builder.addBox(TRIM_COLOR, 0.13, 0.8, 0.04, x, 2.87, wallZ + 1.05);
}

export const addChalet: PropGenerator = (builder, random) => {
  const [width, depth, floorCount] = [6 + random() * 1.6, 7 + random() * 1.5, random() < 0.4 ? 2 : 1];
  const height = 0.7 + floorCount * 2.4;
  const [wallColor, shutterColor, pitch] = [
    pickRandom(random, WALL_COLORS),
    pickRandom(random, SHUTTER_COLORS),
    0.7 + random() * 0.25,
  ];
  addGabledBuilding(builder, wallColor, width, height, depth, pitch);
  const jointColor = new Color(wallColor).multiplyScalar(0.55).getHex();
  for (let y = 0.85; y < height + (width / 2) * pitch - 0.3; y += 0.32) {
    builder.addBox(jointColor, width + 0.03 - (2 * Math.max(0, y + 0.05 - height)) / pitch, 0.05, depth + 0.03, 0, y);
  }
  if (floorCount > 1) addBalcony(builder, width - 0.6, depth / 2);
  builder.addBox(STONE_COLOR, width + 0.15, 2.55, depth + 0.15, 0, -2);
  builder.addBox(STONE_COLOR, 0.75, 3.3, 0.75, width / 5, height + 0.6, -1);
  builder.addBox(SNOW_COLOR, 0.9, 0.2, 0.9, width / 5, height + 3.9, -1);
  if (floorCount > 1 || wallColor === WALL_COLORS[0])
    builder.smokeEmitters.push(new Vector3(width / 5, height + 4, -1).applyMatrix4(builder.transform));
  builder.addBox(TRIM_COLOR, 1.3, 2.35, 0.22, 0, 0, depth / 2);
  builder.addBox(WOOD_COLOR, 1.05, 2.2, 0.28, 0, 0, depth / 2);
  for (const a of [-1, 1]) {
    addWindow(builder, 0, height + 0.2, (a * depth) / 2);
    for (const b of [-1, 1]) {
      builder.addBox(TRIM_COLOR, 0.24, height - 0.5, 0.24, (a * width) / 2, 0.5, (b * depth) / 2);
      for (let y = 1.15; y < height - 1; y += 2.4) {
        builder.addBox(shutterColor, 1.95, 1.2, 0.07, a * width * 0.29, y + 0.05, (b * depth) / 2);
        builder.addBox(shutterColor, 0.07, 1.2, 1.95, (a * width) / 2, y + 0.05, b * depth * 0.22);
        addWindow(builder, a * width * 0.29, y, (b * depth) / 2);
        addWindow(builder, (a * width) / 2, y, b * depth * 0.22, true);
      }
    }
  }
  return Math.hypot(width, depth) / 2;
};

export const addChurch: PropGenerator = (builder) => {
  addGabledBuilding(builder, TRIM_COLOR, 8, 6, 12, 1.1);
  builder.addBox(TRIM_COLOR, 3.8, 17, 3.8, 0, -2, 6);
  builder.addBox(WOOD_COLOR, 4.3, 0.3, 4.3, 0, 15, 6);
  builder.addCylinder(0x3c6e66, 2.8, 0, 9.5, 0, 15.3, 6, 4);
  builder.addSphere(0xe0b040, 0.3, 0, 24.9, 6);
  builder.addBox(WOOD_COLOR, 1.7, 3, 0.2, 0, 0, 7.9);
  for (const y of [5, 9, 12.6]) addWindow(builder, 0, y, 7.9);
  for (const side of [-1, 1]) {
    addWindow(builder, side * 1.9, 12.6, 6, true);
    for (const z of [-4, -1, 2]) addWindow(builder, side * 4, 2.8, z, true);
  }
  return 8.3;
};

export const addStall: PropGenerator = (builder, random) => {
  const stripeColor = pickRandom(random, ACCENT_COLORS.toSpliced(3, 1));
  builder.addBox(WOOD_COLOR, 3, 1.5, 1.7, 0, -0.5);
  builder.addBox(EMISSIVE_COLOR, 2.4, 0.1, 0.1, 0, 2.1, 0.5);
  for (const x of [-1.45, 1.45])
    for (const z of [-0.8, 0.8]) builder.addCylinder(WOOD_COLOR, 0.05, 0.05, 2.4, x, 0, z, 4);
  for (let i = 0; i < 9; i++) {
    const x = (i - 4) * 0.38;
    for (const side of [-1, 1]) {
      builder.addGeometry(
        new BoxGeometry(0.38, 0.04, 1.35).rotateX(side * 0.5).translate(x, 2.58, side * 0.59),
        i % 2 ? TRIM_COLOR : stripeColor,
      );
      builder.addBox(i % 2 ? TRIM_COLOR : stripeColor, 0.38, 0.2, 0.03, x, 2.07, side * 1.18);
    }
    builder.addBox(pickRandom(random, ACCENT_COLORS), 0.24, 0.1 + random() * 0.25, 0.3, x * 0.8, 1, 0.55);
  }
  return 1.8;
};

export const LAMP_HEIGHT = 4;

export const addLamp: PropGenerator = (builder) => {
  builder.addCylinder(IRON_COLOR, 0.11, 0.07, 1.2, 0, -0.3);
  builder.addCylinder(IRON_COLOR, 0.05, 0.035, LAMP_HEIGHT);
  builder.addCylinder(EMISSIVE_COLOR, 0.11, 0.19, 0.38, 0, LAMP_HEIGHT, 0, 4);
  builder.addCylinder(IRON_COLOR, 0.28, 0.02, 0.22, 0, LAMP_HEIGHT + 0.38, 0, 4);
  return 0.15;
};

/** Adds a string of pennants that sags between `from` and `to`. */
export function addBunting(builder: MeshBuilder, from: Vector3, to: Vector3): void {
  const flagCount = Math.round(from.distanceTo(to) / 0.42);
  const getPoint = (flag: number, depth = 0) => {
    const point = from.clone().lerp(to, flag / flagCount);
    return point.setY(point.y - Math.sin((flag / flagCount) * Math.PI) * 0.6 - depth);
  };
  for (let flag = 0; flag < flagCount; flag++) {
    builder.addTriangles(
      ACCENT_COLORS[flag % ACCENT_COLORS.length],
      getPoint(flag + 0.1),
      getPoint(flag + 0.9),
      getPoint(flag + 0.5, 0.36),
    );
    builder.addTriangles(IRON_COLOR, getPoint(flag), getPoint(flag + 1), getPoint(flag, 0.025));
  }
}

export const addSnowman: PropGenerator = (builder, random) => {
  builder.addSphere(SNOW_COLOR, 0.52, 0, 0.42, 0, 16);
  builder.addSphere(SNOW_COLOR, 0.37, 0, 1.1, 0, 16);
  builder.addSphere(SNOW_COLOR, 0.25, 0, 1.6, 0, 16);
  builder.addCylinder(pickRandom(random, ACCENT_COLORS.slice(0, 3)), 0.27, 0.22, 0.11, 0, 1.37, 0, 12);
  builder.addCylinder(IRON_COLOR, 0.28, 0.28, 0.02, 0, 1.78, 0, 12);
  builder.addCylinder(IRON_COLOR, 0.16, 0.18, 0.27, 0, 1.79, 0, 12);
  builder.addGeometry(new ConeGeometry(0.04, 0.24, 6).rotateX(Math.PI / 2).translate(0, 1.6, 0.35), 0xe8731c);
  for (const side of [-1, 1]) {
    builder.addSphere(IRON_COLOR, 0.028, side * 0.09, 1.68, 0.22);
    builder.addSphere(IRON_COLOR, 0.032, 0, 1.12 + side * 0.09, 0.355);
    builder.addGeometry(
      new BoxGeometry(0.7, 0.03, 0.03).rotateZ(side * 0.5).translate(side * 0.6, 1.35, 0),
      WOOD_COLOR,
    );
  }
  return 0.6;
};

/** Adds lights and baubles for a fir that is `height` meters tall. */
export function addTreeDecorations(builder: MeshBuilder, height: number): void {
  for (let i = 0; i < 260; i++) {
    const t = Math.sqrt((i + 1) / 260);
    const { x, y, z } = new Vector3().setFromCylindricalCoords(
      height * (0.015 + 0.225 * t),
      i * 2.4,
      height * (0.96 - 0.84 * t),
    );
    builder.addSphere(i % 3 ? EMISSIVE_COLOR : ACCENT_COLORS[0], i % 3 ? 0.12 : 0.2, x, y, z, 5);
  }
  builder.addSphere(EMISSIVE_COLOR, 0.5, 0, height + 0.2, 0, 4);
}

export const addTent: PropGenerator = (builder, random) => {
  const [radius, stripeColor] = [3.4 + random() * 1.4, pickRandom(random, [0xa8342a, 0x23607d, 0xc98a2e])];
  const getVertex = (panel: number, radiusFraction: number, y: number) =>
    new Vector3().setFromCylindricalCoords(radiusFraction * radius, ((panel + 0.5) / 16) * 2 * Math.PI, y);
  const profile = [
    [0.95, -1.5],
    [0.92, 2.2],
    [1.04, 2],
    [1.03, 2.3],
    [0.5, 3.2],
    [0.18, 4.2],
    [0, 5.3],
  ];
  for (let panel = 0; panel < 16; panel++) {
    for (let k = panel === 15 ? 2 : 0; k < profile.length - 1; k++) {
      const [a, b, c, d] = [k, k + 1].flatMap((row) =>
        [panel, panel + 1].map((edge) => getVertex(edge, profile[row][0], profile[row][1])),
      );
      builder.addTriangles(panel % 2 ? 0xeadcc0 : stripeColor, a, b, c, b, d, c);
    }
  }
  builder.addCylinder(WOOD_COLOR, 0.06, 0.03, 6.4);
  builder.addTriangles(stripeColor, new Vector3(0, 6.4, 0), new Vector3(0, 5.8, 0), new Vector3(1.3, 6, 0.3));
  return radius;
};

export const addBoulder: PropGenerator = (builder, random) => {
  const radius = 0.7 + random() ** 3 * 2.6;
  for (let i = 0; i < 3; i++) {
    const stone = new SphereGeometry(radius / (1 + i * 0.6), 6, 4)
      .rotateX(random() * 3)
      .rotateZ(random() * 3)
      .scale(0.9, 0.7, 0.8)
      .toNonIndexed();
    stone.computeVertexNormals();
    builder.addGeometry(stone.translate(i ? (i - 1.5) * radius * 1.3 : 0, 0, i * 0.2 * radius), 0xa8704a);
  }
  return radius * 1.15;
};
