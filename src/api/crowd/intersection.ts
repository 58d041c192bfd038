import type { Intersection, Object3D } from 'three';

/** The type of `crowd.object`. */
export interface CrowdObject3D extends Object3D {
  /** Always true. */
  readonly isCrowd: true;
}

/** What a `Raycaster` returns for a character: its nearest point on the ray. */
export interface CrowdIntersection extends Intersection {
  /** The character. */
  entity: number;
  /** The name of the part that was hit. */
  part: string;
}

declare module 'three' {
  interface Raycaster {
    intersectObject(object: CrowdObject3D, recursive?: boolean, intersects?: Intersection[]): CrowdIntersection[];
    intersectObjects(objects: CrowdObject3D[], recursive?: boolean, intersects?: Intersection[]): CrowdIntersection[];
  }

  // For a ray against a scene, in which only some hits are characters.
  interface Intersection {
    entity?: number;
    part?: string;
  }
}
