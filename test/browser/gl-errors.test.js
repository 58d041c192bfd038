import { expect, inject, test } from 'vitest';
import { takeGlErrors } from '../support/gl-errors.js';

test('the harness detects link errors and GL errors, even after the context is lost', () => {
  const gl = document.createElement('canvas').getContext('webgl2');
  gl.linkProgram(gl.createProgram());
  gl.enable(0);
  gl.getExtension('WEBGL_lose_context').loseContext();
  expect(takeGlErrors()).toEqual([expect.stringContaining('Link error'), 'GL error 0x500']);
});

test.runIf(inject('driver') === 'mesa')(
  'Chromium runs on OpenGL ES with 4096-pixel textures, not on SwiftShader',
  () => {
    const gl = document.createElement('canvas').getContext('webgl2');
    const rendererName = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
    expect(rendererName).toContain('OpenGL ES');
    expect(rendererName).not.toContain('SwiftShader');
    expect(gl.getParameter(gl.MAX_TEXTURE_SIZE)).toBe(4096);
  },
);
