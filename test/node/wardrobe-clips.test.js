import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { PoseBounds } from '../../src/bake/clips/bounds.ts';
import { SOLE, WALK } from '../support/character.js';
import { createRandom } from '../support/random.js';
import { computeMaxSkinningError, getBakedPositions, getReferencePositionsAtTime } from '../support/skinning.js';
import { stubPipeline } from '../support/stub-pipeline.js';
import { bakeMinimal, createSmallCharacter, getNames } from '../support/wardrobe.js';

stubPipeline();

const { AnimationClip, NumberKeyframeTrack, VectorKeyframeTrack } = THREE;
const createSourceWithClips = (...animations) => ({
  scene: createSmallCharacter({ parts: ['body'] }).scene,
  animations,
});
const closeTo = (value) => expect.closeTo(value, 2);

test('step, smooth, single-axis and morph tracks match AnimationMixer', async () => {
  const keyframes = [
    [0, 0.45, 1],
    [0, 1, 0, 0.2, 0.8, 0, 0, 1, 0.3],
  ];
  const source = createSourceWithClips(
    new AnimationClip('step', 1, [new VectorKeyframeTrack('Hips.position', ...keyframes, THREE.InterpolateDiscrete)]),
    new AnimationClip('smooth', 1, [
      new VectorKeyframeTrack('body.bones[Hips].position', ...keyframes, THREE.InterpolateSmooth),
    ]),
    new AnimationClip('axis', 1, [new NumberKeyframeTrack('Head.rotation[y]', [0, 1], [0, 1])]),
    new AnimationClip('morph', 1, [new NumberKeyframeTrack('body.morphTargetInfluences', [0, 1], [0, 1, 1, 0])]),
  );
  expect(computeMaxSkinningError(await bakeMinimal(source), source, [0.1, 0.4, 0.5, 0.9])).toBeLessThan(0.02);
});

test('a fast clip gets more frames, so that the interpolation error stays within 0.2% of the height', async () => {
  const createSwingClip = (name, angle) =>
    new AnimationClip(name, 1, [new NumberKeyframeTrack('LeftArm.rotation[z]', [0, 1], [0, angle])]);
  const source = createSourceWithClips(createSwingClip('slow', 1), createSwingClip('fast', 20));
  const wardrobe = await bakeMinimal(source);
  expect(wardrobe.data.clips.map((clip) => clip.frameCount)).toEqual([31, 121]);
  expect(computeMaxSkinningError(wardrobe, source, Array.from({ length: 10 }, createRandom(1)))).toBeLessThan(2);
});

test('clips may have zero duration, no tracks, no name or duplicate names', async () => {
  const pose = new AnimationClip('pose', 0, [new NumberKeyframeTrack('LeftArm.rotation[z]', [0], [1])]);
  const source = createSourceWithClips(pose, new AnimationClip('pose', -1, []), new AnimationClip('', 1, []));
  const wardrobe = await bakeMinimal(source);
  expect(getNames(wardrobe.clips)).toEqual(['pose', 'pose_1', 'clip']);
  expect(wardrobe.clips.map((clip) => clip.groundSpeed)).toEqual([0, 0, 0]);
  expect(computeMaxSkinningError(wardrobe, source)).toBeLessThan(0.02);
});

test("each frame's bounding sphere tightly contains every vertex", async () => {
  const source = createSmallCharacter({ rootMotion: true });
  const { clips } = (await bakeMinimal(source)).data;
  for (const [index, { frameBounds, frameCount, duration }] of clips.entries()) {
    for (const frame of [0, 9, 20, frameCount - 1]) {
      const time = (frame / (frameCount - 1)) * duration;
      const positions = getReferencePositionsAtTime(source.scene, source.animations[index], time);
      const sphere = frameBounds.subarray(frame * PoseBounds.size + PoseBounds.body);
      const distances = Array.from({ length: positions.length / 3 }, (_, i) =>
        Math.hypot(...[0, 1, 2].map((axis) => positions[i * 3 + axis] - sphere[axis])),
      );
      expect(Math.max(...distances)).toBeLessThanOrEqual(sphere[3]);
      expect(Math.max(...distances)).toBeGreaterThan(0.8 * sphere[3]);
    }
  }
});

describe('a walk', () => {
  test.each([
    ['in place', {}, {}],
    ['with root motion', { rootMotion: true }, {}],
    ['whose root motion is removed', { rootMotion: true }, { inPlace: ['walk'] }],
    ['in centimeters', { scale: 100 }, {}],
  ])('%s has the expected ground speed and two foot contacts', async (_, characterOptions, options) => {
    const wardrobe = await bakeMinimal(createSmallCharacter(characterOptions), options);
    const { scale = 1 } = characterOptions;
    expect(wardrobe.clips.map((clip) => clip.groundSpeed / scale)).toEqual([0, closeTo(WALK.speed), 0]);
    const { footContacts } = wardrobe.data.clips[1];
    expect(
      footContacts.map(({ footIndex, time, duration, heading, position }) => [
        footIndex,
        time,
        duration,
        heading,
        position[0] / scale,
        position[1] / scale,
      ]),
    ).toEqual([
      [0, closeTo(0), closeTo(WALK.stance), closeTo(0), closeTo(0.1), closeTo(0)],
      [1, closeTo(0.5), closeTo(WALK.stance), closeTo(0), closeTo(-0.1), closeTo(0)],
    ]);
  });

  test('with inPlace equals the same walk authored without root motion', async () => {
    const wardrobe = await bakeMinimal(createSmallCharacter({ rootMotion: true }), { inPlace: true });
    expect(computeMaxSkinningError(wardrobe, createSmallCharacter(), [0.3, 0.9])).toBeLessThan(0.02);
  });
});

test.each([0, Math.PI / 2, Math.PI])(
  'soles have the expected size and heading on a character rotated by %f',
  async (angle) => {
    const source = createSmallCharacter();
    source.scene.rotation.y = angle;
    source.scene.getObjectByName('LeftFoot').rotation.y = 0.35;
    const { feet, rig, restClip, clips } = (await bakeMinimal(source)).data;
    expect(feet.map(({ node, length, width }) => [rig.names[node], length, width])).toEqual([
      ['LeftFoot', closeTo(SOLE.length), closeTo(SOLE.width)],
      ['RightFoot', closeTo(SOLE.length), closeTo(SOLE.width)],
    ]);
    for (const { footContacts, duration } of [restClip, clips[0]]) {
      expect(
        footContacts.map((contact) => [contact.time, contact.duration, Math.cos(contact.heading - angle)]),
      ).toEqual([
        [0, duration, closeTo(Math.cos(0.35))],
        [0, duration, closeTo(1)],
      ]);
    }
  },
);

test('a cape that reaches the ground is not a foot, and an airborne clip has no foot contacts', async () => {
  const source = createSmallCharacter();
  const cape = new THREE.Mesh(
    new THREE.BoxGeometry(0.5, 1.4, 0.02).translate(0, -0.5, -0.3),
    new THREE.MeshBasicMaterial(),
  );
  source.scene.getObjectByName('Spine').add(cape);
  source.animations.push(new AnimationClip('fly', 1, [new VectorKeyframeTrack('Hips.position', [0], [0, 1.5, 0])]));
  const { feet, clips } = (await bakeMinimal(source)).data;
  expect(feet).toHaveLength(2);
  expect(clips[3].footContacts).toEqual([]);
});

test('four unnamed legs trot in diagonal pairs', async () => {
  const material = new THREE.MeshBasicMaterial();
  const scene = new THREE.Group().add(
    new THREE.Mesh(new THREE.BoxGeometry(0.4, 0.3, 1).translate(0, 0.6, 0), material),
  );
  const tracks = [
    [1, 1],
    [-1, -1],
    [1, -1],
    [-1, 1],
  ].map(([x, z]) => {
    const leg = new THREE.Mesh(new THREE.BoxGeometry(0.08, 0.5, 0.1).translate(0, 0.25, 0), material);
    leg.position.set(0.15 * x, 0, 0.4 * z);
    scene.add(leg);
    const cycle = [
      [0, 0.15],
      [0, 0],
      [0, -0.15],
      [0.1, 0],
    ];
    const values = [0, 1, 2, 3, 4]
      .map((keyframe) => cycle[(keyframe + (x === z ? 0 : 2)) % 4])
      .flatMap(([y, stride]) => [0.15 * x, y, 0.4 * z + stride]);
    return new VectorKeyframeTrack(`${leg.uuid}.position`, [0, 0.25, 0.5, 0.75, 1], values);
  });
  const { feet, clips } = (await bakeMinimal({ scene, animations: [new AnimationClip('trot', 1, tracks)] })).data;
  expect(feet.map(({ length, width }) => [length, width])).toEqual(Array(4).fill([closeTo(0.1), closeTo(0.08)]));
  expect(clips[0].groundSpeed).toBeCloseTo(0.6, 2);
  expect(clips[0].footContacts.map(({ footIndex, time }) => [footIndex, time])).toEqual([
    [0, 0],
    [1, 0],
    [2, closeTo(0.5)],
    [3, closeTo(0.5)],
  ]);
});

test('a fall is not treated as root motion', async () => {
  const source = createSourceWithClips(
    new AnimationClip('fall', 1, [new NumberKeyframeTrack('Armature.rotation[x]', [0, 1], [0, 1.5])]),
  );
  const { data, clips } = await bakeMinimal(source, { inPlace: true });
  expect(clips[0].groundSpeed).toBe(0);
  expect(getBakedPositions(data, data.clips[0], 1)[2]).toBeCloseTo(
    getReferencePositionsAtTime(source.scene, source.animations[0], 1)[2],
    4,
  );
});
