import type { BakedVertexAnimationManager } from '@babylonjs/core/BakedVertexAnimation/bakedVertexAnimationManager.js';
import type { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Frustum } from '@babylonjs/core/Maths/math.frustum.js';
import { Matrix, type Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VertexData } from '@babylonjs/core/Meshes/mesh.vertexData.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { BAKED_FRAME_RATE, type BaselineAsset, type BaselineLod } from '../baseline/asset.ts';
import { createLodSelector, type DistanceLod } from '../baseline/lod-selection.ts';
import type { Agents } from '../scene/agents.ts';

const ANIMATION_ATTRIBUTE = 'bakedVertexAnimationSettingsInstanced';

/** The resources that the meshes of all LODs share. */
export interface SharedResources {
  material: Material;
  skeleton: Skeleton;
  bakedVertexAnimationManager: BakedVertexAnimationManager;
}

function createMesh(
  { positions, normals, uvs, joints, weights, indices, mergedRanges }: BaselineLod,
  shared: SharedResources,
): Mesh {
  const mesh = new Mesh('', shared.material.getScene());
  const attributes = { positions, normals, uvs, matricesIndices: Float32Array.from(joints), matricesWeights: weights };
  Object.assign(new VertexData(), attributes, { indices: Array.from(indices) }).applyToMesh(mesh);
  mesh.releaseSubMeshes();
  for (const { materialIndex, start, count } of mergedRanges)
    SubMesh.CreateFromIndices(materialIndex, start, count, mesh);
  mesh.sideOrientation = Material.CounterClockWiseSideOrientation;
  mesh.freezeWorldMatrix();
  return Object.assign(mesh, shared, {
    alwaysSelectAsActiveMesh: true,
    doNotSyncBoundingInfo: true,
    receiveShadows: true,
  });
}

/** Babylon.js has no culling or LODs for thin instances, so this culls them and sorts them into one mesh per LOD. */
export function createLodBuckets(asset: BaselineAsset, lods: DistanceLod[], shared: SharedResources, agents: Agents) {
  const { count, positions, headings, phases } = agents;
  const frameCount = asset.bakedFrames.length;
  const buckets = lods.map(({ lod }) => {
    const mesh = createMesh(lod, shared);
    const matrices = Float32Array.from({ length: count * 16 }, (_, i) => Number((i % 16) % 5 === 0));
    const animationParams = Float32Array.from(
      { length: count * 4 },
      (_, i) => [0, frameCount - 1, 0, BAKED_FRAME_RATE][i % 4],
    );
    mesh.thinInstanceSetBuffer('matrix', matrices, 16, false);
    mesh.thinInstanceSetBuffer(ANIMATION_ATTRIBUTE, animationParams, 4, false);
    return { mesh, matrices, animationParams, instanceCount: 0 };
  });
  const selectLod = createLodSelector(lods);
  const planes = Frustum.GetPlanes(Matrix.Identity());
  const { centerHeight, radius } = asset;

  function updateInstances(viewProjection: Matrix, { x: eyeX, y: eyeY, z: eyeZ }: Vector3): void {
    Frustum.GetPlanesToRef(viewProjection, planes);
    const coefficients = Float64Array.from(planes.reverse().flatMap((plane) => plane.asArray()));
    for (const bucket of buckets) bucket.instanceCount = 0;

    for (let i = 0; i < count; i++) {
      const x = positions[i * 3];
      const y = positions[i * 3 + 1] + centerHeight;
      const z = positions[i * 3 + 2];
      let k = 0;
      while (
        k < 24 &&
        coefficients[k] * x + coefficients[k + 1] * y + coefficients[k + 2] * z + coefficients[k + 3] > -radius
      )
        k += 4;
      if (k < 24) continue;

      const bucket = buckets[selectLod(x - eyeX, y - eyeY, z - eyeZ)];
      const { matrices } = bucket;
      const offset = bucket.instanceCount * 16;
      const sine = Math.sin(headings[i]);
      matrices[offset] = matrices[offset + 10] = Math.cos(headings[i]);
      matrices[offset + 2] = -sine;
      matrices[offset + 8] = sine;
      matrices[offset + 12] = x;
      matrices[offset + 13] = y - centerHeight;
      matrices[offset + 14] = z;
      bucket.animationParams[bucket.instanceCount++ * 4 + 2] = phases[i] * frameCount;
    }

    for (const { mesh, instanceCount } of buckets) {
      mesh.isVisible = instanceCount > 0;
      if (instanceCount === 0) continue;
      mesh.thinInstanceCount = instanceCount;
      mesh.thinInstanceBufferUpdated('matrix');
      mesh.thinInstanceBufferUpdated(ANIMATION_ATTRIBUTE);
    }
  }
  return { meshes: buckets.map(({ mesh }) => mesh), updateInstances };
}
