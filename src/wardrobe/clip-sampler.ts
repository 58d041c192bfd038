import { type AnimationClip, AnimationMixer, InterpolateDiscrete, type KeyframeTrack, Object3D } from 'three';
import type { ClipCurves, ClipFrame } from '../bake/clips/sample.ts';
import { TRS_SIZE } from '../bake/pose.ts';
import { writeLocalTransform } from './read/joints.ts';
import type { RigNode } from './read/nodes.ts';
import { getMeshTargetName, getNodeTargetName, type MorphMesh, type SourceModel } from './read/source-model.ts';
import type { MorphChannel } from './types.ts';

export interface ClipSampler {
  morphChannels: MorphChannel[];
  /** Returns a function that samples `clip` at a time in seconds. It is valid until the next `bindClip`. */
  bindClip(clip: AnimationClip): (time: number) => ClipFrame;
}

function createNodeProxy({ position, quaternion, scale, pivot }: RigNode, index: number): Object3D {
  const proxy = Object.assign(new Object3D(), { name: getNodeTargetName(index), pivot });
  proxy.position.copy(position);
  proxy.quaternion.copy(quaternion);
  proxy.scale.copy(scale);
  return proxy;
}

/** Has the properties of a mesh that `PropertyBinding` requires for a morph track. */
function createMeshProxy({ morphNames, restWeights }: MorphMesh, index: number) {
  return Object.assign(new Object3D(), {
    name: getMeshTargetName(index),
    geometry: { morphAttributes: {} },
    morphTargetDictionary: Object.fromEntries(morphNames.map((name, i) => [name, i])),
    morphTargetInfluences: [...restWeights],
  });
}

/** True if the track's value is discontinuous at a key: it is stepped, or the previous key has the same time. */
function isStepKey(track: KeyframeTrack, key: number): boolean {
  const { times, values } = track;
  if (key === 0 || (track.getInterpolation() !== InterpolateDiscrete && times[key] !== times[key - 1])) return false;
  const valueSize = track.getValueSize();
  for (let i = key * valueSize; i < (key + 1) * valueSize; i++) if (values[i] !== values[i - valueSize]) return true;
  return false;
}

export function collectKeyTimes({ tracks }: AnimationClip): Pick<ClipCurves, 'keyTimes' | 'stepTimes'> {
  const sortTimes = (times: Iterable<number>) => [...Float32Array.from(times).sort()];
  const [keyTimes, stepTimes] = [new Set<number>(), new Set<number>()];
  for (const track of tracks) {
    for (let key = 0; key < track.times.length; key++) {
      keyTimes.add(track.times[key]);
      if (isStepKey(track, key)) stepTimes.add(track.times[key]);
    }
  }
  return { keyTimes: sortTimes(keyTimes), stepTimes: sortTimes(stepTimes) };
}

/** Samples clips with three's `AnimationMixer` on proxies of the nodes and meshes, so the source is not modified. */
export function createClipSampler({ nodes, parts }: SourceModel): ClipSampler {
  const nodeProxies = nodes.map(createNodeProxy);
  const root = new Object3D().add(...nodeProxies);

  let meshCount = 0;
  const morphBindings = parts.flatMap(({ morphMeshes, morphNames, nodeName }, part) => {
    const meshProxies = morphMeshes.map((mesh) => createMeshProxy(mesh, meshCount++));
    root.add(...meshProxies);
    return morphNames.map((name) => {
      const meshIndex = morphMeshes.findIndex((mesh) => mesh.morphNames.includes(name));
      const weightIndex = morphMeshes[meshIndex].morphNames.indexOf(name);
      const channel = { part, node: nodeName, name, restWeight: morphMeshes[meshIndex].restWeights[weightIndex] };
      return { channel, weights: meshProxies[meshIndex].morphTargetInfluences, weightIndex };
    });
  });

  const readFrame = (): ClipFrame => {
    const localTransforms = new Float32Array(nodes.length * TRS_SIZE);
    for (let node = 0; node < nodes.length; node++) {
      const { originalNode } = nodes[node];
      writeLocalTransform(localTransforms, node * TRS_SIZE, nodeProxies[originalNode < 0 ? node : originalNode]);
    }
    const morphWeights = new Float32Array(morphBindings.length);
    for (const [i, { channel, weights, weightIndex }] of morphBindings.entries())
      morphWeights[i] = weights[weightIndex] - channel.restWeight;
    return { localTransforms, morphWeights };
  };

  const mixer = new AnimationMixer(root);
  return {
    morphChannels: morphBindings.map(({ channel }) => channel),
    bindClip(clip) {
      mixer.stopAllAction();
      const action = mixer.clipAction(clip).play();
      return (time) => {
        action.time = time;
        mixer.update(0);
        return readFrame();
      };
    },
  };
}
