// Presents an emulated WebXR session with two square eyes, each with a vertical field of view of 90°.
import { metaQuest3, XRDevice } from 'iwer/build/iwer.module.js';
import { onTestFinished } from 'vitest';

// Installed on import, because a renderer detects WebXR features when it is constructed.
const headset = new XRDevice(metaQuest3, { stereoEnabled: true, fovy: Math.PI / 2 });
headset.installRuntime({ forceInstall: true });

/** The emulator draws to the canvas. A headset has a separate framebuffer, which a stray draw or bind would miss. */
function createHeadsetFramebuffer(gl, width, height) {
  const previous = gl.getParameter(gl.FRAMEBUFFER_BINDING);
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const [attachment, format] of [
    [gl.COLOR_ATTACHMENT0, gl.RGBA8],
    [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24],
  ]) {
    const renderbuffer = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, renderbuffer);
  }
  gl.bindFramebuffer(gl.FRAMEBUFFER, previous);
  return framebuffer;
}

/** Returns the left and the right eye's image, bottom row first. */
function readEyes(gl, framebuffer, size) {
  const previous = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
  const images = [0, size].map((left) => {
    const data = new Uint8Array(size * size * 4);
    gl.readPixels(left, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, data);
    return { width: size, height: size, data };
  });
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, previous);
  return images;
}

/** Starts a session that ends with the test. `eyeSize` is in pixels, and `eyeDistance` in meters. */
export async function startXrSession(renderer, { eyeSize, eyeDistance }) {
  headset.ipd = eyeDistance;
  headset.quaternion.set(0, 0, 0, 1);
  // The emulator gives the canvas the window's size, and derives the viewports and projections from that.
  Object.assign(window, { innerWidth: 2 * eyeSize, innerHeight: eyeSize });
  const gl = renderer.getContext();
  const framebuffer = createHeadsetFramebuffer(gl, 2 * eyeSize, eyeSize);
  Object.defineProperties(XRWebGLLayer.prototype, {
    framebuffer: { get: () => framebuffer },
    framebufferWidth: { get: () => 2 * eyeSize },
    framebufferHeight: { get: () => eyeSize },
  });

  let pendingFrame = null;
  renderer.xr.enabled = true;
  await renderer.setAnimationLoop((_time, xrFrame) => {
    if (!pendingFrame || !xrFrame) return;
    const { draw, resolve, reject } = pendingFrame;
    pendingFrame = null;
    Promise.try(() => {
      draw();
      return readEyes(gl, framebuffer, eyeSize);
    }).then(resolve, reject);
  });
  const session = await navigator.xr.requestSession('immersive-vr', { requiredFeatures: ['local-floor'] });
  await renderer.xr.setSession(session);
  onTestFinished(async () => {
    await session.end();
    renderer.setAnimationLoop(null);
  });

  /** Calls `draw` in the next XR frame, and resolves to the two eyes' images. */
  function captureEyes(draw) {
    pendingFrame = { draw, ...Promise.withResolvers() };
    return pendingFrame.promise;
  }
  return { headset, captureEyes };
}
