// Runs the same programs as GLSL on WebGLRenderer and as TSL on WebGPURenderer, and compares the values.
import * as THREE from 'three';
import { expect, onTestFinished, test } from 'vitest';
import { createGlslLibrary } from '../../src/render/shader/webgl/library.ts';
import * as glsl from '../../src/render/shader/webgl/pass-material.ts';
import { createTslLibrary } from '../../src/render/shader/webgpu/library.ts';
import * as tsl from '../../src/render/shader/webgpu/pass-material.ts';
import { createRenderer } from '../support/renderer.js';

/** The inputs on which each construct is evaluated. */
const SAMPLE_COUNT = 32;

const CONSTANTS = { float: { TEST_FLOAT: 3 }, int: { TEST_INT: 2 }, uint: { TEST_UINT: 0xff, SAMPLE_COUNT } };
const glslLibrary = createGlslLibrary(
  import.meta.glob('../support/*.glsl', { query: '?raw', import: 'default', eager: true }),
  CONSTANTS,
);
const tslLibrary = createTslLibrary(
  import.meta.glob('../support/*.glsl', { query: '?tsl', import: 'default', eager: true }),
  CONSTANTS,
);

const camera = new THREE.OrthographicCamera();

/** Returns a function that draws an object to a float target one texel high, and resolves to its texels. */
function createReader(renderer, columnCount) {
  const target = new THREE.WebGLRenderTarget(columnCount, 1, { type: THREE.FloatType, depthBuffer: false });
  renderer.setRenderTarget(target);
  renderer.setClearColor(0, 0);
  return async (object) => {
    renderer.render(Object.assign(object, { frustumCulled: false }), camera);
    const buffer = renderer.isWebGLRenderer ? new Float32Array(columnCount * 4) : 0;
    const values = await renderer.readRenderTargetPixelsAsync(target, 0, 0, columnCount, 1, buffer);
    return Array.from({ length: columnCount }, (_, i) => [...values.subarray(i * 4, i * 4 + 4)]);
  };
}

const BACKENDS = {
  GLSL: {
    createRenderer() {
      const renderer = new THREE.WebGLRenderer({ precision: 'mediump' });
      onTestFinished(() => renderer.dispose());
      return renderer;
    },
    createMaterial: (program, uniforms) => glsl.createPassMaterial(glslLibrary, program, uniforms),
  },
  TSL: { createRenderer, createMaterial: (program, uniforms) => tsl.createPassMaterial(tslLibrary, program, uniforms) },
};

const createBytes = (texelCount) => Uint8Array.from({ length: texelCount * 4 }, (_, i) => (i * 89 + texelCount) % 256);
const createUniform = (texture, parameters) => ({ value: Object.assign(texture, parameters, { needsUpdate: true }) });

function createTextureUniforms() {
  const linear = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter };
  const repeat = { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping };
  const mipmaps = [4, 2, 1].map((size) => ({ data: createBytes(size * size), width: size, height: size }));
  const linkedList = Uint32Array.from([2, 7, 3, 1].flatMap((next) => [next, 10, 20, 30]));
  return {
    colors: createUniform(new THREE.DataTexture(mipmaps[0].data, 4, 4), {
      ...linear,
      ...repeat,
      minFilter: THREE.LinearMipmapNearestFilter,
      mipmaps,
    }),
    nearestColors: createUniform(new THREE.DataTexture(createBytes(16), 4, 4), repeat),
    layers: createUniform(new THREE.DataArrayTexture(createBytes(8), 2, 2, 2), { ...linear, ...repeat }),
    words: createUniform(new THREE.DataTexture(linkedList, 4, 1, THREE.RGBAIntegerFormat, THREE.UnsignedIntType)),
  };
}

/** Evaluates the function `caseNames[i]` in the ith run of SAMPLE_COUNT columns, so that one draw tests them all. */
function createConstructProgram(caseNames) {
  const constants = { columnCount: caseNames.length * SAMPLE_COUNT };
  const fragment = { column: 'getColumn', u: 'createWords', n: 'createIntegers', v: 'createFloats', color0: 'getZero' };
  for (const [i, name] of caseNames.entries()) {
    constants[`index${i}`] = i;
    fragment[`value${i}`] = name;
    const resultName = i === caseNames.length - 1 ? 'outputColor' : `color${i + 1}`;
    fragment[resultName] = ['selectCase', { caseIndex: `index${i}`, value: `value${i}`, previous: `color${i}` }];
  }
  return {
    name: 'constructs',
    attributes: { position: 'position' },
    constants,
    vertex: { targetUv: 'getTargetUv' },
    fragment,
    applicationSamplers: ['nearestColors'],
  };
}

test('each GLSL construct computes the same values as TSL', async () => {
  const caseNames = [...glslLibrary.declarations.keys()].filter((name) => name.startsWith('test'));
  const program = createConstructProgram(caseNames);
  const evaluate = async ({ createRenderer, createMaterial }) => {
    const readTexels = createReader(await createRenderer(), program.constants.columnCount);
    const material = createMaterial(program, createTextureUniforms());
    material.setValues({ blending: THREE.NoBlending, side: THREE.DoubleSide });
    return readTexels(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material));
  };
  const [expected, actual] = [await evaluate(BACKENDS.GLSL), await evaluate(BACKENDS.TSL)];

  expect(caseNames.length).toBeGreaterThan(30);
  for (const [i, name] of caseNames.entries()) {
    const getValues = (texels) => texels.slice(i * SAMPLE_COUNT, (i + 1) * SAMPLE_COUNT).flat();
    expect.soft(getValues(expected).some(Boolean), `${name} computes only zeros`).toBe(true);
    expect.soft(getValues(actual), name).toEqual(getValues(expected).map((value) => expect.closeTo(value, 2)));
  }
});

const POINT_PROGRAM = {
  name: 'points',
  attributes: { flags: 'pointFlags' },
  constants: { columnCount: 16, scale: 100_000 },
  vertex: { targetUv: 'getPointUv', isCulled: 'hasFirstFlag', scaledIndex: 'scaleIndex' },
  fragment: { isDiscarded: 'hasSecondFlag', slope: 'getSlope', outputColor: 'getPointColor' },
  interpolation: { targetUv: 'centroid' },
};

/** One point for each column. Point 1 is culled, and point 2 is discarded. */
function createPoints(material) {
  const geometry = Object.assign(new THREE.InstancedBufferGeometry(), { instanceCount: 4 });
  geometry.setAttribute('position', new THREE.Float32BufferAttribute([0, 0, 0], 3));
  geometry.setAttribute('pointFlags', new THREE.InstancedBufferAttribute(Uint32Array.of(0, 0, 1, 0, 0, 1, 0, 0), 2));
  return new THREE.Points(geometry, material);
}

const createRedTexture = (red) => createUniform(new THREE.DataTexture(Uint8Array.of(red, 0, 0, 0))).value;

test.for(Object.keys(BACKENDS))(
  '%s: a program culls, discards, passes integers and follows its uniforms',
  async (name) => {
    const { createRenderer, createMaterial } = BACKENDS[name];
    const readTexels = createReader(await createRenderer(), 16);
    const uniforms = { colors: { value: createRedTexture(255) }, offset: { value: -1 } };
    const points = createPoints(createMaterial(POINT_PROGRAM, uniforms));
    const empty = [0, 0, 0, 0];
    expect((await readTexels(points)).slice(0, 4)).toEqual([[-1, 1, 0, 1], empty, empty, [299_999, 1, 0, 1]]);

    uniforms.colors.value = createRedTexture(0);
    uniforms.offset.value = 5;
    expect((await readTexels(points))[3]).toEqual([300_005, 0, 0, 1]);
  },
);

test('TSL exits a vertex before its late calls, and discards a fragment after its derivatives', async () => {
  const renderer = await createRenderer();
  const uniforms = { colors: { value: createRedTexture(255) }, offset: { value: 0 } };
  const points = createPoints(BACKENDS.TSL.createMaterial(POINT_PROGRAM, uniforms));
  const { vertexShader, fragmentShader } = await renderer.debug.getShaderAsync(new THREE.Scene(), camera, points);
  const getMain = (source) => source.slice(source.lastIndexOf(' main('));
  expect(getMain(vertexShader)).toMatch(/getPointUv.*hasFirstFlag.*return.*scaleIndex/s);
  expect(getMain(vertexShader).match(/\(2, 2, 2, 1\)/g)).toHaveLength(1);
  expect(getMain(fragmentShader)).toMatch(/getSlope.*discard.*getPointColor/s);
});
