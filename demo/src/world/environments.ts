import { MathUtils, Vector3 } from 'three';
import { sampleNoise } from '../random.ts';

/** The terrain, lighting and colors of a landscape. Colors are sRGB. */
export interface Environment {
  kind: 'snow' | 'sand';
  /** Maximum depth of the snow or sand, in meters. */
  depth: number;
  recoverSeconds: number;
  wind: [number, number, number];
  getHeight(x: number, z: number): number;
  /** Unit vector toward the sun. */
  sunDirection: Vector3;
  sunlight: { color: number; intensity: number };
  skylight: { skyColor: number; groundColor: number; intensity: number };
  sky: { zenith: number; horizon: number; glow: number; cloudOpacity: number };
  fog: { color: number; density: number };
  /** `rockTint` multiplies `color` on steep slopes. */
  mountains: { height: number; color: number; rockTint: number };
}

/** The village plaza. The player starts near the origin, which overlooks it. */
export const PLAZA = { x: 4, z: -64, radius: 26 };

const { smoothstep, degToRad } = MathUtils;
const getSunDirection = (elevation: number, azimuth: number) =>
  new Vector3().setFromSphericalCoords(1, degToRad(90 - elevation), degToRad(azimuth));

/**
 * Returns the height function of a basin, whose slope makes distant characters visible above near ones. `getRelief`
 * adds detail everywhere except in the plaza.
 */
const createBasin = (getRelief: Environment['getHeight']) => (x: number, z: number) => {
  const plazaDistance = Math.hypot(x - PLAZA.x, z - PLAZA.z);
  const hillHeight = 3.2 * Math.exp(-(x * x + (z - 8) ** 2) / 1300);
  return (
    (Math.hypot(plazaDistance, 70) - 70) * 0.17 * (1 - plazaDistance / 1400) +
    (hillHeight + getRelief(x, z)) * smoothstep(plazaDistance, 22, 62)
  );
};

export const ENVIRONMENTS = {
  valley: {
    kind: 'snow',
    depth: 0.38,
    recoverSeconds: 45,
    wind: [0.9, 0, 0.3],
    getHeight: createBasin((x, z) => 3.4 * sampleNoise(x / 62 + 3, z / 62) + 0.55 * sampleNoise(x / 17, z / 17 + 9)),
    sunDirection: getSunDirection(15, -72),
    sunlight: { color: 0xffd29a, intensity: 6.4 },
    skylight: { skyColor: 0xaecdf5, groundColor: 0xfff2e8, intensity: 2.15 },
    sky: { zenith: 0x3f84d6, horizon: 0xe4e6e8, glow: 0xffd29a, cloudOpacity: 0.75 },
    fog: { color: 0xbccbe8, density: 0.0016 },
    mountains: { height: 370, color: 0xf4f6fb, rockTint: 0x9ea6be },
  },
  dunes: {
    kind: 'sand',
    depth: 0.07,
    recoverSeconds: 60,
    wind: [3, 0, 1],
    getHeight: createBasin((x, z) => {
      const phase = (x * 0.8 + z * 0.6) / 10 + 2.6 * sampleNoise(x / 60, z / 60 + 5);
      const crest = 1 - Math.hypot(Math.sin((phase + 0.45 * Math.cos(phase)) / 2), 0.1);
      return crest * (4.6 + 2.2 * sampleNoise(x / 90 + 7, z / 90));
    }),
    sunDirection: getSunDirection(24, -68),
    sunlight: { color: 0xffe6c4, intensity: 5 },
    skylight: { skyColor: 0xb0c0ff, groundColor: 0xf0c8a0, intensity: 2.1 },
    sky: { zenith: 0x2f86d0, horizon: 0xeee6d8, glow: 0xffb870, cloudOpacity: 0.25 },
    fog: { color: 0xe9ccae, density: 0.0012 },
    mountains: { height: 260, color: 0xe0b48a, rockTint: 0xdcb9a8 },
  },
} satisfies Record<string, Environment>;
