import type { SkinnedGeometry, SourcePart, SourcePrimitive } from '../types.ts';
import { concat } from './arrays.ts';
import { computeBounds } from './triangles.ts';

/** A primitive without the attributes that only rendering needs. */
export interface BakePrimitive extends Omit<SourcePrimitive, 'morphTargets' | 'tangents'> {
  /** True for an inverted-hull outline. Merged LODs omit it. */
  isOutline: boolean;
  /** True if it lies on another primitive of its part. */
  isDecal: boolean;
}

/** All primitives of a part as one mesh, so that simplification opens no cracks between materials. */
export interface PartMesh extends SkinnedGeometry {
  primitives: BakePrimitive[];
  /** Index of each primitive's first vertex. */
  baseVertices: number[];
  /** Primitive index of each vertex. */
  vertexPrimitives: Uint16Array;
}

/** Moves an outline or a decal by a few float32 ULPs, so that it is not welded to the surface that it duplicates. */
const UNWELD_SCALE = 1 + 2 ** -21;
/** In millimeters. */
export const MAX_SMALL_PART_EXTENT = 140;

export function getBakePrimitives({ primitives }: SourcePart, decalPrimitives: number[] = []): BakePrimitive[] {
  const hasFrontFaces = primitives.some(({ backSided }) => !backSided);
  return primitives.map(({ morphTargets, tangents, backSided = false, ...primitive }, i) => {
    // A textured part with only back faces is a garment with inverted winding, not an outline.
    const isOutline = backSided && (hasFrontFaces || !primitive.textured);
    return {
      ...primitive,
      isOutline,
      isDecal: decalPrimitives.includes(i),
      doubleSided: primitive.doubleSided || backSided,
    };
  });
}

export function mergePrimitives(primitives: BakePrimitive[]): PartMesh {
  let vertexCount = 0;
  const baseVertices = primitives.map(({ positions }) => {
    vertexCount += positions.length / 3;
    return vertexCount - positions.length / 3;
  });
  return {
    primitives,
    baseVertices,
    vertexPrimitives: concat(primitives.map(({ positions }, i) => new Uint16Array(positions.length / 3).fill(i))),
    positions: concat(
      primitives.map(({ positions, isOutline, isDecal }) =>
        isOutline || isDecal ? positions.map((value) => value * UNWELD_SCALE) : positions,
      ),
    ),
    normals: concat(primitives.map(({ normals }) => normals)),
    uvs: concat(primitives.map(({ uvs }) => uvs)),
    joints: concat(primitives.map(({ joints }) => joints)),
    weights: concat(primitives.map(({ weights }) => weights)),
    indices: concat(primitives.map(({ indices }, i) => indices.map((vertex) => vertex + baseVertices[i]))),
  };
}

export const getTrianglePrimitive = (mesh: PartMesh, t: number): BakePrimitive =>
  mesh.primitives[mesh.vertexPrimitives[mesh.indices[t * 3]]];

/** True for parts such as eyes, teeth and buttons, which are embedded in other parts and are not a clothing layer. */
export const isSmallPart = ({ positions }: PartMesh, unitsPerMillimeter: number): boolean =>
  computeBounds([positions], 3).extent < MAX_SMALL_PART_EXTENT * unitsPerMillimeter;
