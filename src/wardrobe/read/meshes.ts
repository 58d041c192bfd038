import { Matrix4 } from 'three';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { formatNames } from '../names.ts';
import { bindMesh } from './joints.ts';
import type { Influence } from './link-scene.ts';
import type { PendingMesh } from './parts.ts';
import { readPrimitive } from './primitive.ts';
import { readSkin, type Skin } from './skin.ts';
import type { ModelPart, SourceModel } from './source-model.ts';
import { type CompactTriangles, type MaterialGroup, readTriangles } from './triangles.ts';

interface MeshWithSkin extends PendingMesh {
  /** Indexed like `materialGroups`. */
  submeshes: (CompactTriangles & Skin)[];
  /** The indices of the influences that have a non-zero weight, ascending. */
  usedInfluences: number[];
  meshToModel: Matrix4;
}

function assertInfluencesLinked({ part, influences }: PendingMesh, usedInfluences: number[]): void {
  const invalidIndex = usedInfluences.find((index) => index >= influences.length);
  if (invalidIndex !== undefined) {
    throw new Error(
      `Parka: part "${part.name}" has a skinIndex of ${invalidIndex}, but only ${influences.length} bones.`,
    );
  }
  const missingNames = usedInfluences.flatMap((i) => (influences[i].node === undefined ? [influences[i].name] : []));
  if (missingNames.length) {
    throw new Error(
      `Parka: part "${part.name}" is bound to another skeleton: the wardrobe has no bones ` +
        `${formatNames(missingNames)}. To use only the clips of its file, pass { animations }.`,
    );
  }
}

async function readTrianglesAndSkin(pendingMesh: PendingMesh, slicer: TimeSlicer): Promise<MeshWithSkin> {
  const { mesh, part, materialGroups } = pendingMesh;
  const usedIndices = new Set<number>();
  const submeshes: MeshWithSkin['submeshes'] = [];
  for (const { ranges } of materialGroups) {
    const triangles = await readTriangles(part.name, mesh.geometry, ranges, slicer);
    submeshes.push({ ...triangles, ...(await readSkin(mesh, triangles.vertices, usedIndices, slicer)) });
  }
  const usedInfluences = [...usedIndices].sort((a, b) => a - b);
  assertInfluencesLinked(pendingMesh, usedInfluences);
  return { ...pendingMesh, submeshes, usedInfluences, meshToModel: new Matrix4() };
}

/** Sets `mesh.meshToModel`, and replaces the influence indices in its skin with indices into `model.joints`. */
async function assignJoints(model: SourceModel, mesh: MeshWithSkin, slicer: TimeSlicer): Promise<void> {
  const influences = mesh.usedInfluences.map((index) => mesh.influences[index] as Influence & { node: number });
  const { meshToModel, jointIndices } = bindMesh(model.nodes, model.joints, influences);
  mesh.meshToModel = meshToModel;
  const jointByInfluence = new Uint16Array(mesh.influences.length);
  for (const [i, influence] of mesh.usedInfluences.entries()) jointByInfluence[influence] = jointIndices[i];
  for (const { joints } of mesh.submeshes) {
    await slicer.forEachChunk(joints.length, (start, end) => {
      for (let i = start; i < end; i++) joints[i] = jointByInfluence[joints[i]];
    });
  }
}

/** Records the outlines among the part's last primitives, which were read from one mesh's `materialGroups`. */
function registerOutlines({ primitives, surfaceByOutline }: ModelPart, materialGroups: MaterialGroup[]): void {
  const meshPrimitives = primitives.slice(-materialGroups.length);
  const rangeKeys = materialGroups.map(({ ranges }) => JSON.stringify(ranges));
  for (const [i, primitive] of meshPrimitives.entries()) {
    const surface = meshPrimitives.find((other, j) => !other.backSided && rangeKeys[j] === rangeKeys[i]);
    if (primitive.backSided && surface) surfaceByOutline.set(primitive, surface);
  }
}

/** Reads the geometry of one scene into its parts, and appends its joints and materials to `model`. */
export async function readMeshes(model: SourceModel, pendingMeshes: PendingMesh[], slicer: TimeSlicer): Promise<void> {
  const meshes: MeshWithSkin[] = [];
  for (const mesh of pendingMeshes)
    if (mesh.materialGroups.length) meshes.push(await readTrianglesAndSkin(mesh, slicer));

  // The mesh with the most bones defines the bind pose, and the others, such as props, are positioned in it.
  for (const mesh of meshes.toSorted((a, b) => b.usedInfluences.length - a.usedInfluences.length))
    await assignJoints(model, mesh, slicer);

  for (const { mesh, part, morphMesh, submeshes, materialGroups, meshToModel, isMirrored } of meshes) {
    for (const [i, { material }] of materialGroups.entries()) {
      if (!model.materials.includes(material)) model.materials.push(material);
      const { primitive, geometry } = await readPrimitive(
        {
          ...submeshes[i],
          partName: part.name,
          geometry: mesh.geometry,
          material,
          materialIndex: model.materials.indexOf(material),
          meshToModel,
          isMirrored,
          restWeights: morphMesh.restWeights,
          morphAttributeIndices: part.morphNames.map((name) => morphMesh.morphNames.indexOf(name)),
        },
        slicer,
      );
      part.primitives.push(primitive);
      part.geometries.push(geometry);
      part.renderOrders.push(mesh.renderOrder);
    }
    registerOutlines(part, materialGroups);
  }
}
