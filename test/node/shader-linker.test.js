import { Texture } from 'three';
import { float, texture } from 'three/tsl';
import { describe, expect, test } from 'vitest';
import { transpile } from '../../scripts/tsl/transpile.js';
import { createGlslLibrary } from '../../src/render/shader/webgl/library.ts';
import { linkGlsl } from '../../src/render/shader/webgl/link.ts';
import { createTslLibrary, inlinedSamplers } from '../../src/render/shader/webgpu/library.ts';
import { linkTsl } from '../../src/render/shader/webgpu/link.ts';

const SOURCE = `
const float HALF_GAIN = TEST_GAIN * 0.5;

// Mentions UNDEFINED_NAME and sampleMap() only in a comment.
float scale(float value) {
  return value * HALF_GAIN;
}

bool isNegative(float value) {
  return value < 0.0;
}

float toFloat(uint index) {
  return float(index);
}

float sampleMap(sampler2D map, float value) {
  return texture(map, vec2(value)).x;
}

float shade(
  sampler2D map,
  float value
) {
  if (value < 0.0) {
    return 0.0;
  }
  return sampleMap(map, value);
}

float fromFlag(bool flag) {
  return float(flag);
}
`;

const CONSTANTS = { float: { TEST_GAIN: 4 }, uint: { TEST_UNUSED: 1 } };

const glslLibrary = createGlslLibrary({ SOURCE }, CONSTANTS);
const tslModule = transpile(SOURCE).replace('three/tsl', import.meta.resolve('three/tsl'));
const { default: tslDeclarations } = await import(`data:text/javascript,${encodeURIComponent(tslModule)}`);
const tslLibrary = createTslLibrary({ tslDeclarations }, CONSTANTS);

const uniforms = { map: { value: new Texture() }, gain: { value: 1 } };
const createProgram = (overrides) => ({
  name: 'test',
  attributes: { value: 'testValue' },
  vertex: {},
  fragment: {},
  ...overrides,
});

describe.for([
  ['GLSL', (program) => linkGlsl(glslLibrary, program, { uniforms })],
  ['TSL', (program) => linkTsl(tslLibrary, program, { uniforms })],
])('the %s linker', ([, link]) => {
  test.for([
    [{ vertex: { a: 'toFloat' } }, 'the vertex stage has no value named "index" for parameter "index" of toFloat()'],
    [{ vertex: { a: ['scale', { value: 'b' }], b: 'scale' } }, 'no value named "b"'],
    [{ fragment: { a: ['toFloat', { index: 'vertexIndex' }] } }, 'the fragment stage has no value named "vertexIndex"'],
    [{ vertex: { a: ['scale', { valeu: 'gain' }] } }, 'scale() has no parameter "valeu"'],
    [{ vertex: { a: 'scael' } }, 'scael is not declared'],
    [{ vertex: { a: 'HALF_GAIN' } }, 'HALF_GAIN is not a function'],
    [{ vertex: { gain: 'scale' } }, '"gain" is defined twice (uniform, vertex)'],
    [
      { vertex: { index: 'scale', a: 'toFloat' } },
      '"index" has type float, but parameter "index" of toFloat() is uint',
    ],
    [{ vertex: { isCulled: 'scale' } }, '"isCulled" has type bool, but the result of scale() is float'],
    [{ constants: { index: -1 }, vertex: { a: 'toFloat' } }, 'constant index must be of type uint, but is -1'],
    [{ vertex: { flag: 'isNegative' }, fragment: { a: 'fromFlag' } }, '"flag" has type bool, which a varying cannot'],
    [{ interpolation: { valeu: 'flat' } }, 'names an undefined "valeu"'],
  ])('rejects %j', ([overrides, message]) => {
    expect(() => link(createProgram(overrides))).toThrow(message);
  });
});

describe('a library', () => {
  test('gives the source of a function after its dependencies, and of nothing else', () => {
    expect(glslLibrary.getSource(['scale', 'scale']).match(/(?<=^(const )?float )\w+/gm)).toEqual([
      'TEST_GAIN',
      'HALF_GAIN',
      'scale',
    ]);
    expect(glslLibrary.getSource(['TEST_GAIN', 'TEST_UNUSED'])).toMatch(/TEST_GAIN = 4\.0;\n.*TEST_UNUSED = 1u;/);
  });

  test('rejects an undefined constant, a duplicate, and a value of the wrong type, by name', () => {
    expect(() => createGlslLibrary({ SOURCE }).getSource(['scale'])).toThrow('TEST_GAIN is not declared');
    expect(() => createGlslLibrary({ SOURCE }, { float: { HALF_GAIN: 1 } })).toThrow('HALF_GAIN is declared twice');
    for (const constants of [{ int: { A_B: 0.5 } }, { uint: { A_B: 2 ** 32 } }, { float: { A_B: undefined } }]) {
      expect(() => createTslLibrary({}, constants)).toThrow('shader constant A_B must be of type');
    }
  });

  test('rejects a TSL call with too few arguments, or that would inline an early return', () => {
    const map = texture(new Texture());
    inlinedSamplers.add(map);
    expect(() => tslLibrary.functions.shade(map)).toThrow('shade() takes 2 arguments, but received 1');
    expect(() => tslLibrary.functions.shade(map, float(1))).toThrow('cannot return early');
  });
});

describe('generated GLSL', () => {
  const listSteps = ({ statements }) => statements.match(/(?<=parka_)\w+(?= =)|discard|return/g);
  const program = createProgram({
    vertex: { first: 'scale', isCulled: 'isNegative', index: 'scale' },
    fragment: { cheap: 'scale', isDiscarded: 'isNegative', uv: 'scale', sampled: ['shade', { value: 'uv' }] },
  });

  test('exits a vertex at isCulled', () => {
    expect(listSteps(linkGlsl(glslLibrary, program, { uniforms }).vertex)).toEqual([
      'first',
      'isCulled',
      'return',
      'index',
    ]);
  });

  test('discards after each call that needs derivatives, even indirectly, and before the others', () => {
    const { fragment } = linkGlsl(glslLibrary, program, { uniforms });
    expect(listSteps(fragment)).toEqual(['isDiscarded', 'uv', 'sampled', 'discard', 'cheap']);
  });

  test('drops the calls and uniforms that the outputs do not need', () => {
    const linked = linkGlsl(glslLibrary, program, { uniforms, outputs: ['cheap'] });
    expect(listSteps(linked.fragment)).toEqual(['isDiscarded', 'discard', 'cheap']);
    expect(linked.uniforms).toEqual({});
  });

  test('declares each varying with the same interpolation in both stages', () => {
    const { vertex, fragment } = linkGlsl(
      glslLibrary,
      createProgram({
        attributes: { value: 'testValue', index: 'testIndex' },
        fragment: { a: 'scale', b: 'toFloat' },
        interpolation: { value: 'centroid' },
      }),
      { uniforms },
    );
    expect(vertex.declarations).toContain('centroid out float vParka_value;\nflat out uint vParka_index;');
    expect(fragment.declarations).toContain('centroid in float vParka_value;\nflat in uint vParka_index;');
  });
});
