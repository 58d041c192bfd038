import { addComponents, addEntity } from 'bitecs';
import * as THREE from 'three';
import { getComponents } from 'three-parka/snow';
import { Snow } from '../../src/api/snow/snow.ts';
import { Contact, pushContact } from '../../src/components/contacts.ts';
import { createBox, createGround, DEPTH } from './snow.js';

export const createCube = (size) => createBox(size, size, size);

/** A `DeformationRenderer` that counts its calls, and throws on a stamp that is not finite or a call after `dispose`. */
function createFakeRenderer() {
  const callCounts = {};
  const renderer = { object: new THREE.Group(), material: new THREE.Material(), callCounts };
  const getNumbers = {
    drawStamp: ({ x, z, spanX, spanZ, radius, clearance }) => [x, z, spanX, spanZ, radius, clearance],
    drawMeshes: ({ bounds, groundY, sweepX, sweepZ }) => [...bounds.min, ...bounds.max, groundY, sweepX, sweepZ],
  };
  const names = 'updateClipmap updateHeightfield updateTerrain clearRect drawStamp drawCells drawMeshes flush endFrame';
  for (const name of [...names.split(' '), 'prewarm', 'dispose']) {
    callCounts[name] = 0;
    renderer[name] = (argument) => {
      if (callCounts.dispose > 0) throw new Error(`${name} was called after dispose.`);
      if (getNumbers[name]?.(argument).every(Number.isFinite) === false) throw new Error(`${name}: not finite.`);
      callCounts[name]++;
    };
  }
  return renderer;
}

/** A backend whose GPU timer throws unless `begin` and `end` alternate. */
function createFakeBackend() {
  const timer = { milliseconds: null, isRunning: false };
  const setRunning = (isRunning) => () => {
    if (timer.isRunning === isRunning) throw new Error(`timer.isRunning is already ${isRunning}.`);
    timer.isRunning = isRunning;
  };
  Object.assign(timer, { begin: setRunning(true), end: setRunning(false) });
  return { timer, async waitUntilReady() {}, assertDeviceAvailable() {}, dispose() {} };
}

/** Creates a snow with no GPU. `snow.state.renderer.callCounts` has the number of calls of each renderer method. */
export function createHeadlessSnow(options) {
  const defaults = { scene: new THREE.Scene(), ground: createGround(), follow: new THREE.Object3D() };
  const resolved = { ...defaults, depth: DEPTH, recoverSeconds: Infinity, ...options };
  return new Snow(resolved, createFakeBackend, createFakeRenderer);
}

/** Adds an entity with a `Transform` and a `Stomper`, and returns it with setters for both. */
export function addDisc(world, radius, position = [0, 0, 0]) {
  const { Stomper, Transform, rowOf } = getComponents(world);
  const entity = addEntity(world);
  addComponents(world, entity, Transform, Stomper);
  const setRadius = (value) => Stomper.radius.set([value], rowOf(entity));
  const setPosition = (value) => Transform.position.set(value, rowOf(entity) * 3);
  setRadius(radius);
  setPosition(position);
  return { entity, setRadius, setPosition };
}

/** Queues a foot that lands at (`x`, 0, 0), as a crowd does. `fields` overrides those of the `Contact`. */
export function queueStep(world, entity, x, fields) {
  const contact = new Float64Array(Contact.stride);
  const values = { entity, x, baseX: x, forwardZ: 1, length: 0.3, width: 0.1, landed: 1, ...fields };
  for (const [name, value] of Object.entries(values)) contact[Contact[name]] = value;
  for (const queue of getComponents(world).contactQueues) pushContact(queue, contact);
}

export const countTiles = (snow) => snow.state.deformation.tiles.slots.filter(Boolean).length;
