import { type Accessor, Document, type Node, NodeIO, type Primitive, type TypedArray } from '@gltf-transform/core';
import { MeshoptSimplifier } from 'meshoptimizer';
import { Matrix4, type Vector3 } from 'three';
import { CREDITS_TEXT } from '../src/credits.ts';
import { MORPH_TARGET_NAMES, PARTS_BY_SLOT, type Slot } from '../src/outfits.ts';
import { createBaseCharacter } from './base-character.ts';
import { createClips } from './clips.ts';
import { createParts, SLOT_LAYERS } from './parts.ts';
import { BONES, getBoneIndex } from './skeleton.ts';
import { computeNormals, type SkinnedSurface } from './surface.ts';
import { createTexture } from './textures.ts';

type AddAccessor = (type: Parameters<Accessor['setType']>[0], array: TypedArray) => Accessor;

/** Maximum simplification error by slot, in meters. It removes only triangles with no visible effect. */
const TOLERANCE: Partial<Record<Slot, number>> = { body: 0.0011, eyes: 0, brows: 0, glasses: 0.0005 };
const DEFAULT_TOLERANCE = 0.0012;

const toFloat32Array = (values: { toArray(): number[] }[]) =>
  new Float32Array(values.flatMap((value) => value.toArray()));

/** Returns the four bones with the largest weights, and their weights quantized to sum to 255. */
function quantizeSkinWeights(weights: Float32Array): { bones: number[]; quantizedWeights: number[] } {
  const bones = [...weights.keys()].sort((a, b) => weights[b] - weights[a]).slice(0, 4);
  const total = bones.reduce((sum, bone) => sum + weights[bone], 0);
  const quantizedWeights = bones.map((bone) => Math.floor((255 * weights[bone]) / total));
  quantizedWeights[0] += 255 - quantizedWeights.reduce((a, b) => a + b);
  return { bones: bones.map((bone, k) => (quantizedWeights[k] ? bone : 0)), quantizedWeights };
}

function createPrimitive(
  document: Document,
  addAccessor: AddAccessor,
  surface: SkinnedSurface,
  tolerance: number,
): Primitive {
  const { shapes, corners, uvs, weights } = surface;
  const normals = computeNormals(surface);
  const keys = corners.map(({ point, uv }) => `${point} ${uvs[uv]}`);
  const cornersByKey = new Map(keys.map((key, i) => [key, corners[i]]));
  const indicesByKey = new Map([...cornersByKey.keys()].map((key, i) => [key, i]));
  const vertices = [...cornersByKey.values()];

  // Include skin weights in the error metric, or a straight sleeve would lose the edge loops at its elbow.
  const attributes = vertices.flatMap(({ point, uv }) => [...normals[point].toArray(), ...uvs[uv], ...weights[point]]);
  const attributeWeights = [0.004, 0.004, 0.004, 0.2, 0.2, ...BONES.map(() => 0.015)];
  const [indices] = MeshoptSimplifier.simplifyWithAttributes(
    Uint32Array.from(keys, (key) => indicesByKey.get(key) as number),
    toFloat32Array(vertices.map(({ point }) => shapes[0][point])),
    3,
    new Float32Array(attributes),
    attributeWeights.length,
    attributeWeights.map((weight) => weight * 10),
    null,
    0,
    tolerance,
    ['ErrorAbsolute'],
  );
  const [remap, count] = MeshoptSimplifier.compactMesh(indices);
  const retainedVertices = new Array<(typeof vertices)[number]>(count);
  for (const [from, to] of remap.entries()) if (to < count) retainedVertices[to] = vertices[from];

  const addVectorAccessor = (getVector: (point: number) => Vector3) =>
    addAccessor('VEC3', toFloat32Array(retainedVertices.map(({ point }) => getVector(point))));
  const skinning = retainedVertices.map(({ point }) => quantizeSkinWeights(weights[point]));
  const primitive = document
    .createPrimitive()
    .setIndices(addAccessor('SCALAR', new Uint16Array(indices)))
    .setAttribute(
      'POSITION',
      addVectorAccessor((point) => shapes[0][point]),
    )
    .setAttribute(
      'NORMAL',
      addVectorAccessor((point) => (normals[point].lengthSq() ? normals[point] : normals[point].setY(1))),
    )
    .setAttribute('TEXCOORD_0', addAccessor('VEC2', new Float32Array(retainedVertices.flatMap(({ uv }) => uvs[uv]))))
    .setAttribute('JOINTS_0', addAccessor('VEC4', new Uint8Array(skinning.flatMap(({ bones }) => bones))))
    .setAttribute(
      'WEIGHTS_0',
      addAccessor('VEC4', new Uint8Array(skinning.flatMap(({ quantizedWeights }) => quantizedWeights))).setNormalized(
        true,
      ),
    );
  MORPH_TARGET_NAMES.forEach((name, i) => {
    const offsets = addVectorAccessor((point) => shapes[i + 1][point].clone().sub(shapes[0][point]));
    primitive.addTarget(document.createPrimitiveTarget(name).setAttribute('POSITION', offsets));
  });
  return primitive;
}

async function addClips(document: Document, addAccessor: AddAccessor, bones: Node[], joints: Vector3[]): Promise<void> {
  for (const { name, times, rotations, hipsPositions } of await createClips(joints)) {
    const animation = document.createAnimation(name);
    const input = addAccessor('SCALAR', new Float32Array(times));
    const addTrack = (bone: Node, path: 'rotation' | 'translation', output: Accessor) => {
      const sampler = document.createAnimationSampler().setInput(input).setOutput(output);
      animation.addSampler(sampler);
      animation.addChannel(
        document.createAnimationChannel().setTargetNode(bone).setTargetPath(path).setSampler(sampler),
      );
    };
    addTrack(bones[0], 'translation', addAccessor('VEC3', toFloat32Array(hipsPositions)));
    for (const [i, bone] of bones.entries())
      addTrack(bone, 'rotation', addAccessor('VEC4', toFloat32Array(rotations[i])));
  }
}

export async function writeGlb(path: string): Promise<void> {
  await MeshoptSimplifier.ready;
  const character = createBaseCharacter();
  const parts = createParts(character);
  const { joints } = character;

  const document = new Document();
  const buffer = document.createBuffer();
  const addAccessor: AddAccessor = (type, array) =>
    document.createAccessor().setBuffer(buffer).setType(type).setArray(array);
  const scene = document.createScene('People');
  document.getRoot().setDefaultScene(scene).getAsset().copyright = CREDITS_TEXT;

  const skin = document.createSkin();
  const bones = BONES.map(({ name }) => document.createNode(name));
  BONES.forEach(({ parent }, i) => {
    const parentIndex = getBoneIndex(parent);
    bones[i].setTranslation((parent ? joints[i].clone().sub(joints[parentIndex]) : joints[i]).toArray());
    (parent ? bones[parentIndex] : scene).addChild(bones[i]);
    skin.addJoint(bones[i]);
  });
  skin.setInverseBindMatrices(
    addAccessor('MAT4', toFloat32Array(joints.map((joint) => new Matrix4().makeTranslation(joint).invert()))),
  );
  await addClips(document, addAccessor, bones, joints);

  const primitives = new Map<SkinnedSurface, Primitive>();
  for (const slot of Object.keys(PARTS_BY_SLOT) as Slot[]) {
    for (const name of PARTS_BY_SLOT[slot]) {
      const { surface, material: materialSpec, hides } = parts[name];
      const primitive =
        primitives.get(surface)?.clone() ??
        createPrimitive(document, addAccessor, surface, TOLERANCE[slot] ?? DEFAULT_TOLERANCE);
      primitives.set(surface, primitive);
      const { image, mimeType } = await createTexture(surface, materialSpec);
      const material = document
        .createMaterial(name)
        .setBaseColorTexture(document.createTexture(name).setImage(image).setMimeType(mimeType))
        .setMetallicFactor(0)
        .setRoughnessFactor(materialSpec.roughness ?? 0.9);
      if (materialSpec.alphaCutoff) material.setAlphaMode('MASK').setAlphaCutoff(materialSpec.alphaCutoff);
      material.setDoubleSided(materialSpec.doubleSided ?? false);
      const mesh = document.createMesh(`${name} mesh`).addPrimitive(primitive.setMaterial(material));
      const extras = { slot, layerOrder: SLOT_LAYERS[slot], hides };
      scene.addChild(document.createNode(name).setMesh(mesh).setSkin(skin).setExtras(extras));
    }
  }
  await new NodeIO().write(path, document);
}
