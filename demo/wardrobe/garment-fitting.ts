import { Vector3 } from 'three';
import { BONES, getBoneIndex } from './skeleton.ts';
import { computeNormals, createRadiusQuery, type SkinnedSurface, type Surface } from './surface.ts';

/** A surface fitted to the body. Each vertex has the skin's normal beneath it, and its height above the skin. */
export interface Garment extends SkinnedSurface {
  skinNormals: Vector3[];
  heights: number[];
}

/** Minimum distance between a garment and the one beneath it, in meters. */
const LAYER_GAP = 0.005;
/** Radius of the cylinder searched for inner vertices, in meters: about half an edge of the coarsest garment. */
const SEARCH_RADIUS = 0.016;
/** Falloff radius of a displacement, in meters. It makes both walls of a cuff or a collar move together. */
const FALLOFF_RADIUS = 0.03;

/** Returns a function that transfers skin weights, and any missing morph targets, from the body to a surface. */
export function createGarmentFitter(body: SkinnedSurface): (surface: Surface) => Garment {
  const [skinPositions] = body.shapes;
  const normals = computeNormals(body);
  const findSkinVertices = createRadiusQuery(skinPositions, 0.03);

  /**
   * Returns the nearby body vertices with normalized Gaussian weights. Adjacent layers get similar weights, so they
   * deform together. The kernel widens with distance, so the skirt of a coat follows both legs.
   */
  function computeBindings(point: Vector3): [number, number][] {
    let radius = 0.02;
    while (findSkinVertices(point, radius).length === 0) radius *= 1.4;
    const indices = findSkinVertices(point, radius + 0.018);
    const minDistance = Math.min(...indices.map((i) => skinPositions[i].distanceTo(point)));
    const kernelWidth = Math.max(0.018, minDistance * 0.5);
    const kernel = indices.map((i) =>
      Math.exp((minDistance ** 2 - skinPositions[i].distanceToSquared(point)) / kernelWidth ** 2),
    );
    const total = kernel.reduce((a, b) => a + b);
    return indices.map((i, k) => [i, kernel[k] / total]);
  }

  return (surface) => {
    const garment: Garment = {
      ...surface,
      shapes: body.shapes.map(() => []),
      weights: [],
      skinNormals: [],
      heights: [],
    };
    surface.shapes[0].forEach((point, i) => {
      const bindings = computeBindings(point);
      const interpolate = (values: Vector3[]) =>
        bindings.reduce((sum, [k, weight]) => sum.addScaledVector(values[k], weight), new Vector3());
      const skinOffset = point.clone().sub(interpolate(skinPositions));
      const weights = new Float32Array(BONES.length);
      for (const [k, weight] of bindings) {
        for (let bone = 0; bone < weights.length; bone++) weights[bone] += body.weights[k][bone] * weight;
      }
      garment.weights.push(weights);
      garment.skinNormals.push(interpolate(normals).normalize());
      garment.heights.push(skinOffset.dot(garment.skinNormals[i]));
      garment.shapes.forEach((shape, s) => {
        shape.push(surface.shapes[s]?.[i].clone() ?? interpolate(body.shapes[s]).add(skinOffset));
      });
    });
    return garment;
  };
}

/** Moves a garment toward the skin. Where `getWeight` returns 1, the result is at most `maxHeight` above it. */
export function compressGarment(garment: Garment, maxHeight: number, getWeight: (point: Vector3) => number): Garment {
  const excess = garment.heights.map((height) => Math.max(0, height - maxHeight * Math.tanh(height / maxHeight)));
  return offsetGarment(garment, (point, i) => -excess[i] * getWeight(point));
}

/** Moves each vertex along the skin's normal by the result of `getDistance`, in meters. */
export function offsetGarment(garment: Garment, getDistance: (point: Vector3, index: number) => number): Garment {
  garment.skinNormals.forEach((direction, i) => {
    const distance = getDistance(garment.shapes[0][i], i);
    for (const shape of garment.shapes) shape[i].addScaledVector(direction, distance);
  });
  return garment;
}

/** Moves all skin weight from each key of `transfers` to its value. Both are bone names. */
export function transferWeights(garment: Garment, transfers: Record<string, string>): Garment {
  for (const [from, to] of Object.entries(transfers).map((names) => names.map(getBoneIndex))) {
    for (const weights of garment.weights) {
      weights[to] += weights[from];
      weights[from] = 0;
    }
  }
  return garment;
}

/** Moves `garment` outside all of `innerGarments`, in each body shape. */
export function resolvePenetration(garment: Garment, innerGarments: Garment[]): Garment {
  const innerShapes = garment.shapes.map((_, s) => innerGarments.flatMap(({ shapes }) => shapes[s]));
  const innerNormals = innerGarments.flatMap(({ skinNormals }) => skinNormals);
  const [findInnerVertices, findGarmentVertices] = [
    createRadiusQuery(innerShapes[0], 0.03),
    createRadiusQuery(garment.shapes[0], FALLOFF_RADIUS),
  ];
  const { skinNormals } = garment;
  const points = garment.shapes[0].map((point) => point.clone());
  const scratch = new Vector3();

  const penetrationDepths = points.map((point, i) => {
    const candidates = findInnerVertices(scratch.copy(point).addScaledVector(skinNormals[i], 0.015), 0.036).filter(
      (k) =>
        innerNormals[k].dot(skinNormals[i]) > 0.5 &&
        scratch.subVectors(innerShapes[0][k], point).cross(skinNormals[i]).lengthSq() < SEARCH_RADIUS * SEARCH_RADIUS,
    );
    return garment.shapes.map((shape, s) =>
      candidates.reduce(
        (depth, k) => Math.max(depth, scratch.subVectors(innerShapes[s][k], shape[i]).dot(skinNormals[i]) + LAYER_GAP),
        0,
      ),
    );
  });

  points.forEach((point, i) => {
    const neighbors = findGarmentVertices(point, FALLOFF_RADIUS).filter(
      (k) => skinNormals[k].dot(skinNormals[i]) > 0.3,
    );
    const falloffs = neighbors.map((k) => 1 - (points[k].distanceToSquared(point) / FALLOFF_RADIUS ** 2) ** 2);
    garment.shapes.forEach((shape, s) => {
      const distance = neighbors.reduce((max, k, n) => Math.max(max, penetrationDepths[k][s] * falloffs[n]), 0);
      shape[i].addScaledVector(skinNormals[i], distance);
    });
  });
  return garment;
}
