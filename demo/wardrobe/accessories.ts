import { SplineCurve, Vector2, Vector3 } from 'three';
import { hash } from '../src/random.ts';
import { createTubeSurface, type Surface, type Tube } from './surface.ts';

const { cos, sin, PI } = Math;
const X_AXIS = new Vector3(1, 0, 0);
const HEAD_CENTER = new Vector3(0, 1.583, 0.043);
const NECK_CENTER = new Vector3(0, 1.445, 0.022);

/** Returns a point on a horizontal ellipse at height `y`, with semi-axes `radius` in X and `radius * aspect` in Z. */
const getEllipsePoint = (angle: number, radius: number, y: number, aspect = 1) =>
  new Vector3(sin(angle) * radius, y, cos(angle) * radius * aspect);

function createSphere(center: Vector3, radius: number, vRange: Tube['vRange']): Tube {
  const getPoint = (angle: number, t: number) =>
    getEllipsePoint(angle, sin(t * PI) * radius, -cos(t * PI) * radius).add(center);
  return { radialSegmentCount: 10, lengthSegmentCount: 7, vRange, getPoint };
}

/** Creates a knitted hat with a folded cuff that covers the ears. */
export function createBeanie({ hasBobble }: { hasBobble: boolean }): Surface {
  const profile = [
    0.07, 0.004, 0.088, 0, 0.093, 0.008, 0.093, 0.036, 0.087, 0.044, 0.084, 0.06, 0.075, 0.085, 0.058, 0.107, 0.032,
    0.122, 0, 0.127,
  ];
  const transformToHead = (point: Vector3) => point.applyAxisAngle(X_AXIS, -0.36).add(HEAD_CENTER);
  const crown: Tube = {
    radialSegmentCount: 24,
    lengthSegmentCount: 9,
    vRange: [0, 0.8],
    getPoint: (angle, t) =>
      transformToHead(getEllipsePoint(angle, profile[2 * Math.round(t * 9)], profile[2 * Math.round(t * 9) + 1], 1.2)),
  };
  return hasBobble
    ? createTubeSurface(crown, createSphere(transformToHead(new Vector3(0, 0.156, 0)), 0.034, [0.82, 1]))
    : createTubeSurface(crown);
}

export function createEarmuffs(): Surface {
  const band: Tube = {
    radialSegmentCount: 5,
    lengthSegmentCount: 14,
    vRange: [0, 0.5],
    getPoint: (angle, t) => {
      const radius = 0.104 + cos(angle) * 0.004;
      return new Vector3(cos(t * PI) * radius * 0.9, sin(t * PI) * radius * 1.12, -sin(angle) * 0.009).add(HEAD_CENTER);
    },
  };
  const createMuff = (side: number) =>
    createSphere(new Vector3(side * 0.082, -0.025, 0).add(HEAD_CENTER), 0.038, [0.52, 1]);
  return createTubeSurface(band, createMuff(1), createMuff(-1));
}

/** Creates a torus around the neck, lower in front. `getSection` returns its radius and height at two torus angles. */
function createCollar(
  getSection: (angle: number, sectionAngle: number) => [number, number],
  vRange: Tube['vRange'],
  lengthSegmentCount = 10,
): Tube {
  const getPoint = (angle: number, t: number) =>
    getEllipsePoint(angle, ...getSection(angle, (t - 0.5) * 2 * PI), 1.12)
      .applyAxisAngle(X_AXIS, 0.36)
      .add(NECK_CENTER);
  return { radialSegmentCount: 28, lengthSegmentCount, vRange, getPoint };
}

/** Creates a scarf of two loops, optionally with an end that hangs over the chest. */
export function createScarf({ hasTail }: { hasTail: boolean }): Surface {
  const createLoop = (radius: number, y: number, phase: number, vRange: Tube['vRange']) =>
    createCollar(
      (angle, sectionAngle) => [
        radius +
          (1 - cos(angle)) * 0.005 +
          cos(sectionAngle) * 0.02 -
          sin(sectionAngle) * 0.008 +
          sin(3 * angle + phase) * 0.002,
        y + sin(sectionAngle) * 0.024 + sin(angle + phase) * 0.007,
      ],
      vRange,
      8,
    );
  const path = new SplineCurve(
    [0.095, 1.405, 0.14, 1.36, 0.172, 1.28, 0.185, 1.2, 0.182, 1.1].flatMap((z, i, coordinates) =>
      i % 2 ? [] : new Vector2(z, coordinates[i + 1]),
    ),
  );
  const tail: Tube = {
    radialSegmentCount: 10,
    lengthSegmentCount: 12,
    vRange: [0.52, 1],
    getPoint: (angle, t) => {
      const { x: z, y } = path.getPoint(t);
      return new Vector3(0.035 + t * 0.02 - sin(angle) * (0.03 + t * 0.02), y, z + cos(angle) * 0.007 * (1 - t ** 8));
    },
  };
  const loops = [createLoop(0.066, 0.022, 0, [0, 0.24]), createLoop(0.084, -0.006, 2.5, [0.26, 0.5])];
  return hasTail ? createTubeSurface(...loops, tail) : createTubeSurface(...loops);
}

/** Creates the fur trim of a lowered hood: thick behind the neck, and thin in front. */
export function createFurHood(): Surface {
  const getSection = (angle: number, sectionAngle: number): [number, number] => {
    const rearWeight = (1 - cos(angle)) / 2;
    const jitter = hash(Math.round(angle * 50), Math.round((sectionAngle + PI) * 50) % 314) * 0.008;
    const thickness = 0.018 + Math.sqrt(rearWeight) * 0.02 + jitter;
    return [0.088 + rearWeight * 0.012 + cos(sectionAngle) * thickness, -0.002 + sin(sectionAngle) * thickness];
  };
  return createTubeSurface(createCollar(getSection, [0, 1]));
}
