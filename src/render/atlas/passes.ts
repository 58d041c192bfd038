import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  DataTexture,
  DoubleSide,
  Group,
  InstancedBufferGeometry,
  type Material,
  Matrix3,
  Mesh,
  NoBlending,
  type Object3D,
  OneFactor,
  Points,
  Sphere,
  type Texture,
  Vector2,
  Vector4,
} from 'three';
import type { AtlasLayout, AtlasPatch, Splats, SplatUvs } from '../../bake/types.ts';
import { getUvAttributeName } from '../../utils/material-maps.ts';
import type { ShaderProgram, Uniforms } from '../shader/program.ts';
import type { AtlasMaterialInputs } from './material-inputs.ts';
import {
  type AtlasChannel,
  createResolveProgram,
  createSplatProgram,
  type SplatMode,
  type SplatVariant,
} from './programs.ts';

/** The part of rendering an atlas that differs by renderer. */
export interface AtlasBackend extends SplatMode {
  createPassMaterial(program: ShaderProgram, uniforms: Uniforms): Material;
}

/** Creates the objects that render an atlas, and owns their resources. */
export interface AtlasPasses {
  createSplatPass(channel: AtlasChannel): Object3D;
  createResolvePass(channel: AtlasChannel, sums: Texture, surfaceSums: Texture): Object3D;
  dispose(): void;
}

/** One draw: the splats of one material in one patch. */
interface SplatBatch {
  readonly geometry: BufferGeometry;
  readonly uniformValues: Readonly<Record<string, unknown>>;
  readonly variant: SplatVariant;
  /** Equal for batches that can share a material. */
  readonly materialKey: string;
}

export function createAtlasPasses(
  backend: AtlasBackend,
  { width, height, patches }: AtlasLayout,
  materialInputs: readonly AtlasMaterialInputs[],
): AtlasPasses {
  const white = Object.assign(new DataTexture(Uint8Array.of(255, 255, 255, 255)), { needsUpdate: true });
  const defaultMaps = Object.fromEntries(
    materialInputs.flatMap(({ maps }) => Object.keys(maps)).map((name) => [name, white]),
  );
  const atlasSize = { value: new Vector2(width, height) };
  const batches = patches.flatMap((patch) =>
    patch.splats.map((splats) =>
      createSplatBatch(patch, splats, materialInputs[splats.materialIndex], defaultMaps, backend.pointSize),
    ),
  );
  const fullscreenTriangle = setPositions(
    new BufferGeometry(),
    new BufferAttribute(Float32Array.of(0, 0, 2, 0, 0, 2), 2),
  );
  const resources = [white, fullscreenTriangle, ...batches.map(({ geometry }) => geometry)] as { dispose(): void }[];

  function createMaterial(program: ShaderProgram, uniforms: Uniforms, state: Partial<Material>): Material {
    const material = Object.assign(backend.createPassMaterial(program, uniforms), { depthTest: false }, state);
    resources.push(material);
    return material;
  }

  function createSplatShader(channel: AtlasChannel, { uniformValues, variant }: SplatBatch) {
    const uniforms = Object.fromEntries(Object.entries(uniformValues).map(([name, value]) => [name, { value }]));
    const program = createSplatProgram(channel, backend, variant);
    const additive = { blending: CustomBlending, blendSrc: OneFactor, blendDst: OneFactor };
    return { uniforms, material: createMaterial(program, { ...uniforms, atlasSize }, additive) };
  }

  return {
    createSplatPass(channel) {
      const shaders = new Map<string, ReturnType<typeof createSplatShader>>();
      const group = new Group();
      for (const batch of batches) {
        const shader = shaders.getOrInsertComputed(batch.materialKey, () => createSplatShader(channel, batch));
        const points = Object.assign(new Points(batch.geometry, shader.material), { frustumCulled: false });
        points.onBeforeRender = () => {
          for (const name in shader.uniforms) shader.uniforms[name].value = batch.uniformValues[name];
          if ('uniformsNeedUpdate' in shader.material) shader.material.uniformsNeedUpdate = true;
        };
        group.add(points);
      }
      return group;
    },
    createResolvePass(channel, sums, surfaceSums) {
      const uniforms = { sums: { value: sums }, surfaceSums: { value: surfaceSums } };
      // The triangle's winding depends on the renderer, as the two store rows in opposite orders.
      const state = { blending: NoBlending, side: DoubleSide };
      const material = createMaterial(createResolveProgram(channel, backend), uniforms, state);
      return Object.assign(new Mesh(fullscreenTriangle, material), { frustumCulled: false });
    },
    dispose() {
      for (const resource of resources) resource.dispose();
    },
  };
}

/** The positions are 2D, so this also sets a bounding sphere, which three would compute as NaN. */
function setPositions(geometry: BufferGeometry, positions: BufferAttribute): BufferGeometry {
  geometry.boundingSphere = new Sphere();
  return geometry.setAttribute('position', positions);
}

function createSplatBatch(
  { x, y, width, height }: AtlasPatch,
  splats: Splats,
  { maps, isSparse, ...factors }: AtlasMaterialInputs,
  defaultMaps: Readonly<Record<string, Texture>>,
  pointSize: number,
): SplatBatch {
  const geometry = Object.assign(new InstancedBufferGeometry(), { instanceCount: 4 / pointSize ** 2 });
  setPositions(geometry, new BufferAttribute(splats.patchUvs, 2, true));
  if (splats.colors) geometry.setAttribute('vertexColor', new BufferAttribute(splats.colors, 4, true));

  const variant = { hasVertexColors: splats.colors !== null, isSparse };
  const uniformValues: Record<string, unknown> = { ...factors, patchRect: new Vector4(x, y, width, height) };
  const uvAttributes = new Map<SplatUvs, BufferAttribute>();
  let materialKey = String(Object.values(variant));
  for (const [name, defaultMap] of Object.entries(defaultMaps)) {
    const map = maps[name] ?? defaultMap;
    const uvSet = (maps[name] && splats.secondaryUvs?.[getUvAttributeName(map)]) ?? splats;
    const attribute = uvAttributes.getOrInsertComputed(uvSet, () => new BufferAttribute(uvSet.sourceUvs, 2, true));
    geometry.setAttribute(`${name}Uv`, attribute);

    // The transform takes quantized UVs, and the footprint is in their units.
    const [minU, minV] = uvSet.uvRange;
    const extent = uvSet.uvRange[2] || 1;
    if (map.matrixAutoUpdate) map.updateMatrix();
    uniformValues[name] = map;
    uniformValues[`${name}Transform`] = new Matrix3(extent, 0, minU, 0, extent, minV, 0, 0, 1).premultiply(map.matrix);
    uniformValues[`${name}Footprint`] = uvSet.uvFootprint / extent;
    // WebGPURenderer generates code from these properties, and a vertex layout from which attributes share a buffer.
    materialKey += `|${[map.type, map.format, map.colorSpace, map.minFilter, map.magFilter, map.wrapS, map.wrapT]}`;
    materialKey += `,${[...uvAttributes.keys()].indexOf(uvSet)}`;
  }
  return { geometry, uniformValues, variant, materialKey };
}
