import { Mesh, SphereGeometry } from 'three';
import { createRandom } from '../../test/support/random.js';
import { getMedian, measureTime } from '../src/measure/timing.ts';
import { CROWD_WIDTH, createHills, type SnowScene } from './snow-scene.ts';

const CALL_COUNT = 20_000;

/** Times queries and `stamp` at random positions among the crowd's tracks, in microseconds per call. */
export function measureCalls({ snow }: SnowScene) {
  const random = createRandom(2);
  const stamps = Array.from({ length: CALL_COUNT }, () => {
    const [x, z] = [random() - 0.5, random() - 0.5].map((fraction) => fraction * CROWD_WIDTH);
    return { position: [x, snow.groundAt(x, z) ?? 0, z] as const, radius: 0.1 };
  });
  const measureCall = (call: (stamp: (typeof stamps)[number]) => unknown) =>
    (getMedian([0, 1, 2].map(() => measureTime(() => stamps.forEach(call)))) * 1000) / CALL_COUNT;
  return {
    dentAt: measureCall(({ position }) => snow.dentAt(position[0], position[2])),
    surfaceAt: measureCall(({ position }) => snow.surfaceAt(position[0], position[2])),
    groundAt: measureCall(({ position }) => snow.groundAt(position[0], position[2])),
    stamp: measureCall((stamp) => snow.stamp(stamp)),
  };
}

/** Times infrequent operations that rebuild state, in milliseconds: on the CPU, and until the GPU has finished. */
export async function measureRebuilds({ snow, backend, player, ground, scene }: SnowScene) {
  async function measureOperation(operation: () => unknown) {
    await backend.gpu.waitForIdle();
    const startTime = performance.now();
    const cpu = measureTime(operation);
    await backend.gpu.waitForIdle();
    return { cpu, finished: performance.now() - startTime };
  }
  const teleportPlayer = (offsetX: number) => {
    player.position.x += offsetX;
    snow.update(0);
  };
  const teleport = await measureOperation(() => teleportPlayer(100));
  const refreshGround = await measureOperation(() => snow.refreshGround());
  teleportPlayer(-100);
  const measureCreation = (mesh: Mesh) =>
    measureOperation(() =>
      backend.createSnow({ renderer: backend.renderer as never, scene, ground: mesh, follow: player }).dispose(),
    );
  return {
    teleport,
    refreshGround,
    'createSnow, 2 triangles': await measureCreation(createHills(1)),
    'createSnow, 115,200': await measureCreation(ground),
    'createSnow, 1,036,800': await measureCreation(createHills(720)),
  };
}

/** Times an update in which `sphereCount` spheres, 0.7 m wide, circle the player at 6 m/s, in milliseconds. */
export async function measureMeshStompers({ snow, backend: { gpu }, player }: SnowScene, sphereCount: number) {
  const geometry = new SphereGeometry(0.35, 24, 12);
  const spheres = Array.from({ length: sphereCount }, () => new Mesh(geometry));
  for (const sphere of spheres) snow.addStomper(sphere);
  const cpuTimes: number[] = [];
  for (let frame = 0; frame < 60; frame++) {
    spheres.forEach(({ position }, i) => {
      const radius = 2 + i * 0.3;
      position.setFromCylindricalCoords(radius, i + (frame * 0.1) / radius, 0).add(player.position);
      position.y = (snow.groundAt(position.x, position.z) ?? 0) + 0.35;
    });
    gpu.startTimer();
    cpuTimes.push(measureTime(() => snow.update(1 / 60)));
    gpu.stopTimer();
    await gpu.waitForIdle();
  }
  for (const sphere of spheres) snow.removeStomper(sphere);
  return { cpu: getMedian(cpuTimes), gpu: getMedian(await gpu.readTimes()) };
}
