import * as THREE from 'three';

/** Returns a named, unskinned mesh with a material, an array of materials, or a Lambert material from parameters. */
export function createProp(name, geometry, materialOrParameters = {}) {
  const material =
    materialOrParameters.isMaterial || Array.isArray(materialOrParameters)
      ? materialOrParameters
      : new THREE.MeshLambertMaterial(materialOrParameters);
  return Object.assign(new THREE.Mesh(geometry, material), { name });
}

/** Returns a wardrobe source with no clips. */
export const createStaticSource = (...meshes) => ({ scene: new THREE.Group().add(...meshes), animations: [] });

/** Returns a vertical cylinder at the center of a character 1.8 units tall. */
export const createTubeGeometry = (radius, { height = 1.8, open = false, thetaStart = 0 } = {}) =>
  new THREE.CylinderGeometry(radius, radius, height, 48, 12, open, thetaStart).translate(0, 0.9, 0);

export const createSphereGeometry = (radius, x, y, z) => new THREE.SphereGeometry(radius, 32, 24).translate(x, y, z);

/** Returns an sRGB texture. `getTexel(u, v)` returns four bytes. */
export function createTexture(size, getTexel) {
  const texels = Array.from({ length: size * size }, (_, i) =>
    getTexel(((i % size) + 0.5) / size, (Math.floor(i / size) + 0.5) / size),
  );
  return Object.assign(new THREE.DataTexture(new Uint8Array(texels.flat()), size, size), {
    colorSpace: THREE.SRGBColorSpace,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}
