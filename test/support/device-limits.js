// Makes WebGL contexts report a lesser device until the test ends. Call these before creating the renderer.
import { onTestFinished } from 'vitest';

const { prototype } = WebGL2RenderingContext;

/** Replaces a method of every context with `wrapper(callOriginal, ...args)`. Calls may be stacked. */
function wrapMethod(name, wrapper) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    return wrapper(() => original.apply(this, args), ...args);
  };
  onTestFinished(() => {
    prototype[name] = original;
  });
}

/** A hidden extension is never enabled, so the browser also rejects its use. */
export function hideExtensions(...names) {
  wrapMethod('getExtension', (getExtension, name) => (names.includes(name) ? null : getExtension()));
  wrapMethod('getSupportedExtensions', (getNames) => getNames()?.filter((name) => !names.includes(name)) ?? null);
}

/**
 * Lowers limits by name, as in `{ MAX_TEXTURE_SIZE: 2048, MAX_TEXTURE_IMAGE_UNITS: 16 }`. Allocating a texture beyond
 * `MAX_TEXTURE_SIZE` throws. The other limits are only reported.
 */
export function limitParameters(limits) {
  const limitByEnum = new Map(Object.entries(limits).map(([name, limit]) => [prototype[name], limit]));
  wrapMethod('getParameter', (getParameter, name) => {
    const value = getParameter();
    return value !== null && limitByEnum.has(name) ? Math.min(value, limitByEnum.get(name)) : value;
  });

  const { MAX_TEXTURE_SIZE: maxSize = Infinity } = limits;
  for (const name of ['texImage2D', 'texStorage2D', 'texImage3D', 'texStorage3D']) {
    wrapMethod(name, (allocate, ...args) => {
      // The six-argument form of texImage2D takes its size from an image.
      const { width, height } = args[5]?.width ? args[5] : { width: args[3], height: args[4] };
      if (Math.max(width, height) > maxSize) throw new Error(`${name}: ${width} × ${height} exceeds ${maxSize}.`);
      return allocate();
    });
  }
}
