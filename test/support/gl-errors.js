// Records the errors and link failures of every WebGL context, whoever made it.

const { deleteProgram, getError, getExtension, linkProgram } = WebGL2RenderingContext.prototype;

/** For each live context, the programs whose link status has not been read yet. */
const pendingPrograms = new Map();
const errors = [];

function checkProgram(gl, program) {
  if (!pendingPrograms.get(gl)?.delete(program) || gl.isContextLost()) return;
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) errors.push(`Link error: ${gl.getProgramInfoLog(program)}`);
}

function checkContext(gl) {
  for (const program of pendingPrograms.get(gl) ?? []) checkProgram(gl, program);
  if (gl.isContextLost()) return;
  for (let code = getError.call(gl); code !== gl.NO_ERROR; code = getError.call(gl)) {
    if (code !== gl.CONTEXT_LOST_WEBGL) errors.push(`GL error 0x${code.toString(16)}`);
  }
}

Object.assign(WebGL2RenderingContext.prototype, {
  linkProgram(program) {
    linkProgram.call(this, program);
    pendingPrograms.getOrInsertComputed(this, () => new Set()).add(program);
  },
  deleteProgram(program) {
    checkProgram(this, program);
    deleteProgram.call(this, program);
  },
  getExtension(name) {
    const extension = getExtension.call(this, name);
    if (name === 'WEBGL_lose_context' && extension) {
      // Losing a context discards its errors.
      extension.loseContext = () => {
        checkContext(this);
        Object.getPrototypeOf(extension).loseContext.call(extension);
      };
    }
    return extension;
  },
});

/** Returns and clears the errors so far, for a test that provokes one. */
export function takeGlErrors() {
  for (const gl of pendingPrograms.keys()) {
    checkContext(gl);
    if (gl.isContextLost()) pendingPrograms.delete(gl);
  }
  return errors.splice(0);
}
