// Extends the undocumented setup methods of node materials. Checked against three r188.
import type { Mesh } from 'three';
import { positionPrevious } from 'three/tsl';
import type { NodeBuilder } from 'three/webgpu';
import type { TslNode } from '../shader/webgpu/tsl-node.ts';
import { isShadowPassMaterial } from './node-internals.ts';

/** Each hook runs after the setup method of the same name. */
export interface ShadingHooks {
  afterDiffuseColor(): void;
  /** Takes and returns the view-space normal. */
  afterNormal?(normal: TslNode): TslNode;
  afterVariants?(): void;
}

/** Makes `target` shade as `nodeMaterial` does, and then run `hooks`. */
export function installShadingHooks(target: TslNode, nodeMaterial: TslNode, hooks: ShadingHooks): void {
  const { afterDiffuseColor, afterNormal, afterVariants } = hooks;
  target.setupDiffuseColor = function (builder: NodeBuilder) {
    nodeMaterial.setupDiffuseColor.call(this, builder);
    afterDiffuseColor();
  };
  if (afterNormal) {
    target.setupNormal = function (builder: NodeBuilder) {
      return afterNormal(nodeMaterial.setupNormal.call(this, builder));
    };
  }
  if (afterVariants) {
    target.setupVariants = function (builder: NodeBuilder) {
      nodeMaterial.setupVariants.call(this, builder);
      afterVariants();
    };
  }
}

/** Sets the previous frame's local position, if the pass being built has motion vectors. */
export function assignPreviousPosition(builder: TslNode, position: TslNode): void {
  if (builder.needsPreviousData()) positionPrevious.assign(position);
}

/**
 * Makes `mesh` discard under `scene.overrideMaterial` too. three copies a mesh's `positionNode` to that material for
 * each draw, but not its `maskNode`. This takes over the mesh's `onBeforeRender` and `onAfterRender`.
 */
export function discardUnderOverrideMaterial(mesh: Mesh, isDiscarded: TslNode): void {
  // Of the setup methods that every node material runs, this is the first in the fragment stage.
  function setupClipping(this: TslNode, builder: NodeBuilder) {
    isDiscarded.discard();
    return Object.getPrototypeOf(this).setupClipping.call(this, builder);
  }
  let patchedMaterial: TslNode = null;
  mesh.onBeforeRender = (_renderer, { overrideMaterial }) => {
    if (!overrideMaterial || isShadowPassMaterial(overrideMaterial)) return;
    patchedMaterial = Object.assign(overrideMaterial, { setupClipping });
  };
  mesh.onAfterRender = () => {
    if (patchedMaterial) delete patchedMaterial.setupClipping;
    patchedMaterial = null;
  };
}
