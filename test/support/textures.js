import * as THREE from 'three';

/** Returns a mipmapped, linear texture. `getTexel(u, v)` returns up to four channels from 0 to 1; the rest are 1. */
export function createProceduralTexture(getTexel, { size = 32, ...parameters } = {}) {
  const data = new Uint8ClampedArray(size * size * 4).fill(255);
  for (let i = 0; i < size * size; i++) {
    const texel = getTexel(((i % size) + 0.5) / size, (Math.floor(i / size) + 0.5) / size);
    data.set(
      texel.map((value) => value * 255),
      i * 4,
    );
  }
  const filters = { generateMipmaps: true, magFilter: THREE.LinearFilter, minFilter: THREE.LinearMipmapLinearFilter };
  return Object.assign(new THREE.DataTexture(new Uint8Array(data), size, size), filters, parameters, {
    needsUpdate: true,
  });
}

/** Returns 64 dark vertical strands that cover the fraction `coverage` of the texture. */
export const createStrandTexture = (coverage) =>
  createProceduralTexture((u) => [0.02, 0.01, 0, Number((u * 64) % 1 < coverage)], { size: 256 });

/** Returns a normal map of `waveCount` horizontal waves, whose steepest normals are tilted by `maxTilt` radians. */
export const createWaveNormalMap = (waveCount, maxTilt) =>
  createProceduralTexture(
    (_, v) => {
      const tilt = maxTilt * Math.sin(2 * Math.PI * waveCount * v);
      return [0.5, 0.5 + 0.5 * Math.sin(tilt), 0.5 + 0.5 * Math.cos(tilt)];
    },
    { size: 128 },
  );
