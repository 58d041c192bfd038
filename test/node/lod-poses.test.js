// Occlusion culling keeps what any one clip reveals.
import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test, vi } from 'vitest';
import { countVisibleTriangles } from '../../src/bake/occlusion/triangle-groups.ts';
import { tasks } from '../../src/bake/tasks.ts';
import { createCharacter } from '../support/character.js';
import { createProp, createSphereGeometry, createStaticSource, createTubeGeometry } from '../support/props.js';

const CLIP_COUNT = 40;
const FULL_SCALE = [1, 1, 1];
const ZERO_SCALE = [0, 0, 0];

/** Returns a track that has `peakValue` for two frames, and `restValue` otherwise. */
function createPulseTrack(name, restValue, peakValue) {
  const Track = name.endsWith('quaternion') ? THREE.QuaternionKeyframeTrack : THREE.VectorKeyframeTrack;
  const values = [restValue, restValue, peakValue, peakValue, restValue].flat();
  return new Track(name, [0, 0.2, 7 / 30, 8 / 30, 0.3], values);
}

/** Bakes a body, a gem beside it and a shell around the gem. `track` is in one clip, which no regular pose samples. */
function bakeShell(track, setUp) {
  const gem = createProp('Gem', createSphereGeometry(0.12, 0.4, 1, 0));
  const shell = createProp('Shell', createSphereGeometry(0.15, 0.4, 1, 0));
  setUp?.({ gem, shell });
  const { scene } = createStaticSource(createProp('body', createTubeGeometry(0.1)), gem, shell);
  const animations = Array.from({ length: CLIP_COUNT }, (_, i) => {
    const idleTrack = new THREE.VectorKeyframeTrack('body.position', [0, 0.3], [0, 0, 0, 0, 0.001, 0]);
    return new THREE.AnimationClip(`clip${i}`, 0.3, i === 1 && track ? [track] : [idleTrack]);
  });
  return bakeWardrobe({ scene, animations }, { disable: ['fit'] });
}

/** Returns the fewest and the most triangles of a part that are drawn with all parts, over the LODs down to 32 pixels. */
function getDrawnRange({ parts, data }, name) {
  const part = parts.findIndex((other) => other.name === name);
  const counts = data.lods
    .filter(({ screenHeight }) => screenHeight >= 32)
    .map(({ meshes }) => countVisibleTriangles(meshes[part][0], new Set(parts.keys())));
  return { min: Math.min(...counts), max: Math.max(...counts) };
}

function addShiftTarget({ shell }) {
  const deltas = shell.geometry.attributes.position.array.map((_, i) => (i % 3 === 1 ? 0.1 : 0));
  shell.geometry.morphAttributes.position = [Object.assign(new THREE.BufferAttribute(deltas, 3), { name: 'lift' })];
  shell.geometry.morphTargetsRelative = true;
  shell.updateMorphTargets();
}

test('a part that no clip reveals is culled', async () => {
  expect(getDrawnRange(await bakeShell(), 'Gem').max).toBe(0);
});

test.for([
  ['shrinks its cover', createPulseTrack('Shell.scale', FULL_SCALE, ZERO_SCALE)],
  ['moves its cover far away', createPulseTrack('Shell.position', [0, 0, 0], [0, -1000, 0])],
  ['swings its cover open', createPulseTrack('Shell.quaternion', [0, 0, 0, 1], [0, 1, 0, 0])],
  ['mirrors its cover', createPulseTrack('Shell.scale', FULL_SCALE, [-1, 1, 1])],
  ['moves it out of its cover', createPulseTrack('Gem.position', [0, 0, 0], [0, 0, 0.4])],
  ['morphs its cover away', createPulseTrack('Shell.morphTargetInfluences[lift]', [0], [4]), addShiftTarget],
])('a covered part is drawn if one clip of many %s', async ([, track, setUp]) => {
  expect(getDrawnRange(await bakeShell(track, setUp), 'Gem').min).toBeGreaterThanOrEqual(4);
});

test.for([
  ['scales up', createPulseTrack('Shell.scale', ZERO_SCALE, FULL_SCALE), ({ shell }) => shell.scale.setScalar(0)],
  ['unparks', createPulseTrack('Shell.position', [0, -50, 0], [0, 0, 0]), ({ shell }) => shell.position.setY(-50)],
])('a part that one clip %s is drawn, and leaves no hole in the others', async ([, track, setUp]) => {
  const wardrobe = await bakeShell(track, setUp);
  for (const name of ['Shell', 'Gem']) expect(getDrawnRange(wardrobe, name).min).toBeGreaterThanOrEqual(4);
  expect(wardrobe.order.indexOf('Shell')).toBeGreaterThan(wardrobe.order.indexOf('Gem'));
});

test('a part that is collapsed in every clip keeps its triangles, for clips that are added later', async () => {
  const track = createPulseTrack('Shell.scale', ZERO_SCALE, ZERO_SCALE);
  const wardrobe = await bakeShell(track, ({ shell }) => shell.scale.setScalar(0));
  expect(getDrawnRange(wardrobe, 'Shell').min).toBeGreaterThanOrEqual(4);
});

test.for([
  ['shrinks its cover', createPulseTrack('Shell.scale', FULL_SCALE, ZERO_SCALE)],
  ['moves its cover far away', createPulseTrack('Shell.position', [0, 0, 0], [0, -1000, 0])],
  ['morphs its cover away', createPulseTrack('Shell.morphTargetInfluences[lift]', [0], [4]), addShiftTarget],
])('a covered part is drawn if a clip that is added later %s', async ([, track, setUp]) => {
  const wardrobe = await bakeShell(undefined, setUp);
  await wardrobe.add({ animations: [new THREE.AnimationClip('added', 0.3, [track])] });
  expect(getDrawnRange(wardrobe, 'Gem').min).toBeGreaterThanOrEqual(4);
});

test('garments that follow the body need no additional poses', async () => {
  const selectFrames = vi.spyOn(tasks, 'selectFrames');
  await bakeWardrobe(createCharacter({ density: 0.4, morphs: false }), { disable: ['fit'] });
  expect(selectFrames).toHaveReturnedWith([]);
});
