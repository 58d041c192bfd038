import { createWorld, entityExists } from 'bitecs';
import * as THREE from 'three';
import {
  captureStompers,
  createSnow,
  drawSnow,
  followRegion,
  getComponents,
  pressSnow,
  stirAir,
} from 'three-parka/snow';
import { expect, test } from 'vitest';
import { addDisc, createCube, createHeadlessSnow } from '../support/headless-snow.js';
import { createGround, DEPTH } from '../support/snow.js';

const SYSTEMS = { followRegion, captureStompers, pressSnow, stirAir, drawSnow };
const SYSTEM_NAMES = Object.keys(SYSTEMS);
const objectAtNaN = new THREE.Object3D().translateX(Number.NaN);

test('an invalid option throws an error that names it, and adds nothing to the scene or the world', () => {
  const scene = new THREE.Scene();
  const world = createWorld();
  const invalidValues = {
    scene: [null],
    ground: [new THREE.Group(), new THREE.Mesh(new THREE.PlaneGeometry()), createGround({ height: () => NaN })],
    follow: [undefined, objectAtNaN],
    world: [{}, null],
    kind: ['mud', 'constructor'],
    depth: [-1, 0, Number.NaN, '1'],
    recoverSeconds: [0, -1, Number.NaN],
    heightMap: [{}, new THREE.Texture(), new THREE.DataTexture(), new THREE.RenderTarget().texture],
    heightMapArea: [{ minX: 0, maxX: 0, minZ: 0, maxZ: 1 }, { minX: 0, maxX: 1 }, 5],
    material: [{}],
    wallAngle: [90, '45'],
    drift: [-1],
    rim: [2],
    sparkle: [null],
    wind: [[1, 2]],
    snowfall: [-1],
    fog: [2],
    detail: [3],
    teleportDistance: [0],
  };
  for (const [name, values] of Object.entries(invalidValues)) {
    for (const value of values)
      expect(() => createHeadlessSnow({ scene, world, [name]: value })).toThrow(`Parka: ${name}`);
  }
  expect(() => createSnow({ renderer: {} })).toThrow('Parka: renderer');
  expect(() => createSnow()).toThrow('Parka: renderer');
  expect([scene.children, getComponents(world).contactQueues]).toEqual([[], []]);
});

test('an unknown key throws an error that names it', () => {
  expect(() => createHeadlessSnow({ recoverySeconds: 5 })).toThrow('unknown key "recoverySeconds" in options');
  const heightMapArea = { minX: 0, minZ: 0, maxX: 1, maxZ: 1, maxY: 1 };
  expect(() => createHeadlessSnow({ heightMapArea })).toThrow('unknown key "maxY" in heightMapArea');
  const snow = createHeadlessSnow({ depth: undefined });
  expect(() => snow.stamp({ position: [0, 0, 0], radius: 1, depth: 1 })).toThrow('unknown key "depth" in stamp');
  expect(snow.dentAt(0, 0)).toBe(0);
});

test('an invalid call throws an error that names the parameter, and changes nothing', () => {
  const snow = createHeadlessSnow({ recoverSeconds: 10 });
  const { follow } = snow;
  snow.stamp({ position: new THREE.Vector3(), radius: 0.2 });
  const calls = [
    ['dt', () => snow.update()],
    ['dt', () => snow.update(Infinity)],
    ['position', () => snow.stamp()],
    ['position', () => snow.stamp({ position: [5, Number.NaN, 0], radius: 1 })],
    ['radius', () => snow.stamp({ position: [5, 0, 0], radius: 0 })],
    ['radius', () => snow.stamp({ position: [5, 0, 0], radius: 1e6 })],
    ['z', () => snow.dentAt(0)],
    ['object', () => snow.addStomper(new THREE.Group())],
    ['entity', () => snow.addStomper(createCube(9), 99)],
    ['type', () => snow.addEventListener('click', () => {})],
    ['listener', () => snow.addEventListener('step')],
    ['recoverSeconds', () => Object.assign(snow, { recoverSeconds: -1 })],
    ['fog', () => Object.assign(snow, { fog: 2 })],
    ['follow', () => Object.assign(snow, { follow: objectAtNaN }).update(5)],
  ];
  for (const [name, call] of calls) expect(call).toThrow(`Parka: ${name}`);
  snow.follow = follow;
  snow.update(0);
  expect([snow.dentAt(0, 0), snow.dentAt(4, 0)]).toEqual([DEPTH, 0]);
});

test.each(
  Object.entries({
    update: (snow, dt) => snow.update(dt),
    'the bound systems': (snow, dt) => SYSTEM_NAMES.map((name) => snow.systems[name](dt)),
    'the exported systems': (snow, dt) => SYSTEM_NAMES.map((name) => SYSTEMS[name](snow, dt)),
  }),
)('a frame run by %s stamps and recovers, and treats a negative dt as 0', (_name, runFrame) => {
  const snow = createHeadlessSnow({ kind: 'sand', recoverSeconds: 10, drift: 0, spray: true, wind: [1, 0, 0] });
  addDisc(snow.world, 0.2, [3, 0, 0]);
  snow.addStomper(createCube(0.5).translateX(-3));
  runFrame(snow, -0.01);
  expect([snow.dentAt(3, 0), snow.dentAt(-3, 0), snow.stats.presses]).toEqual([DEPTH, DEPTH, 2]);

  snow.stamp({ position: [0, 0, 0], radius: 0.2 });
  const { weather, slumps, deformation } = snow.state;
  const getSnapshot = () =>
    structuredClone([weather.particles.spray, weather.windOffset, slumps.ages, deformation.recoveryTime]);
  const snapshot = getSnapshot();
  runFrame(snow, -5);
  expect(getSnapshot()).toEqual(snapshot);
  runFrame(snow, 5);
  expect(snow.dentAt(0, 0)).toBeCloseTo(DEPTH / 2);
  expect(Object.keys(snow.stats.cpu)).toEqual(SYSTEM_NAMES);
});

test('dispose frees only what the snow created, and makes the systems and queries inert', async () => {
  const snow = createHeadlessSnow();
  const { world } = snow;
  const { renderer } = snow.state;
  const ownedEntity = snow.addStomper(createCube(1));
  const cube = createCube(1);
  const externalEntity = snow.addStomper(cube, addDisc(world, 0).entity);
  const prewarming = snow.prewarm(new THREE.PerspectiveCamera());
  snow.dispose();
  snow.dispose();
  await prewarming;

  expect(snow).toBeInstanceOf(THREE.EventDispatcher);
  expect([snow.state, renderer.callCounts.dispose]).toEqual([null, 1]);
  expect([entityExists(world, ownedEntity), entityExists(world, externalEntity)]).toEqual([false, true]);
  expect(getComponents(world).contactQueues).toEqual([]);
  for (const name of SYSTEM_NAMES) snow.systems[name](1);
  snow.clear();
  snow.removeStomper(cube);
  expect([snow.dentAt(0, 0), snow.groundAt(0, 0), snow.surfaceAt(0, 0), snow.spray]).toEqual([0, null, null, false]);
  expect(() => snow.update(0)).toThrow('disposed');
  expect(() => snow.stamp({ position: [0, 0, 0], radius: 1 })).toThrow('disposed');
});
