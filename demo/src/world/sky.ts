import { BackSide, Color, MathUtils, Mesh, SphereGeometry, Vector3 } from 'three';
import { sampleNoise } from '../random.ts';
import type { Environment } from './environments.ts';
import { createPanoramaMaterial } from './procedural-texture.ts';

export const SKY_RADIUS = 3000;

const [TEXTURE_WIDTH, TEXTURE_HEIGHT] = [1536, 384];
/** Polar angle that the dome spans: from the zenith to slightly below the horizon. */
const THETA_LENGTH = Math.PI * 0.53;

export function createSky({ sky, sunDirection }: Environment): Mesh {
  const [zenith, horizon, glow] = [sky.zenith, sky.horizon, sky.glow].map((hex) => new Color(hex));
  const [direction, light] = [new Vector3(), new Color()];
  const material = createPanoramaMaterial(TEXTURE_WIDTH, TEXTURE_HEIGHT, (x, y, color) => {
    direction.setFromSphericalCoords(
      1,
      (1 - y / TEXTURE_HEIGHT) * THETA_LENGTH,
      (x / TEXTURE_WIDTH - 0.25) * 2 * Math.PI,
    );
    const elevation = Math.max(direction.y, 0);
    const sunAlignment = (1 + direction.dot(sunDirection)) / 2;
    color.lerpColors(zenith, horizon, Math.exp(-elevation * 4.6));
    color.lerp(glow, sunAlignment ** 3 * Math.exp(-elevation * 3.2));

    // Cirrus clouds: anisotropic fractal noise, projected onto a horizontal plane.
    const [u, v] = [direction.x / (elevation + 0.14), direction.z / (elevation + 0.14)];
    const warp = sampleNoise(u * 0.9 + 40, v * 0.9);
    let cloudDensity = 0;
    for (let frequency = 1; frequency < 20; frequency *= 2.1)
      cloudDensity +=
        sampleNoise((u * 0.55 + v * 0.3) * frequency + 9, (v * 1.5 + warp * 0.5) * frequency) / frequency ** 0.85;
    light
      .setRGB(1, 0.88, 0.86)
      .lerp(glow, sunAlignment * 0.6)
      .multiplyScalar(1.05);
    color.lerp(light, MathUtils.smoothstep(cloudDensity, 0, 1.3) * sky.cloudOpacity);

    color.add(
      light.copy(glow).multiplyScalar(0.3 * sunAlignment ** 60 + 0.6 * sunAlignment ** 900 + 8 * sunAlignment ** 16000),
    );
  });
  material.side = BackSide;
  const dome = new Mesh(new SphereGeometry(SKY_RADIUS, 48, 24, 0, 2 * Math.PI, 0, THETA_LENGTH), material);
  // Render after all other opaque objects, so that the depth test rejects occluded fragments before shading.
  dome.renderOrder = 3;
  return dome;
}
