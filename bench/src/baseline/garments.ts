import { DoubleSide, type Mesh, type MeshStandardMaterial, type Object3D, type SkinnedMesh, Vector3 } from 'three';
import type { Appearance } from '../../../demo/src/outfits.ts';
import { createReferenceModel, type ReferenceModel } from '../../../src/inspect/reference-model.ts';
import type { CharacterSet } from '../scene/character-set.ts';
import type { MaterialFlags, SkinnedGeometry } from './asset.ts';
import { getJoints } from './rig.ts';

/** One mesh of an outfit. */
export interface Garment extends SkinnedGeometry {
  material: MeshStandardMaterial;
  flags: MaterialFlags;
}

/**
 * Creates three.js meshes for an appearance, at the source's scale: in the rest pose, or `time` seconds into the walk.
 */
export function createOutfitModel(
  { source, wardrobe }: CharacterSet,
  { outfit, tints, shape }: Appearance,
  time?: number,
): ReferenceModel {
  const clipIndex = time === undefined ? -1 : source.animations.indexOf(source.walkClip);
  const createModel = (partNames: string[]) =>
    createReferenceModel(
      [source],
      wardrobe.data,
      wardrobe.parts.map(({ name }) => partNames.includes(name)),
      clipIndex,
      time ?? 0,
    );
  const model = createModel(outfit);
  // Clones keep their uuids, so a model with a single part identifies the meshes of that part.
  const tintsByUuid = new Map(
    Object.entries(tints).flatMap(([part, tint]) => createModel([part]).meshes.map(({ uuid }) => [uuid, tint])),
  );

  for (const mesh of model.meshes) {
    const material = (mesh.material as MeshStandardMaterial).clone();
    material.color.multiply(material.color.clone().set(tintsByUuid.get(mesh.uuid) ?? 0xffffff));
    mesh.material = material;
    mesh.geometry = mesh.geometry.clone();
    for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
      if (name in shape && mesh.morphTargetInfluences) mesh.morphTargetInfluences[index] = shape[name];
    }
  }
  return model;
}

/** Reads a mesh in its current pose, with morph targets applied. `nodes` are the nodes of the rig. */
export function readGarment(mesh: Mesh, nodes: Object3D[]): Garment {
  const { geometry, matrixWorld } = mesh;
  if (!geometry.hasAttribute('normal')) geometry.computeVertexNormals();
  const { position, normal, uv, skinIndex, skinWeight } = geometry.attributes;
  const skinnedMesh = (mesh as SkinnedMesh).isSkinnedMesh ? (mesh as SkinnedMesh) : null;
  const joints = getJoints(mesh).map((node) => nodes.indexOf(node));
  const createAttribute = (itemSize: number, getValue: (vertex: number, component: number) => number) =>
    Float32Array.from({ length: position.count * itemSize }, (_, i) =>
      getValue(Math.floor(i / itemSize), i % itemSize),
    );

  const positions = new Float32Array(position.count * 3);
  const normals = new Float32Array(position.count * 3);
  const [base, tip] = [new Vector3(), new Vector3()];
  for (let i = 0; i < position.count; i++) {
    mesh
      .getVertexPosition(i, base)
      .applyMatrix4(matrixWorld)
      .toArray(positions, i * 3);
    tip.fromBufferAttribute(normal, i).add(base.fromBufferAttribute(position, i));
    for (const point of [base, tip]) (skinnedMesh?.applyBoneTransform(i, point) ?? point).applyMatrix4(matrixWorld);
    tip
      .sub(base)
      .normalize()
      .toArray(normals, i * 3);
  }

  const material = mesh.material as MeshStandardMaterial;
  return {
    positions,
    normals,
    uvs: createAttribute(2, (i, k) => uv?.getComponent(i, k) ?? 0),
    joints: Uint16Array.from(createAttribute(4, (i, k) => joints[skinnedMesh ? skinIndex.getComponent(i, k) : 0])),
    weights: createAttribute(4, (i, k) => (skinnedMesh ? skinWeight.getComponent(i, k) : Number(k === 0))),
    indices: Uint32Array.from(geometry.index?.array ?? createAttribute(1, (i) => i)),
    material,
    flags: { doubleSided: material.side === DoubleSide, alphaTested: material.alphaTest > 0 || material.transparent },
  };
}
