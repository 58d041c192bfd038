import GUI from 'lil-gui';
import type { Crowd } from 'three-parka';
import type { CharacterSet } from '../character-set.ts';
import { type Appearance, isPrecolored, NO_TINT } from '../outfits.ts';
import { formatLabel, getElement } from './dom.ts';

const NO_PART = '';

/** Opens a panel that edits the parts, tints and morph weights of `entity`. It writes each change to `appearance`. */
export function openOutfitEditor(
  crowd: Crowd,
  { requiredSlots, morphTargetNames }: CharacterSet,
  entity: number,
  appearance: Appearance,
  onDone: () => void,
): GUI {
  const gui = new GUI({ container: getElement('panels'), title: 'Dressing room' });
  gui.domElement.id = 'outfit-editor';
  gui.add({ Done: onDone }, 'Done');
  const { parts } = crowd.wardrobe;

  for (const slot of new Set(parts.toSorted((a, b) => b.layer - a.layer).map((part) => part.slot))) {
    const partNames = parts.filter((part) => part.slot === slot).map(({ name }) => name);
    const choices = requiredSlots.includes(slot) ? partNames : [NO_PART, ...partNames];
    if (choices.length < 2) continue;
    const part = partNames.find((name) => appearance.outfit.includes(name)) ?? NO_PART;
    const selection = { part, tint: appearance.tints[part] ?? NO_TINT };
    const applySelection = () => {
      const outfit = [...appearance.outfit.filter((name) => !partNames.includes(name)), selection.part].filter(Boolean);
      // An outfit needs at least one part.
      if (outfit.length) appearance.outfit = outfit;
      crowd.setOutfit(entity, appearance.outfit);
      tintController.enable(selection.part !== NO_PART);
      if (selection.part === NO_PART) return;
      appearance.tints[selection.part] = selection.tint;
      crowd.setTint(entity, selection.part, selection.tint);
    };
    const choicesByLabel = Object.fromEntries(choices.map((name) => [formatLabel(name || 'none'), name]));
    gui
      .add(selection, 'part', choicesByLabel)
      .name(formatLabel(slot))
      .onChange(() => {
        selection.tint = appearance.tints[selection.part] ?? (isPrecolored(selection.part) ? NO_TINT : selection.tint);
        tintController.updateDisplay();
        applySelection();
      });
    const tintController = gui
      .addColor(selection, 'tint')
      .name(`${formatLabel(slot)} tint`)
      .onChange(applySelection)
      .enable(part !== NO_PART);
  }

  const morphWeights = Object.fromEntries(morphTargetNames.map((name) => [name, appearance.shape[name] ?? 0]));
  appearance.shape = morphWeights;
  for (const name of morphTargetNames) {
    gui
      .add(morphWeights, name, 0, 1, 0.01)
      .name(formatLabel(name))
      .onChange(() => crowd.setShape(entity, morphWeights));
  }
  return gui;
}
