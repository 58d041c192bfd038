import { MathUtils, type Vector3 } from 'three';
import { hash } from '../src/random.ts';

/** A texel of a garment, with its model-space position and normal, and its UV. */
export interface Texel {
  point: Vector3;
  normal: Vector3;
  /** The sRGB color of the diffuse map, in [0, 1]. */
  baseColor: number[];
  u: number;
  v: number;
}

/** Shades a texel. Returns sRGB in [0, 1]: a gray level for tinting, or a final color. */
export type Fabric = (texel: Texel) => number | number[];

const { abs, floor, hypot, max, sin, PI } = Math;
const { euclideanModulo: wrap, smoothstep } = MathUtils;

/** Approximate distance from the neck in meters: vertical on the torso, and continuing along the sleeves. */
export const getNeckDistance = ({ x, y, z }: Vector3) =>
  hypot(1.5 - y, max(0, abs(x) - 0.15), max(0, z - 0.05) * smoothstep(abs(x), 0.2, 0.3));
const getLateralCoordinate = ({ point, normal }: Texel) =>
  abs(normal.z) > 0.6 && abs(point.x) < 0.21 ? point.x : point.z;
const getGrain = ({ u, v }: Texel, amount: number) => 1 - amount * hash(floor(u * 512), floor(v * 512));
const scaleColor = (color: number[], factor: number) => color.map((channel) => (channel / 255) * factor);
const isHem = ({ point }: Texel) =>
  abs(point.x) > 0.25 ? getNeckDistance(point) > 0.51 : point.y < 0.9 || getNeckDistance(point) < 0.095;
const getRibShade = (texel: Texel) => 0.86 + 0.08 * sin(getLateralCoordinate(texel) * 480);

const STAR_PATTERN = ['...#.#...', '...###...', '##..#..##', '.###.###.', '##..#..##', '...###...', '...#.#...'];
const YOKE_PATTERN = [
  '#',
  '.',
  '#...',
  '##.#',
  '.',
  ...STAR_PATTERN.map((row) => `${row}.`),
  '.',
  '##.#',
  '#...',
  '.',
  '#',
];
const STITCH_SIZE = 0.0105;

/** A Nordic sweater: a band of stars around the chest and arms, with dots below it. */
export const createNordicFabric =
  (backgroundColor: number[], motifColor: number[]): Fabric =>
  (texel) => {
    const [column, row] = [
      floor(getLateralCoordinate(texel) / STITCH_SIZE + 4.5),
      floor((getNeckDistance(texel.point) - 0.15) / STITCH_SIZE),
    ];
    const rowPattern = YOKE_PATTERN[row] ?? (row > 0 && row % 4 === 0 ? (row % 8 ? '#...' : '..#.') : '.');
    if (isHem(texel)) return scaleColor(backgroundColor, getRibShade(texel));
    return scaleColor(
      rowPattern[wrap(column, rowPattern.length)] === '#' ? motifColor : backgroundColor,
      getGrain(texel, 0.12),
    );
  };

export const shadeCableKnit: Fabric = (texel) => {
  if (isHem(texel)) return getRibShade(texel);
  const columnOffset = wrap(getLateralCoordinate(texel) / 0.06, 1) - 0.5;
  const cableDistance = abs(abs(columnOffset) - 0.22 * abs(sin(getNeckDistance(texel.point) * 55)));
  return (
    (0.97 - 0.22 * smoothstep(cableDistance, 0.06, 0.16) * smoothstep(0.5 - abs(columnOffset), 0.04, 0.12)) *
    getGrain(texel, 0.08)
  );
};

export const shadeStripes: Fabric = (texel) =>
  (isHem(texel) ? getRibShade(texel) : wrap(getNeckDistance(texel.point), 0.07) < 0.028 ? 0.5 : 0.97) *
  getGrain(texel, 0.1);

const getPlaidStripe = (coordinate: number) => (wrap(coordinate, 0.06) < 0.03 ? 0.27 : 0);
export const shadePlaid: Fabric = (texel) =>
  (0.98 - getPlaidStripe(getLateralCoordinate(texel)) - getPlaidStripe(getNeckDistance(texel.point))) *
  getGrain(texel, 0.06);

/** Returns 0 on the seams of a quilted jacket, and 1 midway between them. */
export const getQuiltHeight = (point: Vector3) => abs(sin((getNeckDistance(point) / 0.085) * PI)) ** 0.6;
const isZip = ({ point }: Texel) => abs(point.x) < 0.006 && point.z > 0.03;

export const shadeQuilted: Fabric = (texel) => (isZip(texel) ? 0.3 : 0.6 + 0.38 * getQuiltHeight(texel.point));

/** A ski jacket: dark shoulders and hem, and a bright band across the chest. */
export const shadePaneled: Fabric = (texel) => {
  const chevron = getNeckDistance(texel.point) + Math.min(abs(texel.point.x), 0.2) * 0.25;
  if (isZip(texel) || isHem(texel)) return 0.25;
  return (chevron < 0.25 ? 0.34 : chevron < 0.275 ? 1 : 0.88) * getGrain(texel, 0.03);
};

/** Recolors the long coat, except for the off-white fur of its collar, cuffs and hem. */
export const createFurTrimmedFabric =
  (clothColor: number[]): Fabric =>
  ({ point: { x, y, z }, baseColor }) => {
    const isTrim = y < 0.49 || abs(x) > 0.4 || y - abs(x) * 1.2 > (z > 0 ? 1.31 : 1.38);
    return isTrim && baseColor[0] > baseColor[2] ? baseColor : scaleColor(clothColor, 0.4 + 0.6 * baseColor[1]);
  };

/** Recolors the white seams of the boots to match the leather, and keeps the fleece at the top. */
export const shadeSheepskin: Fabric = ({ point, baseColor }) =>
  point.y < 0.355 && baseColor[2] > 0.4 ? scaleColor([160, 118, 62], 1) : baseColor;

/** A Gaussian centered at (±`x`, `y`) on the face, with radii `radiusX` and `radiusY` in meters. */
const getFaceMask = (point: Vector3, x: number, y: number, radiusX: number, radiusY: number) =>
  point.z > 0.09 ? Math.exp(-(((abs(point.x) - x) / radiusX) ** 2) - ((point.y - y) / radiusY) ** 2) : 0;

/** Multiplies a skin texture by `skinTone`, reddens the cheeks and nose, and darkens the eyelids. */
export const createSkinFabric =
  (skinTone: number[]): Fabric =>
  ({ point, baseColor }) => {
    const rednessMask = getFaceMask(point, 0.043, 1.54, 0.022, 0.018) + 0.6 * getFaceMask(point, 0, 1.54, 0.012, 0.012);
    const eyelidMask = getFaceMask(point, 0.033, 1.578, 0.017, 0.006);
    return baseColor.map(
      (channel, i) => channel * skinTone[i] * (1 - (i ? 0.13 : 0) * rednessMask) * (1 - 0.4 * eyelidMask),
    );
  };

/** Reduces the red channel of a brown iris. */
export const shadeIris: Fabric = ({ baseColor: [r, g, b] }) => [Math.min(r, g * 1.5), g, b];

export const shadePlain: Fabric = (texel) => 0.92 * getGrain(texel, 0.1);

export const shadeRibbed: Fabric = (texel) => (0.87 + 0.1 * sin(texel.u * 2 * PI * 48)) * getGrain(texel, 0.1);

export const shadeBanded: Fabric = (texel) => (shadeRibbed(texel) as number) * (wrap(texel.v, 0.13) < 0.05 ? 0.55 : 1);

export const shadeFur: Fabric = ({ u, v }) =>
  scaleColor([226, 208, 182], 1 - 0.3 * hash(floor(u * 200), floor(v * 24 + hash(floor(u * 200), 1))));
