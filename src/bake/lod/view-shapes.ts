/** Applies morph animation to the meshes that `OutfitRenderer` measures. A clip may never show a part's base shape. */
import { gather } from '../mesh/arrays.ts';
import type { PosedVertices } from '../mesh/skin.ts';
import { GOLDEN_RATIO_CONJUGATE } from '../mesh/triangles.ts';
import { getLodMorphs } from '../morphs.ts';
import { type AnimatedPart, getFrameMorphWeights } from '../poses/frames.ts';
import type { LodMesh, SourcePrimitive } from '../types.ts';
import { type MeasuredMesh, VIEW_COUNT } from './outfit-renderer.ts';
import { addMorphDeltas } from './reference-shape.ts';

/** The linear value of sRGB 0.5. */
const MIDDLE_GRAY = 0.214;

/** Returns a frame for each view, among those in which one of `parts` has a morph weight. Empty if there is none. */
export function selectViewFrames(parts: AnimatedPart[]): number[] {
  const activeFrames = new Set<number>();
  for (const { frameMorphWeights, morphNames } of parts) {
    for (let i = 0; frameMorphWeights && i < frameMorphWeights.length; i++)
      if (frameMorphWeights[i] !== 0) activeFrames.add(Math.floor(i / morphNames.length));
  }
  const frames = [...activeFrames];
  // A low-discrepancy sequence does not alias with the period of a gait.
  const selectFrame = (view: number) => frames[Math.floor(((view * GOLDEN_RATIO_CONJUGATE) % 1) * frames.length)];
  return frames.length > 0 ? Array.from({ length: VIEW_COUNT }, (_, view) => selectFrame(view)) : [];
}

/** `mesh` is a LOD of `part.primitives[primitive]`. The result omits the fitted deltas, which are costly to clone. */
export function createMeasuredMesh(
  mesh: LodMesh,
  part: AnimatedPart,
  primitive: number,
  viewFrames: number[],
): MeasuredMesh {
  const source = part.primitives[primitive];
  // A per-part LOD does not store the normals that flat shading uses, so only the coverage is compared.
  const baseShape = {
    positions: mesh.positions,
    normals: source.flatShaded ? new Float32Array(mesh.normals.length) : mesh.normals,
  };
  const viewShapes = viewFrames.map((frame) => applyMorphs(baseShape, mesh, source, getFrameMorphWeights(part, frame)));
  return { ...mesh, ...baseShape, morphs: undefined, viewShapes, colorIds: computeColorIds(mesh, source, primitive) };
}

/** Distinguishes the primitive, and whether each channel of the vertex color is dark or light. */
function computeColorIds({ sourceVertices }: LodMesh, { colors }: SourcePrimitive, primitive: number): Uint16Array {
  return Uint16Array.from(sourceVertices, (vertex) => {
    let id = primitive;
    for (let k = 0; k < 3; k++) id = (id << 1) | Number(colors !== null && colors[vertex * 4 + k] > MIDDLE_GRAY);
    return id;
  });
}

function applyMorphs(
  shape: PosedVertices,
  mesh: LodMesh,
  source: SourcePrimitive,
  weights: Float32Array,
): PosedVertices {
  const { deltaIndices, targets } = getLodMorphs(mesh, source);
  const [positions, normals] = [shape.positions.slice(), shape.normals.slice()];
  weights.forEach((weight, target) => {
    if (weight === 0) return;
    const deltas = targets[target];
    addMorphDeltas(positions, gather(deltas.positions, 3, deltaIndices), weight);
    if (deltas.normals && !source.flatShaded) addMorphDeltas(normals, gather(deltas.normals, 3, deltaIndices), weight);
  });
  return { positions, normals };
}
