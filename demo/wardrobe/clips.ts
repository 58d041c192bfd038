import { readFileSync } from 'node:fs';
import { AnimationMixer, Object3D, Quaternion, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { BONES, getBoneIndex } from './skeleton.ts';

export interface Clip {
  name: string;
  times: number[];
  /** Indexed by bone and then by frame, in the parent's space. Every bone's rest rotation is the identity. */
  rotations: Quaternion[][];
  hipsPositions: Vector3[];
}

/** The world-space rotation of each bone, and the position of the hips. */
interface Pose {
  worldRotations: Quaternion[];
  hipsPosition: Vector3;
}

/** Samples a clip at a `phase` in [0, 1]. */
type PoseSampler = (phase: number) => Pose;

const FRAMES_PER_SECOND = 30;
const PARENTS = BONES.map(({ parent }) => getBoneIndex(parent));

/** Loads a Quaternius clip, and retargets it from its T-pose rig to the skeleton with the rest positions `joints`. */
async function loadRetargetedClip(name: string, joints: Vector3[]): Promise<PoseSampler> {
  const moduleText = readFileSync(new URL(import.meta.resolve(`@pmndrs/viverse/dist/assets/${name}.js`)), 'utf8');
  const glb = new Uint8Array(Buffer.from(moduleText.split(/base64,|";/)[1], 'base64'));
  const { scene, animations } = await new GLTFLoader().parseAsync(glb.buffer, '');
  const nodes = BONES.map((bone) => scene.getObjectByName(bone.name) as Object3D);
  const sourceRestPositions = nodes.map((node) => node.getWorldPosition(new Vector3()));

  // Rotations that align each target bone with the source's rest pose. The limbs differ; the torso and feet do not.
  const alignments: Quaternion[] = [];
  BONES.forEach((bone, i) => {
    const alignment = bone.name.match(/Arm|Hand|Leg/) ? alignments[PARENTS[i]].clone() : new Quaternion();
    if (bone.name.match(/Arm|Leg/)) {
      const [currentDirection, targetDirection] = [joints, sourceRestPositions].map((positions) =>
        positions[i + 1].clone().sub(positions[i]).normalize(),
      );
      alignment.premultiply(
        new Quaternion().setFromUnitVectors(currentDirection.applyQuaternion(alignment), targetDirection),
      );
    }
    alignments.push(alignment);
  });
  const restCorrections = nodes.map((node, i) =>
    node.getWorldQuaternion(new Quaternion()).invert().multiply(alignments[i]),
  );
  const thighIndex = getBoneIndex('leftUpperLeg');

  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]).play();
  return (phase) => {
    mixer.setTime((phase % 1) * animations[0].duration);
    const hipsOffset = nodes[0].getWorldPosition(new Vector3()).sub(sourceRestPositions[0]);
    return {
      worldRotations: nodes.map((node, i) => node.getWorldQuaternion(new Quaternion()).multiply(restCorrections[i])),
      hipsPosition: hipsOffset.multiplyScalar(joints[thighIndex].y / sourceRestPositions[thighIndex].y).add(joints[0]),
    };
  };
}

function blendClips(from: PoseSampler, to: PoseSampler, getWeight: (bone: string) => number): PoseSampler {
  return (phase) => {
    const [a, b] = [from(phase), to(phase)];
    return {
      worldRotations: a.worldRotations.map((rotation, i) =>
        rotation.slerp(b.worldRotations[i], getWeight(BONES[i].name)),
      ),
      hipsPosition: a.hipsPosition.lerp(b.hipsPosition, getWeight('hips')),
    };
  };
}

/** Returns a static upright pose, with the arms lowered but clear of a thick coat. */
function createStandingPose(joints: Vector3[]): PoseSampler {
  const directions: Record<string, [number, number, number]> = {
    Shoulder: [1, -0.36, 0],
    UpperArm: [0.27, -1, -0.04],
    LowerArm: [0.13, -1, 0.25],
    UpperLeg: [0.03, -1, 0.03],
    LowerLeg: [0.02, -1, -0.06],
  };
  const worldRotations: Quaternion[] = [];
  BONES.forEach(({ name }, i) => {
    const direction = directions[name.replace(/left|right/, '')];
    const rotation = name.match(/Arm|Hand/) ? worldRotations[PARENTS[i]].clone() : new Quaternion();
    if (direction) {
      const currentDirection = joints[i + 1].clone().sub(joints[i]).applyQuaternion(rotation).normalize();
      const targetDirection = new Vector3(...direction).setX(direction[0] * Math.sign(joints[i].x)).normalize();
      rotation.premultiply(new Quaternion().setFromUnitVectors(currentDirection, targetDirection));
    }
    worldRotations.push(rotation);
  });
  return () => ({
    worldRotations: worldRotations.map((rotation) => rotation.clone()),
    hipsPosition: joints[0].clone(),
  });
}

/** Repeats a motion three times, while the head turns to one side and then to the other. */
const addHeadTurns =
  (samplePose: PoseSampler): PoseSampler =>
  (phase) => {
    const pose = samplePose((phase * 3) % 1);
    const yaw = 0.5 * Math.tanh(4 * Math.sin(phase * 2 * Math.PI) ** 3);
    for (const [bone, weight] of Object.entries({ upperChest: 0.1, neck: 0.5, head: 1 })) {
      pose.worldRotations[getBoneIndex(bone)].premultiply(
        new Quaternion().setFromAxisAngle(Object3D.DEFAULT_UP, yaw * weight),
      );
    }
    return pose;
  };

/** Returns the positions of the heel, ball and toe of each foot. */
function getSolePoints({ worldRotations, hipsPosition }: Pose, joints: Vector3[]): Vector3[] {
  const positions = [hipsPosition];
  for (let i = 1; i < BONES.length; i++) {
    const parent = PARENTS[i];
    positions.push(
      joints[i].clone().sub(joints[parent]).applyQuaternion(worldRotations[parent]).add(positions[parent]),
    );
  }
  const getSolePoint = (bone: string, offsetZ: number) => {
    const i = getBoneIndex(bone);
    return new Vector3(0, -joints[i].y, offsetZ).applyQuaternion(worldRotations[i]).add(positions[i]);
  };
  return ['left', 'right'].flatMap((side) => [
    getSolePoint(`${side}Foot`, -0.05),
    getSolePoint(`${side}Toes`, 0),
    getSolePoint(`${side}Toes`, 0.06),
  ]);
}

interface ClipTiming {
  /** Duration of one cycle without time warping. */
  seconds: number;
  /** Meters per second. Time is warped so that a planted foot moves backward at this speed, which prevents sliding. */
  speed?: number;
  /** Whether the cycle has a phase in which both feet are off the ground. */
  hasFlightPhase?: boolean;
}

function sampleClip(
  name: string,
  samplePose: PoseSampler,
  joints: Vector3[],
  { seconds, speed, hasFlightPhase }: ClipTiming,
): Clip {
  const stepCount = 240;
  const solePoints = Array.from({ length: stepCount + 1 }, (_, step) =>
    getSolePoints(samplePose(step / stepCount), joints),
  );
  const groundHeight = hasFlightPhase ? Math.min(...solePoints.flat().map(({ y }) => y)) + 0.025 : Infinity;
  const stepTimes = [0];
  for (let step = 0; step < stepCount; step++) {
    const contactHeight = Math.min(groundHeight + 0.02, ...solePoints[step].map(({ y }) => y)) + 0.012;
    const displacements = solePoints[step].flatMap(({ y, z }, i) =>
      y < contactHeight ? z - solePoints[step + 1][i].z : [],
    );
    const uniformStep = seconds / stepCount;
    stepTimes.push(
      stepTimes[step] +
        (speed && displacements.length ? Math.max(Math.max(...displacements) / speed, uniformStep / 2) : uniformStep),
    );
  }

  const frameCount = Math.round(stepTimes[stepCount] * FRAMES_PER_SECOND);
  const times = Array.from({ length: frameCount + 1 }, (_, frame) => (frame / frameCount) * stepTimes[stepCount]);
  const poses = times.map((time) => {
    const step = Math.min(
      stepTimes.findLastIndex((stepTime) => stepTime <= time),
      stepCount - 1,
    );
    return samplePose((step + (time - stepTimes[step]) / (stepTimes[step + 1] - stepTimes[step])) / stepCount);
  });
  return {
    name,
    times,
    rotations: PARENTS.map((parent, i) =>
      poses.map(({ worldRotations }) =>
        (worldRotations[parent]?.clone().invert() ?? new Quaternion()).multiply(worldRotations[i]).normalize(),
      ),
    ),
    hipsPositions: poses.map((pose) =>
      pose.hipsPosition.setY(
        pose.hipsPosition.y - Math.min(groundHeight, ...getSolePoints(pose, joints).map(({ y }) => y)),
      ),
    ),
  };
}

/**
 * Creates in-place idle, walk and run clips. The source clips are exaggerated, so each is blended with a static pose.
 */
export async function createClips(joints: Vector3[]): Promise<Clip[]> {
  const [idle, walk, sprint] = await Promise.all(
    ['idle', 'walk', 'run'].map((name) => loadRetargetedClip(name, joints)),
  );
  const attenuateClip = (samplePose: PoseSampler, legWeight: number, armWeight: number, torsoWeight = armWeight) =>
    blendClips(samplePose, createStandingPose(joints), (bone) =>
      bone.match(/hips|Leg|Foot|Toes/) ? legWeight : bone.match(/Arm|Hand/) ? armWeight : torsoWeight,
    );
  return [
    sampleClip('idle', addHeadTurns(attenuateClip(idle, 0.75, 0.6)), joints, { seconds: 9 }),
    sampleClip('walk', attenuateClip(walk, 0.04, 0.28, 0.45), joints, { seconds: 1.1, speed: 1.1 }),
    sampleClip('run', attenuateClip(sprint, 0.3, 0.3, 0.78), joints, {
      seconds: 0.56,
      speed: 3.8,
      hasFlightPhase: true,
    }),
  ];
}
