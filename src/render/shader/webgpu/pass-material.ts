import { Fn, modelWorldMatrix, positionLocal, screenCoordinate, vec2, vec4 } from 'three/tsl';
import { NodeMaterial } from 'three/webgpu';
import type { ShaderProgram, Uniforms } from '../program.ts';
import type { TslLibrary } from './library.ts';
import { linkTsl } from './link.ts';

export interface PassOptions {
  /** The pass draws over the application's image, so `targetUv.y` points up, and is not a texture coordinate. */
  readonly toScreen?: boolean;
}

/** The node version of `createPassMaterial` in ../webgl/pass-material.ts, which describes the program's results. */
export function createPassMaterial(
  library: TslLibrary,
  program: ShaderProgram,
  uniforms: Uniforms,
  { toScreen = false }: PassOptions = {},
): NodeMaterial {
  const worldPosition = modelWorldMatrix.mul(vec4(positionLocal, 1)).xyz;
  const { vertex, fragment } = linkTsl(library, program, {
    uniforms,
    inputs: { worldPosition, fragmentCoord: screenCoordinate },
  });
  const { outputColor, isDiscarded } = fragment;
  // On this renderer, the top of clip space is the first row of a render target.
  const clipPosition = vertex.targetUv
    .mul(2)
    .sub(1)
    .mul(vec2(1, toScreen ? 1 : -1));
  return Object.assign(new NodeMaterial(), {
    name: `Parka ${program.name}`,
    vertexNode: vec4(clipPosition, 0.5, 1),
    fragmentNode: isDiscarded
      ? Fn(() => {
          isDiscarded.discard();
          return outputColor;
        })()
      : outputColor,
    fog: false,
  });
}
