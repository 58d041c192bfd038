import { addComponent, removeComponent } from 'bitecs';
import { Matrix4, type Object3D } from 'three';
import { type CharacterRegistry, getCharacterIndex } from '../../crowd/registry.ts';
import { setTransformFromMatrix, writeHeading } from '../../math/transform.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { assertFinite, readVector3, throwInvalidArgument, type Vector3Like } from '../../utils/validation.ts';
import type { QuaternionLike } from './options.ts';

const matrix = new Matrix4();

/** Validates and normalizes a quaternion. */
export function readQuaternion(value: QuaternionLike, target: Float32Array): void {
  const isObject = typeof value === 'object';
  const elements = isObject && 'w' in value ? [value.x, value.y, value.z, value.w] : Array.from(value);
  const length = Math.hypot(...elements);
  if (elements.length !== 4 || !Number.isFinite(length) || length === 0) {
    throwInvalidArgument('quaternion', 'four finite numbers, not all 0', isObject ? elements : value);
  }
  for (let i = 0; i < 4; i++) target[i] = elements[i] / length;
}

export function readScale(value: number | Vector3Like, target: Float64Array): void {
  if (typeof value === 'number') target.fill(assertFinite('scale', value));
  else readVector3('scale', value, target);
}

export function moveCharacter(
  { registry, components: { Transform } }: CrowdState,
  entity: number,
  position: Vector3Like,
  heading?: number,
): void {
  const entityIndex = getCharacterIndex(registry, entity);
  if (heading !== undefined) assertFinite('heading', heading);
  readVector3('position', position, Transform.position, entityIndex * 3);
  if (heading !== undefined) writeHeading(Transform.quaternion, entityIndex, heading);
}

export function moveCharacters(
  { registry, components: { Transform } }: CrowdState,
  entities: ArrayLike<number>,
  positions: ArrayLike<number>,
  headings?: ArrayLike<number>,
): void {
  assertCharacters(registry, entities);
  assertFiniteArray('positions', positions, entities.length * 3);
  if (headings) assertFiniteArray('headings', headings, entities.length);

  const { position, quaternion } = Transform;
  const { entityIndexMask } = registry;
  for (let i = 0; i < entities.length; i++) {
    const entityIndex = entities[i] & entityIndexMask;
    position[entityIndex * 3] = positions[i * 3];
    position[entityIndex * 3 + 1] = positions[i * 3 + 1];
    position[entityIndex * 3 + 2] = positions[i * 3 + 2];
    if (headings) writeHeading(quaternion, entityIndex, headings[i]);
  }
}

export function setMatrices(
  { registry, components: { Transform } }: CrowdState,
  entities: ArrayLike<number>,
  matrices: ArrayLike<number>,
): void {
  assertCharacters(registry, entities);
  assertFiniteArray('matrices', matrices, entities.length * 16);
  for (let i = 0; i < entities.length; i++) {
    setTransformFromMatrix(Transform, entities[i] & registry.entityIndexMask, matrix.fromArray(matrices, i * 16));
  }
}

export function setFollowTarget(
  { world, registry, components: { FollowTarget } }: CrowdState,
  entity: number,
  object: Object3D | null,
): void {
  const entityIndex = getCharacterIndex(registry, entity);
  if (object === null) {
    removeComponent(world, entity, FollowTarget);
    return;
  }
  if (!object?.isObject3D) throwInvalidArgument('object', 'an Object3D or null', object);
  FollowTarget.object[entityIndex] = object;
  addComponent(world, entity, FollowTarget);
}

function assertCharacters(registry: CharacterRegistry, entities: ArrayLike<number>): void {
  if (typeof entities?.length !== 'number') throwInvalidArgument('entities', 'an array of entity ids', entities);
  for (let i = 0; i < entities.length; i++) getCharacterIndex(registry, entities[i]);
}

function assertFiniteArray(name: string, values: ArrayLike<number>, length: number): void {
  if (!(values?.length >= length)) throwInvalidArgument(`${name}.length`, `at least ${length}`, values?.length);
  for (let i = 0; i < length; i++) if (!Number.isFinite(values[i])) assertFinite(`${name}[${i}]`, values[i]);
}
