import type GUI from 'lil-gui';
import { Raycaster, Vector2 } from 'three';
import type { Crowd } from 'three-parka';
import { IDLE, PLAYER_INDEX } from '../agents/agent-state.ts';
import type { Population } from '../agents/population.ts';
import { getElement } from '../ui/dom.ts';
import { openOutfitEditor } from '../ui/outfit-editor.ts';
import type { CameraPose, FollowCamera } from './follow-camera.ts';
import type { ViewContext } from './view.ts';

/** A pointer that moves more CSS pixels than this between down and up is a drag, not a click. */
const DRAG_THRESHOLD = 6;

/** Selects the clicked character: stops it, moves the camera to it and opens the outfit editor. */
export function createCharacterSelection(
  { backend, characterSet }: ViewContext,
  crowd: Crowd,
  population: Population,
  followCamera: FollowCamera,
) {
  const canvas = backend.renderer.domElement;
  const { agents, controlledAgents } = population;
  let selection: { agentIndex: number; editor: GUI; previousPose: CameraPose } | null = null;

  function clearSelection(): void {
    if (!selection) return;
    if (selection.agentIndex !== PLAYER_INDEX) controlledAgents.delete(selection.agentIndex);
    selection.editor.destroy();
    followCamera.startTransition(selection.previousPose, 1);
    selection = null;
  }

  function selectAgent(agentIndex: number): void {
    const previousPose = selection?.previousPose ?? followCamera.getPose();
    clearSelection();
    controlledAgents.add(agentIndex);
    population.setGait(agentIndex, IDLE, 1);
    const appearance = population.getAppearance(agentIndex);
    const editor = openOutfitEditor(crowd, characterSet, agents.entities[agentIndex], appearance, clearSelection);
    selection = { agentIndex, editor, previousPose };
    // In portrait orientation the editor covers the bottom of the screen, so frame the character higher.
    const isPortrait = followCamera.camera.aspect < 1;
    const framing = isPortrait ? { distance: 3.6, targetHeight: 0.25 } : { distance: 3.1, targetHeight: 0.98 };
    followCamera.startTransition({ ...framing, polar: 1.45, azimuth: agents.headings[agentIndex] + 0.35 }, 1);
  }

  const pointerDownPosition = new Vector2();
  function handlePointerUp({ offsetX, offsetY }: PointerEvent): void {
    if (Math.hypot(offsetX - pointerDownPosition.x, offsetY - pointerDownPosition.y) > DRAG_THRESHOLD) return;
    const ndc = new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    const raycaster = new Raycaster();
    raycaster.setFromCamera(ndc, followCamera.camera);
    const [hit] = raycaster.intersectObject(crowd.object);
    if (hit) selectAgent(agents.entities.indexOf(hit.entity));
  }

  const togglePlayerSelection = () => (selection ? clearSelection() : selectAgent(PLAYER_INDEX));
  const listenerController = new AbortController();
  const { signal } = listenerController;
  canvas.addEventListener('pointerdown', (event) => pointerDownPosition.set(event.offsetX, event.offsetY), { signal });
  canvas.addEventListener('pointerup', handlePointerUp, { signal });
  getElement('edit-outfit').addEventListener('click', togglePlayerSelection, { signal });
  addEventListener('keydown', ({ code }) => code === 'Escape' && clearSelection(), { signal, capture: true });

  return {
    /** Returns the index of the selected agent, or -1. */
    getAgentIndex: () => selection?.agentIndex ?? -1,
    clear: clearSelection,
    dispose(): void {
      clearSelection();
      listenerController.abort();
    },
  };
}
