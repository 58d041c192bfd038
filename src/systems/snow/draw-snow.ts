import { defineSnowSystem } from './define-snow-system.ts';

/** Submits the update's stamps to the GPU, and updates the surface and the particles. It does not depend on `dt`. */
export const drawSnow = defineSnowSystem(
  { name: 'drawSnow', reads: [], writes: [] },
  (_components, { renderer, deformation, stats }, _deltaTime: number) => {
    renderer.endFrame();
    stats.presses = deformation.stampCount;
    deformation.stampCount = 0;
  },
);
