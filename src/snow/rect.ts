import { DOUBLE_ZERO } from '../utils/double-zero.ts';

/** An axis-aligned rectangle in the XZ plane, in meters. */
export interface Rect {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

export function createRect(): Rect {
  return { minX: DOUBLE_ZERO, minZ: DOUBLE_ZERO, maxX: DOUBLE_ZERO, maxZ: DOUBLE_ZERO };
}

export function setRect(target: Rect, minX: number, minZ: number, maxX: number, maxZ: number): Rect {
  target.minX = minX;
  target.minZ = minZ;
  target.maxX = maxX;
  target.maxZ = maxZ;
  return target;
}

export function copyRect(target: Rect, source: Rect): Rect {
  return setRect(target, source.minX, source.minZ, source.maxX, source.maxZ);
}

export function containsPoint(rect: Rect, point: { x: number; z: number }): boolean {
  return point.x >= rect.minX && point.x < rect.maxX && point.z >= rect.minZ && point.z < rect.maxZ;
}

export function intersectsRect(a: Rect, b: Rect): boolean {
  return a.minX < b.maxX && a.maxX > b.minX && a.minZ < b.maxZ && a.maxZ > b.minZ;
}
