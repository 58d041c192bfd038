import { Vector4 } from 'three';
import type { CrowdDebug } from '../../crowd/stats.ts';
import type { CrowdGeometry } from './crowd-geometry.ts';

/** The uniforms other than samplers, by their names in shaders/crowd. All draws of a crowd share them. */
export type CrowdUniforms = ReturnType<typeof createCrowdUniforms>;

export function createCrowdUniforms({ positionGrid, morphDeltaStep, depthOffsetStep }: CrowdGeometry) {
  return {
    positionGrid: { value: positionGrid },
    morphDeltaStep: { value: morphDeltaStep },
    depthOffsetStep,
    depthOffsetFactor: { value: 1 },
    colorByLod: { value: 0 },
    debugEye: { value: new Vector4(0, 0, 0, 0) },
  };
}

export function updateDebugUniforms(uniforms: CrowdUniforms, debug: CrowdDebug): void {
  const { layerOffset, colorByLevel, offsetCamera } = debug;
  uniforms.depthOffsetFactor.value = Number(layerOffset);
  uniforms.colorByLod.value = Number(colorByLevel);
  uniforms.debugEye.value.w = 0;
  if (!offsetCamera) return;
  offsetCamera.updateWorldMatrix(true, false);
  uniforms.debugEye.value.setFromMatrixPosition(offsetCamera.matrixWorld);
}
