import { throwInvalidArgument } from '../utils/validation.ts';
import { formatNames } from './names.ts';
import type { WardrobeSettings } from './options.ts';
import type { ModelClip, ModelPart } from './read/source-model.ts';

/** What the options and custom properties declare about a part. */
export interface PartRules {
  slot: string;
  /** Null if the layer is to be inferred. */
  declaredLayer: number | null;
  hides: string[];
}

function throwUnknownName(option: string, kind: string, name: string, validNames: Iterable<string>): never {
  throw new Error(`Parka: unknown ${kind} "${name}" in options.${option}. Valid names: ${formatNames(validNames)}.`);
}

/** Accepts an array or, as Blender's custom properties allow, a comma-separated string. */
function readHidesProperty({ name, userData }: ModelPart): string[] {
  const value = userData.hides ?? [];
  const names = typeof value === 'string' ? value.split(',') : value;
  if (!Array.isArray(names))
    throwInvalidArgument(`userData.hides of "${name}"`, 'an array of names or a comma-separated string', value);
  return names.map((item) => String(item).trim());
}

function readLayerOrderProperty({ name, userData: { layerOrder } }: ModelPart): number | null {
  if (layerOrder === undefined || layerOrder === null || layerOrder === '') return null;
  return Number.isFinite(Number(layerOrder))
    ? Number(layerOrder)
    : throwInvalidArgument(`userData.layerOrder of "${name}"`, 'a finite number', layerOrder);
}

/** Returns the indices of the parts with that `name` or, if there is none, with that `unsanitizedName`. */
function findPartsByName(parts: ModelPart[], name: string): number[] {
  const index = parts.findIndex((part) => part.name === name);
  return index >= 0 ? [index] : [...parts.keys()].filter((i) => parts[i].unsanitizedName === name);
}

/** Returns each part's slot name. */
function resolveSlots(parts: ModelPart[], slots: WardrobeSettings['slots']): string[] {
  const partNames = parts.map((part) => part.name);
  const slotByPart = new Map<number, string>();
  for (const [slot, names] of Object.entries(slots)) {
    for (const name of names) {
      const matches = findPartsByName(parts, name);
      if (!matches.length) throwUnknownName('slots', 'part', name, partNames);
      for (const part of matches) {
        if (slotByPart.getOrInsert(part, slot) !== slot)
          throw new Error(`Parka: options.slots assigns "${name}" to both "${slotByPart.get(part)}" and "${slot}".`);
      }
    }
  }
  return parts.map(({ name, userData }, part) => slotByPart.get(part) ?? (String(userData.slot ?? '') || name));
}

/** Resolves each part's rules. Options override custom properties. */
export function resolvePartRules(
  parts: ModelPart[],
  { order, slots, hides }: Pick<WardrobeSettings, 'order' | 'slots' | 'hides'>,
): PartRules[] {
  const partNames = parts.map((part) => part.name);
  const slotNames = resolveSlots(parts, slots);
  const findByPartOrSlot = (name: string) => {
    const matches = findPartsByName(parts, name);
    return matches.length ? matches : [...parts.keys()].filter((part) => slotNames[part] === name);
  };
  const resolveName = (option: string, name: string) => {
    const matches = findByPartOrSlot(name);
    return matches.length ? matches : throwUnknownName(option, 'part or slot', name, [...partNames, ...slotNames]);
  };

  const layers = parts.map((part) => (order.length ? null : readLayerOrderProperty(part)));
  for (const [layer, name] of order.entries()) {
    if (order.indexOf(name) !== layer) throw new Error(`Parka: options.order lists "${name}" twice.`);
    // An entry for a part overrides an entry for its slot.
    const isPartName = findPartsByName(parts, name).length > 0;
    for (const part of resolveName('order', name)) if (layers[part] === null || isPartName) layers[part] = layer;
  }

  const hiddenPartsByPart = new Map<number, number[]>();
  for (const [name, hiddenNames] of Object.entries(hides)) {
    const hiddenParts = hiddenNames.flatMap((hiddenName) => resolveName('hides', hiddenName));
    for (const part of resolveName('hides', name)) hiddenPartsByPart.getOrInsert(part, []).push(...hiddenParts);
  }
  return parts.map((part, index) => {
    // An unknown name in a custom property is not an error: the part's file may be added later.
    const hiddenParts = new Set(hiddenPartsByPart.get(index) ?? readHidesProperty(part).flatMap(findByPartOrSlot));
    hiddenParts.delete(index);
    return { slot: slotNames[index], declaredLayer: layers[index], hides: [...hiddenParts].map((i) => partNames[i]) };
  });
}

/** Returns the clips whose root motion is removed. `inPlace: true` selects those from `firstNewClip` on. */
export function resolveInPlaceClips(
  clips: ModelClip[],
  inPlace: WardrobeSettings['inPlace'],
  firstNewClip: number,
  previousNames: Iterable<string> = [],
): Set<string> {
  const clipNames = clips.map((clip) => clip.name);
  const requestedNames = inPlace === true ? clipNames.slice(firstNewClip) : inPlace || [];
  for (const name of requestedNames)
    if (!clipNames.includes(name)) throwUnknownName('inPlace', 'clip', name, clipNames);
  return new Set([...previousNames, ...requestedNames]);
}
