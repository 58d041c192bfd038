/** Variants are parts of one slot that differ only in their materials, such as skin tones. They are baked once. */
import type { PartLod } from './lod/assemble.ts';
import { mapOccluderSets } from './occlusion/triangle-groups.ts';
import type { SourcePart } from './types.ts';

/** Returns the first part of each set of variants, and each part's index in `uniqueParts`. */
export function deduplicateParts<Part extends SourcePart>(parts: Part[]): { uniqueParts: Part[]; partRemap: number[] } {
  const keys = parts.map(createVariantKey);
  const firstMatches = keys.map((key) => keys.findIndex((other) => isDeepEqual(key, other)));
  const uniqueIndices = [...new Set(firstMatches)];
  return {
    uniqueParts: uniqueIndices.map((part) => parts[part]),
    partRemap: firstMatches.map((part) => uniqueIndices.indexOf(part)),
  };
}

/** Expands one LOD of the unique parts to all `parts`. Variants share every array except their atlas UVs. */
export function expandVariants(uniqueLods: PartLod[], parts: SourcePart[], partRemap: number[]): PartLod[] {
  const variants = uniqueLods.map((): number[] => []);
  for (const [part, uniquePart] of partRemap.entries()) variants[uniquePart].push(part);
  const expandOccluders = (occluders: number[]) => occluders.flatMap((uniquePart) => variants[uniquePart]);

  return parts.map(({ primitives }, part) => {
    const { meshes, deviation, patch } = uniqueLods[partRemap[part]];
    const bakedMaterials = parts[variants[partRemap[part]][0]].primitives.map(({ materialIndex }) => materialIndex);
    return {
      deviation,
      meshes: meshes.map((mesh) => ({
        ...mapOccluderSets(mesh, expandOccluders),
        uvs: patch ? mesh.uvs.slice() : mesh.uvs,
      })),
      patch: patch && {
        ...patch,
        splats: patch.splats.map((splats) => ({
          ...splats,
          materialIndex: primitives[bakedMaterials.indexOf(splats.materialIndex)].materialIndex,
        })),
      },
    };
  });
}

/** Returns all the data that a part's LODs depend on. Of the materials, that is only which primitives share one. */
const createVariantKey = ({ name, primitives, ...part }: SourcePart) => ({
  ...part,
  primitives: primitives.map((primitive) => ({
    ...primitive,
    materialIndex: primitives.findIndex(({ materialIndex }) => materialIndex === primitive.materialIndex),
  })),
});

function isDeepEqual(a: unknown, b: unknown): boolean {
  if (a === b || !a || !b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  if (ArrayBuffer.isView(a)) {
    const [first, second] = [a, b] as Float32Array[];
    return first.length === second.length && first.every((value, i) => value === second[i]);
  }
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length && entries.every(([key, value]) => isDeepEqual(value, Reflect.get(b, key)))
  );
}
