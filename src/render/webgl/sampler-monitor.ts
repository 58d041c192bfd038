import type { Material, WebGLRenderer } from 'three';
import { getCompiledPrograms } from '../compat/sampler-usage.ts';
import { createSamplerMonitor, type SamplerMonitor } from '../sampler-monitor.ts';

/** The wording of a link error is up to the driver. */
const SAMPLER_LINK_ERROR = /texture.image.units|too many.*(sampler|texture)/i;

/** three keeps a failed program after the application has fixed its scene. */
const checkedPrograms = new WeakSet<WebGLProgram>();

export function createWebGLSamplerMonitor(renderer: WebGLRenderer): SamplerMonitor<Material> {
  const gl = renderer.getContext();
  const hasSamplerError = (program: WebGLProgram) =>
    !gl.getProgramParameter(program, gl.LINK_STATUS) && SAMPLER_LINK_ERROR.test(gl.getProgramInfoLog(program) ?? '');

  return createSamplerMonitor((material) => {
    const programs = getCompiledPrograms(renderer, material)?.filter((program) => !checkedPrograms.has(program));
    if (!programs) return undefined;
    for (const program of programs) checkedPrograms.add(program);
    if (!programs.some(hasSamplerError)) return null;
    return `this device's MAX_TEXTURE_IMAGE_UNITS is ${gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS)}`;
  });
}
