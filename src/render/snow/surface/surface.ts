import {
  type BufferGeometry,
  Group,
  type Material,
  type Mesh,
  MeshStandardMaterial,
  type Object3D,
  type Sphere,
  type Texture,
  Vector3,
  Vector4,
} from 'three';
import { createMaterialProxy } from '../../compat/material-proxy.ts';
import { releaseMesh } from '../../compat/mesh-proxy.ts';
import type { ShaderProgram } from '../../shader/program.ts';
import type { SnowRenderContext } from '../context.ts';
import type { SnowRenderInputs } from '../inputs.ts';
import { MATERIAL_PRESETS } from '../material-presets.ts';
import { createInternalMesh } from '../meshes.ts';
import { addColorMap, SURFACE_PROGRAMS } from '../programs.ts';
import { splitIntoChunks } from './chunks.ts';
import { createFarFieldGeometry } from './far-field-geometry.ts';
import { createRingGeometry } from './ring-geometry.ts';

// Top to bottom, before the application's ground, so that the depth test rejects what each layer covers.
const RING_RENDER_ORDER = -2;
const FAR_FIELD_RENDER_ORDER = -1;

export interface Surface {
  /** The ring mesh, and the group of far-field chunks. */
  readonly objects: readonly Object3D[];
  /** The material that their materials are proxies of. */
  readonly material: Material;
  /** Call after the ground changes. */
  rebuildFarField(): void;
  /** Call after the `groundTranslation` uniform changes. */
  updateBounds(): void;
}

export function createSurface(
  { backend, uniforms, resources }: SnowRenderContext,
  { settings, terrain }: Pick<SnowRenderInputs, 'settings' | 'terrain'>,
): Surface {
  const { color, roughness } = MATERIAL_PRESETS[settings.kind];
  const material = settings.material ?? resources.track(new MeshStandardMaterial({ color, roughness }));
  const { map } = material as { map?: Texture | null };
  const colorMapUniforms = map && {
    colorMap: { value: map },
    colorMapTransform: { value: new Vector4(map.repeat.x, map.repeat.y, map.offset.x, map.offset.y) },
  };

  function createMeshFactory(program: ShaderProgram, renderOrder: number): (geometry: BufferGeometry) => Mesh {
    // The program applies the color map, so the material must not.
    const proxy = Object.assign(resources.track(createMaterialProxy(material)), map && { map: null });
    const patch = resources.track(
      backend.patchMaterial(proxy, map ? addColorMap(program) : program, { ...uniforms, ...colorMapUniforms }),
    );
    return (geometry) => {
      const mesh = createInternalMesh(geometry, proxy);
      patch.attach(mesh);
      return Object.assign(mesh, { name: program.name, renderOrder, castShadow: true, receiveShadow: true });
    };
  }

  const createRingMesh = createMeshFactory(SURFACE_PROGRAMS.rings, RING_RENDER_ORDER);
  const createChunkMesh = createMeshFactory(SURFACE_PROGRAMS.farField, FAR_FIELD_RENDER_ORDER);
  const rings = createRingMesh(resources.track(createRingGeometry(uniforms.gridParams.value)));
  const farField = new Group();
  let chunks: Mesh[] = [];
  /** The translation that the chunks' bounding spheres include. */
  const boundsTranslation = new Vector3();

  function disposeChunks(): void {
    for (const chunk of chunks) {
      chunk.geometry.dispose();
      releaseMesh(chunk);
    }
    farField.clear();
  }

  function rebuildFarField(): void {
    disposeChunks();
    chunks = splitIntoChunks(createFarFieldGeometry(terrain.ground, terrain.vertexOffsets)).map(createChunkMesh);
    for (const chunk of chunks) farField.add(Object.assign(chunk, { frustumCulled: true }));
    boundsTranslation.set(0, 0, 0);
    updateBounds();
  }

  function updateBounds(): void {
    const translation = uniforms.groundTranslation.value;
    if (boundsTranslation.equals(translation)) return;
    for (const { geometry } of chunks)
      (geometry.boundingSphere as Sphere).center.sub(boundsTranslation).add(translation);
    boundsTranslation.copy(translation);
  }

  resources.track({ dispose: disposeChunks });
  rebuildFarField();
  return { objects: [rings, farField], material, rebuildFarField, updateBounds };
}
