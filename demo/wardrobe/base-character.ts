import { Line3, Vector3 } from 'three';
import { MORPH_TARGET_NAMES } from '../src/outfits.ts';
import { createTargetMixer, extractSurface, type MakeHumanModel, readModel } from './makehuman.ts';
import { BONES } from './skeleton.ts';
import { filterTriangles, type SkinnedSurface } from './surface.ts';

export interface BaseCharacter {
  /** MakeHuman's full base mesh in each body shape. Proxy garments are defined relative to its vertices. */
  baseShapes: Vector3[][];
  body: SkinnedSurface;
  /** Rest position of each bone, shared by all body shapes. */
  joints: Vector3[];
}

/** Height of the bare foot above the ground, in meters: the thickness of a sole. */
const SOLE_THICKNESS = 0.02;

const getSexTargets = (name: string, weight: number) =>
  Object.fromEntries(
    ['african', 'asian', 'caucasian'].map((ancestry) => [`macrodetails/${ancestry}-${name}-young`, weight / 3]),
  );
const getBuildTargets = (name: string, weight: number) =>
  Object.fromEntries(
    ['female', 'male'].map((gender) => [`macrodetails/universal-${gender}-young-${name}`, weight / 2]),
  );

/** Targets of every shape: a slight smile, and narrow shoulders to compensate for three layers of clothing. */
const COMMON_TARGETS = {
  'expression/units/caucasian/mouth-corner-puller': 0.85,
  'expression/units/caucasian/eyebrows-left-inner-up': 0.55,
  'expression/units/caucasian/eyebrows-right-inner-up': 0.55,
  'measure/measure-shoulder-decrease': 0.6,
};
const NEUTRAL_TARGETS = { ...COMMON_TARGETS, ...getSexTargets('female', 0.5), ...getSexTargets('male', 0.5) };
const TARGETS_BY_MORPH: Record<(typeof MORPH_TARGET_NAMES)[number], Record<string, number>> = {
  feminine: { ...COMMON_TARGETS, ...getSexTargets('female', 1) },
  masculine: { ...COMMON_TARGETS, ...getSexTargets('male', 1) },
  heavy: {
    ...NEUTRAL_TARGETS,
    ...getBuildTargets('averagemuscle-maxweight', 1),
    ...getBuildTargets('minmuscle-maxweight', 0.6),
  },
  slim: { ...NEUTRAL_TARGETS, ...getBuildTargets('averagemuscle-minweight', 1) },
};

/** The MakeHuman bones that influence a vertex, with their weights. */
type Influences = { bone: string; weight: number }[];

const getBoneName = (model: MakeHumanModel, index: number) => model.bones[index].name.replace('____head', '');

function getJointPosition(
  model: MakeHumanModel,
  points: Vector3[],
  bone: string,
  end: 'head' | 'tail' = 'head',
): Vector3 {
  const vertexIndices = model.metadata.joint_pos_idxs[`${bone}____${end}`];
  return vertexIndices.reduce((sum, i) => sum.add(points[i]), new Vector3()).divideScalar(vertexIndices.length);
}

/**
 * Deforms a shape along its bones until its joints match the neutral shape's, because all shapes share one skeleton.
 */
function alignJoints(
  model: MakeHumanModel,
  influences: Influences[],
  points: Vector3[],
  neutral: Vector3[],
): Vector3[] {
  const bones = new Map(
    model.bones.map((_, i) => {
      const bone = getBoneName(model, i);
      const [from, to] = [points, neutral].map(
        (shape) => new Line3(getJointPosition(model, shape, bone), getJointPosition(model, shape, bone, 'tail')),
      );
      return [bone, { from, offsets: new Line3(to.start.sub(from.start), to.end.sub(from.end)) }];
    }),
  );
  const headOffset = bones.get('head')?.offsets.start as Vector3;
  const target = new Vector3();
  return points.map((point, i) =>
    influences[i].reduce((result, { bone, weight }) => {
      // Translate the head rigidly. Aligning its facial bones would give every shape the same face.
      if (BONES[mapBone(model, bone)].name === 'head') return result.addScaledVector(headOffset, weight);
      const segment = bones.get(bone) as { from: Line3; offsets: Line3 };
      return result.addScaledVector(
        segment.offsets.at(segment.from.closestPointToPointParameter(point, true), target),
        weight,
      );
    }, point.clone()),
  );
}

/** Bends the fingers into a relaxed pose, so that the skeleton needs no finger bones. */
function relaxHands(model: MakeHumanModel, influences: Influences[], points: Vector3[]): void {
  for (const [side, sign] of Object.entries({ L: 1, R: -1 })) {
    const getJoint = (finger: number, phalanx: number) =>
      getJointPosition(model, points, `finger${finger}-${phalanx}.${side}`);
    const knuckleAxis = getJoint(2, 1).sub(getJoint(5, 1)).normalize();
    const palmNormal = getJoint(3, 2).sub(getJoint(3, 1)).cross(knuckleAxis).normalize();
    const rotateFinger = (finger: number, phalanx: number, axis: Vector3, angle: number) => {
      const pivot = getJoint(finger, phalanx);
      const bonePattern = new RegExp(`^finger${finger}-[${phalanx}-3]\\.${side}`);
      points.forEach((point, i) => {
        const totalWeight = influences[i].reduce(
          (sum, { bone, weight }) => sum + (bonePattern.test(bone) ? weight : 0),
          0,
        );
        if (totalWeight)
          point
            .sub(pivot)
            .applyAxisAngle(axis, angle * totalWeight)
            .add(pivot);
      });
    };
    for (const finger of [2, 3, 4, 5]) {
      for (const phalanx of [3, 2, 1]) rotateFinger(finger, phalanx, knuckleAxis, -sign * (0.25 + 0.05 * finger));
      rotateFinger(finger, 1, palmNormal, (finger - 3) * 0.12);
    }
    rotateFinger(1, 1, palmNormal, -0.3);
  }
}

const mappedBoneIndices = new Map<string, number>();

/** Returns the index in `BONES` of the bone that receives the weights of a MakeHuman bone. */
function mapBone(model: MakeHumanModel, bone: string): number {
  return mappedBoneIndices.getOrInsertComputed(bone, () => {
    const index = BONES.findIndex(({ source }) => source === bone.replace(/^toe\d/, 'toe3'));
    const { parent } = model.bones.find(({ name }) => name === `${bone}____head`) as MakeHumanModel['bones'][number];
    return index >= 0 || parent < 0 ? Math.max(index, 0) : mapBone(model, getBoneName(model, parent));
  });
}

export function createBaseCharacter(): BaseCharacter {
  const model = readModel('models/human_full_size.json');
  const mixTargets = createTargetMixer(model);
  const neutral = mixTargets(NEUTRAL_TARGETS);
  const influences = neutral.map((_, i) => {
    const weights = model.skinWeights.slice(4 * i, 4 * i + 4);
    const total = weights.reduce((a, b) => a + b) || 1;
    return weights.map((weight, k) => ({
      bone: getBoneName(model, model.skinIndices[4 * i + k]),
      weight: weight / total,
    }));
  });

  const baseShapes = [
    neutral,
    ...MORPH_TARGET_NAMES.map((name) => alignJoints(model, influences, mixTargets(TARGETS_BY_MORPH[name]), neutral)),
  ];
  const minY = Math.min(...filterTriangles(extractSurface(model, [neutral]), () => true).shapes[0].map(({ y }) => y));
  const translation = new Vector3(0, SOLE_THICKNESS - minY, -getJointPosition(model, neutral, 'upperleg01.L').z);
  for (const shape of baseShapes) {
    relaxHands(model, influences, shape);
    for (const point of shape) point.add(translation);
  }

  const skin = filterTriangles(extractSurface(model, baseShapes), () => true);
  const weights = skin.sourceIndices.map((point) => {
    const boneWeights = new Float32Array(BONES.length);
    for (const { bone, weight } of influences[point]) boneWeights[mapBone(model, bone)] += weight;
    return boneWeights;
  });
  return {
    baseShapes,
    body: { ...skin, weights },
    joints: BONES.map(({ source }) => getJointPosition(model, neutral, source)),
  };
}
