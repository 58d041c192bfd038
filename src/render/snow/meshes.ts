import { type BufferGeometry, Float32BufferAttribute, type Material, Mesh } from 'three';
import { internalMeshes } from '../../utils/internal-meshes.ts';

const QUAD_INDICES = [0, 1, 2, 2, 1, 3];

/** Gives `geometry` unit quads. The Z of a vertex is the index of its quad. */
export function addQuads<T extends BufferGeometry>(geometry: T, quadCount: number): T {
  const quads = Array.from({ length: quadCount }, (_, quad) => quad);
  const positions = quads.flatMap((quad) => [0, 0, quad, 1, 0, quad, 0, 1, quad, 1, 1, quad]);
  geometry.setAttribute('position', new Float32BufferAttribute(positions, 3));
  return geometry.setIndex(quads.flatMap((quad) => QUAD_INDICES.map((index) => quad * 4 + index)));
}

/** Creates a mesh whose vertices a shader positions, so that it is neither frustum culled nor raycast. */
export function createInternalMesh(geometry: BufferGeometry, material: Material): Mesh {
  const mesh = new Mesh(geometry, material);
  mesh.frustumCulled = mesh.matrixAutoUpdate = false;
  mesh.raycast = () => {};
  internalMeshes.add(mesh);
  return mesh;
}

/** Skips `mesh` in passes that set `scene.overrideMaterial`, such as ambient occlusion, which would draw it opaque. */
export function hideFromOverrideMaterial(mesh: Mesh): void {
  mesh.onBeforeRender = (_renderer, scene, _camera, geometry) => {
    geometry.drawRange.count = scene.overrideMaterial ? -1 : Number.POSITIVE_INFINITY;
  };
}
