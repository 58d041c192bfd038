import type { Mesh } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Crowd } from 'three-parka';
import { findParts } from '../../../src/wardrobe/read/find-parts.ts';
import { DELTA_TIME, measureTime } from '../measure/timing.ts';
import type { Harness } from './harness.ts';

/** Adds a copy of a large outer garment to the wardrobe, and times the first frame in which `entity` wears it. */
export async function measureGarmentAddition(harness: Harness, crowd: Crowd, entity: number): Promise<void> {
  const { characterSet, characterCount, renderer, gpu, scene, camera, timings } = harness;
  const { wardrobe, source } = characterSet;
  const copy = clone(source.scene);
  const parts = findParts(copy);
  const getScore = (i: number) => parts[i].meshes[0].geometry.attributes.position.count * wardrobe.parts[i].layer;
  const partIndex = [...parts.keys()].reduce((a, b) => (getScore(b) > getScore(a) ? b : a));
  for (const { meshes } of parts.toSpliced(partIndex, 1)) {
    for (const mesh of meshes) Object.assign(mesh as Mesh, { isMesh: false });
  }
  const partName = `Added${wardrobe.parts.length}`;
  parts[partIndex].node.name = partName;

  const renderFrame = () => {
    crowd.update(DELTA_TIME, camera);
    renderer.render(scene, camera);
  };
  const recordTiming = (phase: string, time: number) =>
    timings.push({ name: `wardrobe.add: ${phase}`, characterCount, callCount: 1, first: time, median: time });
  await crowd.prewarm(camera);
  renderFrame();
  await gpu.waitForIdle();

  const startTime = performance.now();
  await wardrobe.add({ scene: copy }, { cache: false });
  recordTiming('bake, in workers', performance.now() - startTime);
  crowd.setOutfit(entity, [...crowd.getOutfit(entity), partName]);
  recordTiming('next frame, CPU', measureTime(renderFrame));
}
