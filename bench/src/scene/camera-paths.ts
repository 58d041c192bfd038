import type { Vector3Tuple } from 'three';
import { AGENT_SPACING } from './agents.ts';

export interface CameraPose {
  eye: Vector3Tuple;
  target: Vector3Tuple;
}

/** Each path maps the side length of the crowd's area, and `progress` in [0, 1], to a camera pose. */
export const CAMERA_PATHS = {
  /** At a height of 3 m, moving along the middle of one edge and facing the crowd. */
  edge(areaSize: number, progress: number): CameraPose {
    const x = (progress - 0.5) * 8;
    return { eye: [x, 3, areaSize / 2 + 3], target: [x / 2, 0, areaSize / 2 - 17] };
  },
  /** At eye level between the two middle lanes, rotating by 360°. */
  inside(areaSize: number, progress: number): CameraPose {
    const x = (Math.round(areaSize / AGENT_SPACING) % 2) * (AGENT_SPACING / 2);
    const angle = 2 * Math.PI * progress;
    return { eye: [x, 1.9, 0], target: [x + 10 * Math.sin(angle), 1, 10 * Math.cos(angle)] };
  },
  /** Orbiting, high enough to see the whole crowd. */
  above(areaSize: number, progress: number): CameraPose {
    const angle = 0.5 * (progress - 0.5);
    return {
      eye: [0.75 * areaSize * Math.sin(angle), 0.75 * areaSize, 0.75 * areaSize * Math.cos(angle)],
      target: [0, 0, 0.1 * areaSize],
    };
  },
};

export type CameraPathName = keyof typeof CAMERA_PATHS;
