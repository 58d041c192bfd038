/**
 * The binary format of a stored bake:
 *
 * | Bytes | Content |
 * | --- | --- |
 * | 16 | `MAGIC` |
 * | 16 | The bake version. No version may move these two fields, so that every version rejects the others' files. |
 * | 16 | A checksum of all that follows |
 * | 4 | The byte length of the JSON, little-endian |
 * | | JSON lines: the fingerprint, the output without its LODs, then one line per LOD, which keeps each parse short |
 * | | The typed arrays that the JSON lists, each split into byte planes |
 */
import type { BakeInput, BakeOutput, Lod, LodMesh, SourcePrimitive } from '../../bake/types.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { sumBy } from '../sum-by.ts';
import type { BakeFingerprint } from './fingerprint.ts';
import { computeHash } from './hash.ts';
import { getByteView, parseWithArrays, stringifyWithArrays, type TypedArray } from './serialize.ts';

const MAGIC = 'three-parka bake';
const FIELD_SIZE = 16;
const HEADER_SIZE = 3 * FIELD_SIZE;
const JSON_OFFSET = HEADER_SIZE + 4;

/** The attributes that are omitted where they equal those of the source vertices. */
const ITEM_SIZES = { positions: 3, normals: 3, uvs: 2, joints: 4, weights: 4 } as const;
type AttributeName = keyof typeof ITEM_SIZES;
const ATTRIBUTE_NAMES = Object.keys(ITEM_SIZES) as AttributeName[];

type PackedMesh = Omit<LodMesh, AttributeName> & Partial<Record<AttributeName, TypedArray>>;
type PackedLod = Omit<Lod, 'meshes'> & { meshes: PackedMesh[][] };
type PackedOutput = Omit<BakeOutput, 'lods'> & { lods: PackedLod[] };

function gatherItems(source: TypedArray, itemSize: number, vertices: Uint32Array): TypedArray {
  const items = new (source.constructor as new (length: number) => TypedArray)(vertices.length * itemSize);
  for (let i = 0; i < vertices.length; i++) {
    for (let j = 0; j < itemSize; j++) items[i * itemSize + j] = source[vertices[i] * itemSize + j];
  }
  return items;
}

function equalsSourceItems(items: TypedArray, source: TypedArray, itemSize: number, vertices: Uint32Array): boolean {
  for (let i = 0; i < vertices.length; i++) {
    for (let j = 0; j < itemSize; j++) if (items[i * itemSize + j] !== source[vertices[i] * itemSize + j]) return false;
  }
  return true;
}

/** Yields each mesh of each LOD with the primitive that it was simplified from. */
function* pairMeshesWithSources(lods: PackedLod[], { parts }: BakeInput): Generator<[PackedMesh, SourcePrimitive]> {
  for (const { meshes } of lods) {
    for (const [part, partMeshes] of meshes.entries())
      for (const [primitive, mesh] of partMeshes.entries()) yield [mesh, parts[part].primitives[primitive]];
  }
}

async function omitSourceAttributes(lods: Lod[], input: BakeInput, slicer: TimeSlicer): Promise<PackedLod[]> {
  const packedLods: PackedLod[] = lods.map((lod) => ({
    ...lod,
    meshes: lod.meshes.map((partMeshes) => partMeshes.map((mesh) => ({ ...mesh }))),
  }));
  for (const [mesh, source] of pairMeshesWithSources(packedLods, input)) {
    await slicer.yieldIfNeeded();
    for (const name of ATTRIBUTE_NAMES) {
      if (equalsSourceItems(mesh[name] as TypedArray, source[name], ITEM_SIZES[name], mesh.sourceVertices))
        mesh[name] = undefined;
    }
  }
  return packedLods;
}

/** Fills in the attributes that `packBake` omitted, in place. `input` must match the stored fingerprint. */
export async function restoreSourceAttributes(
  output: PackedOutput,
  input: BakeInput,
  slicer: TimeSlicer,
): Promise<BakeOutput> {
  for (const [mesh, source] of pairMeshesWithSources(output.lods, input)) {
    await slicer.yieldIfNeeded();
    for (const name of ATTRIBUTE_NAMES) mesh[name] ??= gatherItems(source[name], ITEM_SIZES[name], mesh.sourceVertices);
  }
  return output as BakeOutput;
}

/** Copies `array` to or from `planes`, which holds all first bytes, then all second bytes: that compresses better. */
function copyBytePlanes(array: TypedArray, planes: Uint8Array, direction: 'write' | 'read'): void {
  const bytes = getByteView(array);
  const stride = array.BYTES_PER_ELEMENT;
  for (let plane = 0, offset = 0; plane < stride; plane++) {
    if (direction === 'write') for (let i = plane; i < bytes.length; i += stride) planes[offset++] = bytes[i];
    else for (let i = plane; i < bytes.length; i += stride) bytes[i] = planes[offset++];
  }
}

async function copyArrays(arrays: TypedArray[], bytes: Uint8Array, direction: 'write' | 'read', slicer: TimeSlicer) {
  let offset = 0;
  for (const array of arrays) {
    await slicer.yieldIfNeeded();
    copyBytePlanes(array, bytes.subarray(offset), direction);
    offset += array.byteLength;
  }
}

export async function packBake(
  output: BakeOutput,
  input: BakeInput,
  fingerprint: BakeFingerprint,
  version: string,
  slicer: TimeSlicer,
): Promise<Uint8Array<ArrayBuffer>> {
  const arrays: TypedArray[] = [];
  const lines: string[] = [];
  const packedLods = await omitSourceAttributes(output.lods, input, slicer);
  for (const record of [fingerprint, { ...output, lods: [] }, ...packedLods]) {
    await slicer.yieldIfNeeded();
    lines.push(stringifyWithArrays(record, arrays));
  }
  const json = new TextEncoder().encode(lines.join('\n'));
  const arraysOffset = JSON_OFFSET + json.length;
  const bytes = new Uint8Array(arraysOffset + sumBy(arrays, (array) => array.byteLength));
  new DataView(bytes.buffer).setUint32(HEADER_SIZE, json.length, true);
  bytes.set(json, JSON_OFFSET);
  await copyArrays(arrays, bytes.subarray(arraysOffset), 'write', slicer);
  const checksum = await computeHash([bytes.subarray(HEADER_SIZE)], slicer);
  new TextEncoder().encodeInto(MAGIC + version + checksum, bytes);
  return bytes;
}

/** Returns the contents of a packed bake, or the header field that does not match. */
export async function unpackBake(
  bytes: Uint8Array,
  version: string,
  slicer: TimeSlicer,
): Promise<{ fingerprint: BakeFingerprint; output: PackedOutput } | 'magic' | 'version' | 'checksum'> {
  const readText = (offset: number, length: number) =>
    new TextDecoder().decode(bytes.subarray(offset, offset + length));
  if (readText(0, FIELD_SIZE) !== MAGIC) return 'magic';
  if (readText(FIELD_SIZE, FIELD_SIZE) !== version) return 'version';
  const checksum = await computeHash([bytes.subarray(HEADER_SIZE)], slicer);
  if (readText(2 * FIELD_SIZE, FIELD_SIZE) !== checksum) return 'checksum';

  const jsonLength = new DataView(bytes.buffer, bytes.byteOffset).getUint32(HEADER_SIZE, true);
  const arrays: TypedArray[] = [];
  const records: unknown[] = [];
  for (const line of readText(JSON_OFFSET, jsonLength).split('\n')) {
    await slicer.yieldIfNeeded();
    records.push(parseWithArrays(line, arrays));
  }
  await copyArrays(arrays, bytes.subarray(JSON_OFFSET + jsonLength), 'read', slicer);
  const [fingerprint, output, ...lods] = records as [BakeFingerprint, PackedOutput, ...PackedLod[]];
  return { fingerprint, output: { ...output, lods } };
}
