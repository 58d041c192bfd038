// A bound skeleton hides, shows and mirrors the parts that some clip does, since its mixer may play that clip.
import type { Matrix4, Object3D } from 'three';
import type { SkeletonBinding } from '../../components/references.ts';
import { findParts } from '../../wardrobe/read/find-parts.ts';
import type { PartState, WardrobeData } from '../../wardrobe/types.ts';

/** A part that a clip changes, and its counterpart in the application's copy of the source. */
interface BoundPart {
  part: number;
  /** The part's node and its ancestors below the root. Empty if no clip changes its visibility. */
  ancestry: Object3D[];
  /** The node that mirrors it, or null if no clip does. */
  mirroringNode: Object3D | null;
  isVisible: boolean;
  isMirrored: boolean;
}

const trackersByBinding = new WeakMap<SkeletonBinding, { boundParts: BoundPart[]; state: PartState | null }>();

function bindParts({ partStates, sourceModel }: WardrobeData, { root, nodes }: SkeletonBinding): BoundPart[] {
  const states = partStates.flat();
  const toggledParts = new Set(states.flatMap(({ hiddenParts, shownParts }) => [...hiddenParts, ...shownParts]));
  const mirroredParts = new Set(states.flatMap((state) => state.mirroredParts));
  const objectsByName = Map.groupBy(
    findParts(root).map(({ node }) => node),
    (node) => node.name,
  );
  return sourceModel.parts.flatMap(({ nodeName, rigNode, visible }, part) => {
    // Parts of the same name are matched in source order.
    let object: Object3D | null | undefined = objectsByName.get(nodeName)?.shift();
    const ancestry: Object3D[] = [];
    for (; toggledParts.has(part) && object && object !== root; object = object.parent) ancestry.push(object);
    const mirroringNode = mirroredParts.has(part) ? nodes[rigNode] : null;
    return ancestry.length || mirroringNode
      ? [{ part, ancestry, mirroringNode, isVisible: visible, isMirrored: false }]
      : [];
  });
}

const isHidden = (object: Object3D) => object.visible === false;

/** True if `node` has the opposite handedness to `restMatrix`, apart from the mirroring in the character's transform. */
function isNodeMirrored(node: Object3D, restMatrix: Matrix4, { root, rootInverse }: SkeletonBinding): boolean {
  const isNegative = node.matrixWorld.determinant() * root.matrixWorld.determinant() * rootInverse.determinant() < 0;
  return restMatrix.determinant() < 0 ? !isNegative : isNegative;
}

/** Returns the state of the parts in the application's copy. It is the same object until the copy changes. */
export function getBoundPartState(data: WardrobeData, binding: SkeletonBinding): PartState {
  let tracker = trackersByBinding.get(binding);
  if (!tracker) {
    tracker = { boundParts: bindParts(data, binding), state: null };
    trackersByBinding.set(binding, tracker);
  }
  const { boundParts } = tracker;
  const { nodes, parts } = data.sourceModel;
  for (let i = 0; i < boundParts.length; i++) {
    const boundPart = boundParts[i];
    const { part, ancestry, mirroringNode } = boundPart;
    const isVisible = ancestry.length ? !ancestry.some(isHidden) : boundPart.isVisible;
    const isMirrored =
      mirroringNode !== null && isNodeMirrored(mirroringNode, nodes[parts[part].rigNode].worldMatrix, binding);
    if (isVisible !== boundPart.isVisible || isMirrored !== boundPart.isMirrored) tracker.state = null;
    boundPart.isVisible = isVisible;
    boundPart.isMirrored = isMirrored;
  }
  tracker.state ??= createPartState(data, boundParts);
  return tracker.state;
}

function createPartState({ sourceModel: { parts } }: WardrobeData, boundParts: BoundPart[]): PartState {
  const listParts = (predicate: (boundPart: BoundPart) => boolean) =>
    boundParts.filter(predicate).map(({ part }) => part);
  return {
    startTime: 0,
    hiddenParts: listParts(({ ancestry, isVisible }) => ancestry.length > 0 && !isVisible),
    shownParts: listParts(({ part, isVisible }) => isVisible && !parts[part].visible),
    mirroredParts: listParts(({ isMirrored }) => isMirrored),
  };
}
