const GL = WebGL2RenderingContext;

/** Bytes per texel, by internal format. Other uncompressed formats count as 4, and compressed formats as 1. */
const TEXEL_BYTES = new Map<number, number>([
  ...[GL.R8, GL.R8UI].map((format) => [format, 1] as const),
  ...[GL.RG8, GL.R16F, GL.R16UI, GL.DEPTH_COMPONENT16].map((format) => [format, 2] as const),
  ...[GL.RGBA16F, GL.RGBA16UI, GL.RG32F, GL.RG32UI].map((format) => [format, 8] as const),
  ...[GL.RGBA32F, GL.RGBA32UI, GL.RGBA32I].map((format) => [format, 16] as const),
]);

const BINDINGS = new Map<number, number>([
  [GL.ARRAY_BUFFER, GL.ARRAY_BUFFER_BINDING],
  [GL.ELEMENT_ARRAY_BUFFER, GL.ELEMENT_ARRAY_BUFFER_BINDING],
  [GL.UNIFORM_BUFFER, GL.UNIFORM_BUFFER_BINDING],
  [GL.TEXTURE_2D, GL.TEXTURE_BINDING_2D],
  [GL.TEXTURE_3D, GL.TEXTURE_BINDING_3D],
  [GL.TEXTURE_2D_ARRAY, GL.TEXTURE_BINDING_2D_ARRAY],
  [GL.RENDERBUFFER, GL.RENDERBUFFER_BINDING],
]);

/** Tracks all later allocations of `gl`. Returns a function that sums the bytes in use. */
export function trackAllocations(gl: WebGL2RenderingContext): () => number {
  const allocations = new Map<unknown, { bytes: number; hasMipmaps: boolean }>();
  const getBoundObject = (target: number) => gl.getParameter(BINDINGS.get(target) ?? GL.TEXTURE_BINDING_CUBE_MAP);
  const recordAllocation = (target: number, bytes: number, hasMipmaps = false) =>
    allocations.set(getBoundObject(target), { bytes, hasMipmaps });
  const getTexelBytes = (format: number) =>
    TEXEL_BYTES.get(format) ?? (gl.getParameter(GL.COMPRESSED_TEXTURE_FORMATS).includes(format) ? 1 : 4);

  function wrapMethod<Args extends unknown[]>(
    name: keyof WebGL2RenderingContext,
    onCall: (...args: Args) => unknown,
  ): void {
    const original = gl[name] as (...args: Args) => void;
    const wrapper = (...args: Args) => {
      original.apply(gl, args);
      onCall(...args);
    };
    Object.assign(gl, { [name]: wrapper });
  }

  wrapMethod('bufferData', (target: number, data: number | ArrayBufferView) =>
    recordAllocation(target, typeof data === 'number' ? data : data.byteLength),
  );
  wrapMethod<number[]>('texStorage2D', (target, levelCount, format, width, height) =>
    recordAllocation(target, width * height * getTexelBytes(format), levelCount > 1),
  );
  wrapMethod<number[]>('texStorage3D', (target, levelCount, format, width, height, depth) =>
    recordAllocation(target, width * height * depth * getTexelBytes(format), levelCount > 1),
  );
  wrapMethod(
    'texImage2D',
    (target: number, level: number, format: number, ...rest: [number, number, number | ImageBitmap]) => {
      const [width, height] = typeof rest[2] === 'number' ? rest : [rest[2].width, rest[2].height];
      if (level === 0) recordAllocation(target, width * height * getTexelBytes(format));
    },
  );
  wrapMethod<number[]>('renderbufferStorage', (target, format, width, height) =>
    recordAllocation(target, width * height * getTexelBytes(format)),
  );
  wrapMethod<number[]>('renderbufferStorageMultisample', (target, sampleCount, format, width, height) =>
    recordAllocation(target, Math.max(sampleCount, 1) * width * height * getTexelBytes(format)),
  );
  wrapMethod('generateMipmap', (target: number) =>
    recordAllocation(target, allocations.get(getBoundObject(target))?.bytes ?? 0, true),
  );
  for (const name of ['deleteBuffer', 'deleteTexture', 'deleteRenderbuffer'] as const) {
    wrapMethod(name, (object: unknown) => allocations.delete(object));
  }

  return () =>
    [...allocations.values()].reduce((sum, { bytes, hasMipmaps }) => sum + (hasMipmaps ? (bytes * 4) / 3 : bytes), 0);
}
