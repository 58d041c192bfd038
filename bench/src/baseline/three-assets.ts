import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DoubleSide,
  FrontSide,
  LinearFilter,
  LinearMipmapLinearFilter,
  MeshStandardMaterial,
  Sphere,
  SRGBColorSpace,
  Vector3,
} from 'three';
import { type BaselineAsset, type BaselineLod, type IndexRange, ROUGHNESS } from './asset.ts';

/** Creates one material for each element of `asset.materials`. */
export function createMaterials({ atlas, materials }: BaselineAsset): MeshStandardMaterial[] {
  const map = Object.assign(new DataTexture(atlas.rgba, atlas.size, atlas.size), {
    colorSpace: SRGBColorSpace,
    generateMipmaps: true,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    needsUpdate: true,
  });
  return materials.map(
    ({ doubleSided, alphaTested }) =>
      new MeshStandardMaterial({
        map,
        roughness: ROUGHNESS,
        side: doubleSided ? DoubleSide : FrontSide,
        alphaTest: alphaTested ? 0.5 : 0,
      }),
  );
}

/** Creates a geometry with one group, and therefore one draw call, per range. */
export function createGeometry(
  { centerHeight, radius }: BaselineAsset,
  lod: BaselineLod,
  ranges: IndexRange[],
): BufferGeometry {
  const geometry = new BufferGeometry()
    .setAttribute('position', new BufferAttribute(lod.positions, 3))
    .setAttribute('normal', new BufferAttribute(lod.normals, 3))
    .setAttribute('uv', new BufferAttribute(lod.uvs, 2))
    .setAttribute('skinIndex', new BufferAttribute(lod.joints, 4))
    .setAttribute('skinWeight', new BufferAttribute(lod.weights, 4))
    .setIndex(Array.from(lod.indices));
  for (const { start, count, materialIndex } of ranges) geometry.addGroup(start, count, materialIndex);
  geometry.boundingSphere = new Sphere(new Vector3(0, centerHeight, 0), radius);
  return geometry;
}
