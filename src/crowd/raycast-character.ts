// Intersection tests run in ray space, where the ray leaves the origin along +Z and hits a triangle that covers (0, 0).
import { BackSide, FrontSide, Matrix4, type Raycaster, Triangle, Vector3 } from 'three';
import { getLodMorphs } from '../bake/morphs.ts';
import { AFFINE_SIZE, multiplyAffine } from '../bake/pose.ts';
import type { Lod, LodMesh } from '../bake/types.ts';
import type { ComponentAccess } from '../components/index.ts';
import { writeAffine } from '../math/affine.ts';
import { getWorldMatrix } from '../math/transform.ts';
import { LIMITS } from '../utils/limits.ts';
import { ensureCapacity } from '../utils/typed-arrays.ts';
import { applyVisibility, getPartState } from './animation/animated-outfits.ts';
import { type PoseComponents, writePose } from './animation/pose-evaluation.ts';
import type { CrowdAsset, Submesh } from './asset.ts';
import { type AppearanceBuffer, getMorphWeight } from './outfit/appearance-buffer.ts';
import { getExtraDepthOffsets } from './outfit/depth-offsets.ts';
import { getGroupStart, getVisibleGroupMask, getVisibleParts } from './outfit/outfit-rules.ts';
import type { WardrobeResources } from './wardrobe-resources.ts';

interface CharacterHit {
  distance: number;
  point: Vector3;
  normal: Vector3;
  part: string;
}

interface ActiveMorph {
  deltas: Float32Array;
  deltaIndices: Uint32Array;
  weight: number;
}

/** A ray tests the character's current LOD, clamped to the LODs for these screen heights in pixels. */
const MAX_RAYCAST_HEIGHT = 400;
const MIN_RAYCAST_HEIGHT = 40;

const ORIGIN = new Vector3();
const UP = new Vector3(0, 1, 0);

const visibleParts = new Uint16Array(LIMITS.parts + 1);
const rayToWorld = new Matrix4();
const modelToRay = new Matrix4();
const modelToRayAffine = new Float32Array(AFFINE_SIZE);
const worldMatrix = new Matrix4();
const triangle = new Triangle();
let pose = new Float32Array(0);
// In ray space.
let jointMatrices = new Float32Array(0);
let skinnedPositions = new Float32Array(0);

/** Returns the nearest intersection of the ray with one character, or null. */
export function raycastCharacter(
  components: PoseComponents & ComponentAccess<'Outfit' | 'Appearance' | 'LODState'>,
  { asset, rules, outfits, appearances }: Pick<WardrobeResources, 'asset' | 'rules' | 'outfits' | 'appearances'>,
  entityIndex: number,
  { ray, near, far }: Raycaster,
): CharacterHit | null {
  const { Transform, Outfit, Appearance, LODState } = components;
  const { lods, materials, sourceParts } = asset.data;
  const lod = clampRaycastLod(lods, LODState.level[entityIndex]);
  const { depthStep } = lods[lod];
  const depthScale = Math.abs(Transform.scale[entityIndex * 3 + 1]);
  rayToWorld.lookAt(ray.direction, ORIGIN, UP).setPosition(ray.origin);
  modelToRay.copy(rayToWorld).invert();
  modelToRay.multiply(getWorldMatrix(worldMatrix, Transform, entityIndex));
  const characterWinding = Math.sign(modelToRay.determinant());
  evaluatePoseInRaySpace(components, asset, entityIndex);
  const partState = asset.hasPartStates ? getPartState(components, asset, entityIndex) : null;
  const outfitId = Outfit.id[entityIndex];
  getVisibleParts(
    visibleParts,
    rules,
    outfits,
    partState ? applyVisibility({ rules, outfits }, outfitId, partState) : outfitId,
  );

  let hit: CharacterHit | null = null;
  let hitDepth = Number.POSITIVE_INFINITY;
  for (let i = 1; i <= visibleParts[0]; i++) {
    const winding = partState?.mirroredParts.includes(visibleParts[i]) ? -characterWinding : characterWinding;
    for (const submesh of asset.submeshesByPart[visibleParts[i]]) {
      const { indices, groupEndOffsets, depthOffsetSteps } = submesh.meshes[lod];
      const groupMask = getVisibleGroupMask(rules, submesh, lod, visibleParts);
      if (groupMask === 0) continue;
      const extraDepthOffsets = getExtraDepthOffsets(asset.data, rules.layerIndices, lod, submesh.meshes[lod]);
      const { side } = materials[submesh.source.materialIndex];
      const culledSign = winding * (side === FrontSide ? 1 : side === BackSide ? -1 : 0);
      skinVertices(submesh.meshes[lod], getActiveMorphs(appearances, Appearance.look[entityIndex], submesh, lod));

      for (let group = 0; group < groupEndOffsets.length; group++) {
        if (((groupMask >> group) & 1) === 0) continue;
        for (let offset = getGroupStart(groupEndOffsets, group) * 3; offset < groupEndOffsets[group] * 3; offset += 3) {
          const distance = intersectTriangle(skinnedPositions, indices, offset, culledSign);
          // Apply the depth offset, so that the ray hits the layer that is drawn on top.
          const vertex = indices[offset];
          const depthOffset = depthOffsetSteps[vertex] * depthStep + (extraDepthOffsets?.[vertex] ?? 0);
          const depth = distance - depthOffset * depthScale;
          if (!(distance >= near && distance <= far && depth < hitDepth)) continue;
          hitDepth = depth;
          const point = ray.at(distance, new Vector3());
          const normal = computeWorldNormal(indices, offset).multiplyScalar(winding);
          hit = { distance, point, normal, part: sourceParts[submesh.part].name };
        }
      }
    }
  }
  return hit;
}

function clampRaycastLod(lods: readonly Lod[], lod: number): number {
  const minLod = lods.findIndex(({ screenHeight }) => screenHeight <= MAX_RAYCAST_HEIGHT);
  const maxLod = lods.findLastIndex(({ screenHeight }) => screenHeight >= MIN_RAYCAST_HEIGHT);
  return Math.max(minLod, Math.min(maxLod, lod));
}

/** Sets `pose` and `jointMatrices`. */
function evaluatePoseInRaySpace(components: PoseComponents, asset: CrowdAsset, entityIndex: number): void {
  const length = asset.data.rig.jointNodes.length * AFFINE_SIZE;
  pose = ensureCapacity(pose, asset.morphLayout.poseTexelCount * 4);
  jointMatrices = ensureCapacity(jointMatrices, length);
  writePose(pose, 0, components, asset, entityIndex);
  writeAffine(modelToRayAffine, 0, modelToRay);
  for (let offset = 0; offset < length; offset += AFFINE_SIZE) {
    multiplyAffine(jointMatrices, offset, modelToRayAffine, 0, pose, offset);
  }
}

/** Returns the submesh's morph targets whose sum of animated and per-character weights is not 0. */
function getActiveMorphs(
  appearances: AppearanceBuffer,
  handle: number,
  { part, source, meshes }: Submesh,
  lod: number,
): ActiveMorph[] {
  const { deltaIndices, targets } = getLodMorphs(meshes[lod], source);
  const activeMorphs: ActiveMorph[] = [];
  for (const { group, morphs, poseTexel } of appearances.morphLayout.groupsByPart[part]) {
    morphs.forEach((target, i) => {
      const weight = pose[poseTexel * 4 + i] + getMorphWeight(appearances, handle, group * 4 + i);
      if (target >= 0 && weight !== 0) activeMorphs.push({ deltas: targets[target].positions, deltaIndices, weight });
    });
  }
  return activeMorphs;
}

/** Sets `skinnedPositions`. */
function skinVertices({ positions, joints, weights, sourceVertices }: LodMesh, morphs: ActiveMorph[]): void {
  skinnedPositions = ensureCapacity(skinnedPositions, positions.length);
  // Locals are faster than module variables in the loops.
  const [target, m] = [skinnedPositions, jointMatrices];
  target.set(positions);
  for (const { deltas, deltaIndices, weight } of morphs) {
    for (let vertex = 0; vertex < sourceVertices.length; vertex++) {
      for (let i = 0; i < 3; i++) target[vertex * 3 + i] += deltas[deltaIndices[vertex] * 3 + i] * weight;
    }
  }
  for (let vertex = 0; vertex < sourceVertices.length; vertex++) {
    const x = target[vertex * 3];
    const y = target[vertex * 3 + 1];
    const z = target[vertex * 3 + 2];
    let sumX = 0;
    let sumY = 0;
    let sumZ = 0;
    for (let i = vertex * 4; i < vertex * 4 + 4 && weights[i] > 0; i++) {
      const offset = joints[i] * AFFINE_SIZE;
      sumX += (m[offset] * x + m[offset + 1] * y + m[offset + 2] * z + m[offset + 3]) * weights[i];
      sumY += (m[offset + 4] * x + m[offset + 5] * y + m[offset + 6] * z + m[offset + 7]) * weights[i];
      sumZ += (m[offset + 8] * x + m[offset + 9] * y + m[offset + 10] * z + m[offset + 11]) * weights[i];
    }
    target[vertex * 3] = sumX;
    target[vertex * 3 + 1] = sumY;
    target[vertex * 3 + 2] = sumZ;
  }
}

/** Returns the distance to the triangle at `offset`; NaN if the ray misses, or its area has the sign of `culledSign`. */
function intersectTriangle(positions: Float32Array, indices: Uint32Array, offset: number, culledSign: number): number {
  const a = indices[offset] * 3;
  const b = indices[offset + 1] * 3;
  const c = indices[offset + 2] * 3;
  const u = positions[b] * positions[c + 1] - positions[c] * positions[b + 1];
  const v = positions[c] * positions[a + 1] - positions[a] * positions[c + 1];
  const w = positions[a] * positions[b + 1] - positions[b] * positions[a + 1];
  if (u * v < 0 || v * w < 0 || w * u < 0 || (u + v + w) * culledSign > 0) return Number.NaN;
  return (u * positions[a + 2] + v * positions[b + 2] + w * positions[c + 2]) / (u + v + w);
}

function computeWorldNormal(indices: Uint32Array, offset: number): Vector3 {
  triangle.a.fromArray(skinnedPositions, indices[offset] * 3);
  triangle.b.fromArray(skinnedPositions, indices[offset + 1] * 3);
  triangle.c.fromArray(skinnedPositions, indices[offset + 2] * 3);
  return triangle.getNormal(new Vector3()).transformDirection(rayToWorld);
}
