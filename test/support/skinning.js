import * as THREE from 'three';
import { evaluateFrame, skinVertexComponent } from '../../src/bake/clips/skeleton-proxy.ts';

/** Returns the world position of each corner of each triangle that three.js draws, in front-facing winding order. */
export function getReferencePositions(scene) {
  scene.updateMatrixWorld(true);
  const positions = [];
  const point = new THREE.Vector3();
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes, groups, drawRange } = mesh.geometry;
    const winding = mesh.matrixWorld.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
    const ranges = Array.isArray(mesh.material) ? groups : [{ start: 0, count: Infinity }];
    const materials = ranges.map(({ materialIndex }) => mesh.material[materialIndex]);
    for (const material of new Set(materials)) {
      for (const { start, count } of ranges.filter((_, i) => materials[i] === material)) {
        const end = Math.min(start + count, drawRange.start + drawRange.count, (index ?? attributes.position).count);
        for (let offset = Math.max(start, drawRange.start); offset < end; offset += 3) {
          for (const corner of winding) {
            mesh.getVertexPosition(index ? index.getX(offset + corner) : offset + corner, point);
            positions.push(...point.applyMatrix4(mesh.matrixWorld));
          }
        }
      }
    }
  });
  return positions;
}

/** Returns `getReferencePositions` at `time` in `clip`, and restores the scene's pose. */
export function getReferencePositionsAtTime(scene, clip, time) {
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(clip).play().time = time;
  mixer.update(0);
  const positions = getReferencePositions(scene);
  mixer.stopAllAction();
  return positions;
}

/** Returns the same positions from a wardrobe's data. Like a crowd, it interpolates the matrices of adjacent frames. */
export function getBakedPositions(data, clip = data.restClip, time = 0) {
  const framePosition = clip.duration > 0 ? (time / clip.duration) * (clip.frameCount - 1) : 0;
  const frame = Math.min(Math.floor(framePosition), clip.frameCount - 2);
  const interpolate = (a, b) => a + (b - a) * (framePosition - frame);
  const [startPose, endPose] = [frame, frame + 1].map((i) => evaluateFrame(data.rig, clip.localTransforms, i).joints);
  const pose = startPose.map((value, i) => interpolate(value, endPose[i]));
  const channelCount = data.morphChannels.length;

  const result = [];
  for (const [part, { primitives }] of data.sourceParts.entries()) {
    const firstChannel = data.morphChannels.findIndex((channel) => channel.part === part);
    for (const primitive of primitives) {
      const positions = primitive.positions.slice();
      for (const [index, target] of (clip.morphWeights ? primitive.morphTargets : []).entries()) {
        const offset = frame * channelCount + firstChannel + index;
        const weight = interpolate(clip.morphWeights[offset], clip.morphWeights[offset + channelCount]);
        for (let i = 0; i < positions.length; i++) positions[i] += weight * target.positions[i];
      }
      const morphed = { ...primitive, positions };
      for (const vertex of primitive.indices) {
        for (const axis of [0, 1, 2]) result.push(skinVertexComponent(pose, morphed, vertex, axis));
      }
    }
  }
  return result;
}

/** Returns the largest component difference, in thousandths of `height`. Empty or unequal lengths give Infinity. */
export function computeMaxDifference(a, b, height) {
  if (a.length !== b.length || !a.length) return Infinity;
  return (a.reduce((max, value, i) => Math.max(max, Math.abs(value - b[i])), 0) / height) * 1000;
}

/** Returns the largest `computeMaxDifference` from three.js, over the rest pose and `phases` in [0, 1] of each clip. */
export function computeMaxSkinningError({ data }, { scene, animations }, phases = [0.3, 0.77]) {
  const clipErrors = animations.flatMap((clip, index) =>
    phases.map((phase) => {
      const time = phase * clip.duration;
      const expected = getReferencePositionsAtTime(scene, clip, time);
      return computeMaxDifference(expected, getBakedPositions(data, data.clips[index], time), data.height);
    }),
  );
  const restError = computeMaxDifference(getReferencePositions(scene), getBakedPositions(data), data.height);
  return Math.max(restError, ...clipErrors);
}
