export interface BoneSpec {
  /** The VRM humanoid name, which the source clips also use. */
  name: string;
  parent: string | null;
  /** The MakeHuman bone whose head is this joint. Unlisted MakeHuman bones map to their nearest listed ancestor. */
  source: string;
}

const createBoneChain = (parent: string | null, sourcesByName: Record<string, string>): BoneSpec[] =>
  Object.entries(sourcesByName).map(([name, source], i, entries) => ({
    name,
    source,
    parent: i ? entries[i - 1][0] : parent,
  }));

const createLimbBones = (side: string, suffix: string) => [
  ...createBoneChain('upperChest', {
    [`${side}Shoulder`]: `clavicle.${suffix}`,
    [`${side}UpperArm`]: `upperarm01.${suffix}`,
    [`${side}LowerArm`]: `lowerarm01.${suffix}`,
    [`${side}Hand`]: `wrist.${suffix}`,
  }),
  ...createBoneChain('hips', {
    [`${side}UpperLeg`]: `upperleg01.${suffix}`,
    [`${side}LowerLeg`]: `lowerleg01.${suffix}`,
    [`${side}Foot`]: `foot.${suffix}`,
    [`${side}Toes`]: `toe3-1.${suffix}`,
  }),
];

/** Parents precede their children. */
export const BONES: BoneSpec[] = [
  ...createBoneChain(null, {
    hips: 'spine05',
    spine: 'spine04',
    chest: 'spine02',
    upperChest: 'spine01',
    neck: 'neck01',
    head: 'head',
  }),
  ...createLimbBones('left', 'L'),
  ...createLimbBones('right', 'R'),
];

export const getBoneIndex = (name: string | null) => BONES.findIndex((bone) => bone.name === name);
