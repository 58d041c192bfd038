import { VRMHumanoid } from '@pixiv/three-vrm';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { computeMaxDifference, getBakedPositions, getReferencePositions } from '../support/skinning.js';
import { stubPipeline } from '../support/stub-pipeline.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

stubPipeline();

const HUMAN_BONES = {
  hips: 'Hips',
  spine: 'Spine',
  leftUpperArm: 'LeftArm',
  leftHand: 'LeftHand',
  leftUpperLeg: 'LeftThigh',
};

test.each([0, 0.4])(
  "a clip for three-vrm's normalized bones animates the raw bones, with the source posed at %s s",
  async (poseTime) => {
    const { scene, animations } = createSmallCharacter();
    const getNode = (name) => scene.getObjectByName(name);
    for (const [index, name] of ['Armature', 'Spine', 'LeftArm'].entries())
      getNode(name).rotation.set(0.3, index, -0.2);
    const humanoid = new VRMHumanoid(
      Object.fromEntries(Object.entries(HUMAN_BONES).map(([humanBone, name]) => [humanBone, { node: getNode(name) }])),
    );
    // Applications rotate a VRM 0 model, which faces -Z.
    scene.add(humanoid.normalizedHumanBonesRoot).rotation.y = Math.PI;
    const clip = animations[1];
    for (const track of clip.tracks) track.name = `Normalized_${track.name}`;
    clip.tracks = clip.tracks.filter(({ name }) => getNode(name.split('.')[0]));

    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(clip).play();
    const samplePositions = (time) => {
      mixer.setTime(time);
      humanoid.update();
      return getReferencePositions(scene);
    };
    if (poseTime) samplePositions(poseTime);
    const { data } = await bakeMinimal([{ scene }, { animations: [clip] }]);
    expect(
      computeMaxDifference(samplePositions(0.7), getBakedPositions(data, data.clips[0], 0.7), data.height),
    ).toBeLessThan(0.02);
  },
);
