// Undocumented members of three's node system. Checked against three r188.
import type { Material, RenderTarget } from 'three';
import { velocity } from 'three/tsl';
import { type NodeBuilder, TextureNode } from 'three/webgpu';
import type { TslNode } from '../shader/webgpu/tsl-node.ts';

/** A texture node for `texelFetch`. It omits the test for a flipped texture that the WebGL fallback adds to each fetch. */
export class UnflippedTextureNode extends TextureNode {
  setupUV(_builder: NodeBuilder, coordinates: TslNode): TslNode {
    return coordinates;
  }
}

/** The node that initializes a variable such as `normalLocal`. Overriding it leaves the variable assignable. */
export const getInitializerNode = (variable: TslNode): TslNode => variable.node;

/** The world matrix that the current object had in the previous frame. */
export const getPreviousWorldMatrixNode = (): TslNode => (velocity as TslNode).previousModelWorldMatrix;

/** True for the override material with which the renderer draws a shadow map. */
export const isShadowPassMaterial = (material: Material): boolean =>
  (material as { isShadowPassMaterial?: boolean }).isShadowPassMaterial === true;

/** True for the renderer's intermediate target, which replaces the canvas until the output pass. */
export const isOutputPassTarget = (target: RenderTarget): boolean => 'isPostProcessingRenderTarget' in target;
