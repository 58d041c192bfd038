import { WALK } from '../agents/agent-state.ts';
import type { CharacterSet } from '../character-set.ts';
import { getElement } from './dom.ts';

/** Measures the LODs of a character set, and puts the comparison image in the dialog of the "Level sheet" button. */
export async function createLodReport(
  { source, wardrobe, createPlayerAppearance, gaitClips }: CharacterSet,
  signal: AbortSignal,
): Promise<void> {
  const button = getElement<HTMLButtonElement>('show-lod-report');
  const onProgress = (fraction: number) => {
    button.textContent = `Level sheet ${Math.round(fraction * 100)}%`;
  };
  button.hidden = false;
  button.disabled = true;
  onProgress(0);
  const { inspect } = await import('three-parka/inspect');
  const { outfit } = createPlayerAppearance();
  const report = await inspect(source, { wardrobe, outfit, clip: gaitClips[WALK]?.name, onProgress, signal });
  getElement('lod-report-image').replaceChildren(report.sheet);
  button.textContent = 'Level sheet';
  button.disabled = false;
  button.onclick = () => getElement<HTMLDialogElement>('lod-report').showModal();
}
