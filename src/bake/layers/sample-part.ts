import { concat, gather } from '../mesh/arrays.ts';
import { getBakePrimitives, isSmallPart, mergePrimitives } from '../mesh/part-mesh.ts';
import { DOUBLE_SIDED, OPAQUE, type RasterMesh } from '../mesh/rasterizer.ts';
import { interpolateSkin, type PosedVertices, type Skin } from '../mesh/skin.ts';
import {
  computeFaceGeometry,
  computeVertexNormals,
  distributeSamples,
  getMaxEdgeLength,
  interpolateAttribute,
  type TriangleMesh,
} from '../mesh/triangles.ts';
import type { AnimatedPart } from '../poses/frames.ts';
import { computeMorphTrajectories } from '../poses/morph-trajectories.ts';

/** In millimeters. A narrower opening in a garment may be missed. */
const MAX_SAMPLE_SPACING = 18;
const MAX_SAMPLES_PER_TRIANGLE = 1024;

/** The ranges of one primitive within its part, with exclusive ends, and how it is drawn. See `BakePrimitive`. */
export interface SampledPrimitive {
  vertexStart: number;
  vertexEnd: number;
  triangleStart: number;
  triangleEnd: number;
  opaque: boolean;
  isOutline: boolean;
  polygonOffset: number;
}

/**
 * The input of layer analysis and occlusion for one part. Its attributes are per sample: the first `vertexCount` samples
 * are the vertices, and the rest are interior points of large triangles.
 */
export interface SampledPart extends TriangleMesh, RasterMesh, Skin {
  normals: Float32Array;
  primitives: SampledPrimitive[];
  /** 2 if any primitive is double-sided, otherwise 1. */
  sideCount: number;
  /** See `isSmallPart`. */
  isSmall: boolean;
  /** Triangle index of each interior sample. */
  sampleTriangles: Uint32Array;
}

export interface SamplePartJob {
  part: AnimatedPart;
  /** Weights of the part's morph targets in each occlusion pass. */
  passMorphWeights: Float32Array[];
  unitsPerMillimeter: number;
}

export interface PartSamples {
  sampledPart: SampledPart;
  /** The samples in each pass, before skinning, or null if the pass has no morph weight. */
  morphedParts: (PosedVertices | null)[];
  /** See `computeMorphTrajectories`. */
  morphTrajectories: Float32Array[];
}

export function samplePart({ part, passMorphWeights, unitsPerMillimeter }: SamplePartJob): PartSamples {
  const mesh = mergePrimitives(getBakePrimitives(part));
  const spacing = MAX_SAMPLE_SPACING * unitsPerMillimeter;
  const faces = computeFaceGeometry(mesh);
  const sampleCounts = Uint32Array.from(faces.areas, (area, t) =>
    Math.min(Math.max(area / spacing ** 2, getMaxEdgeLength(mesh, t) / spacing - 1), MAX_SAMPLES_PER_TRIANGLE),
  );
  const interior = distributeSamples(mesh, sampleCounts);
  const interiorSkin = interpolateSkin(mesh, interior);
  const appendInterior = (values: Float32Array) =>
    concat([values, interpolateAttribute(values, 3, mesh.indices, interior)]);

  const computeNormals = (surface: TriangleMesh, { normals } = computeFaceGeometry(surface)) =>
    concat([computeVertexNormals(surface), gather(normals, 3, interior.triangles)]);

  function morphSamples(weights: Float32Array): PosedVertices | null {
    if (weights.every((weight) => weight === 0)) return null;
    const positions = mesh.positions.slice();
    part.primitives.forEach(({ morphTargets }, i) => {
      weights.forEach((weight, target) => {
        const deltas = morphTargets[target].positions;
        for (let k = 0; weight !== 0 && k < deltas.length; k++)
          positions[mesh.baseVertices[i] * 3 + k] += weight * deltas[k];
      });
    });
    // A body shape barely turns the surface, but an animation may.
    const normals = part.frameMorphWeights ? computeNormals({ positions, indices: mesh.indices }) : sampledPart.normals;
    return { positions: appendInterior(positions), normals };
  }

  let triangleEnd = 0;
  const primitives = mesh.primitives.map(({ positions, indices, opaque, isOutline, polygonOffset = 0 }, i) => {
    const [vertexStart, triangleStart] = [mesh.baseVertices[i], triangleEnd];
    triangleEnd += indices.length / 3;
    const vertexEnd = vertexStart + positions.length / 3;
    return { vertexStart, vertexEnd, triangleStart, triangleEnd, opaque, isOutline, polygonOffset };
  });

  const sampledPart: SampledPart = {
    primitives,
    indices: mesh.indices,
    vertexCount: mesh.positions.length / 3,
    positions: appendInterior(mesh.positions),
    normals: computeNormals(mesh, faces),
    joints: concat([mesh.joints, interiorSkin.joints]),
    weights: concat([mesh.weights, interiorSkin.weights]),
    triangleFlags: concat(
      mesh.primitives.map(({ indices, opaque, doubleSided }) =>
        new Uint8Array(indices.length / 3).fill((opaque ? OPAQUE : 0) | (doubleSided ? DOUBLE_SIDED : 0)),
      ),
    ),
    sideCount: mesh.primitives.some(({ doubleSided }) => doubleSided) ? 2 : 1,
    isSmall: isSmallPart(mesh, unitsPerMillimeter),
    sampleTriangles: interior.triangles,
  };
  return {
    sampledPart,
    morphedParts: passMorphWeights.map(morphSamples),
    morphTrajectories: computeMorphTrajectories(part),
  };
}
