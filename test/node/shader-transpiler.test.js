// The constructs that transpile are compared with real GLSL in test/browser/shaders.webgpu.test.js.
import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { transpile } from '../../scripts/tsl/transpile.js';

const wrapInFunction = (statements) =>
  `float compute(float x, sampler2DArray layers) {\n  ${statements}\n  return x;\n}`;

test.for([
  ['the preprocessor', '#ifdef USE_MAP\n  #endif'],
  ['a struct', 'struct Pair { float a; };'],
  ['an array', 'float values[2];'],
  ['an array', 'x = float[2](1.0, 2.0)[0];'],
  ['a precision qualifier', 'mediump float y = x;'],
  ['switch', 'switch (int(x)) { default: break; }'],
  ['discard', 'discard;'],
  ['a built-in variable', 'x = gl_FragCoord.x;'],
  ['a conditional return without braces', 'if (x > 0.0) return x + 1.0;'],
  ['an assignment inside an expression', 'float y = x++;'],
  ['an assignment inside an expression', 'bool isPositive = x > 0.0 && (x -= 1.0) > 0.0;'],
  ['an assignment inside an expression', 'float y; y = x = 1.0;'],
  ['a statement with no effect', 'abs(x);'],
  ['the operator ","', 'x = (x, 1.0);'],
  ['a diagonal matrix', 'mat2 identity = mat2(1.0);'],
  ['textureProj()', 'x = textureProj(layers, vec3(x)).x;'],
  ['textureSize() on an array texture', 'x = float(textureSize(layers, 0).z);'],
])('rejects %s: %s', ([construct, statements]) => {
  expect(() => transpile(wrapInFunction(statements))).toThrow(`Cannot transpile compute to TSL: it uses ${construct}`);
});

test.for([
  ['uniform float time;', 'only functions and constants, but has "uniform float time;"'],
  ['#define PI 3.14', 'only functions and constants, but has "#define PI 3.14"'],
  ['struct Pair {\n  float a;\n};', 'only functions and constants, but has "struct Pair {"'],
  ['float compute(out float x) {\n  return 1.0;\n}', 'parameter "out float x" of compute()'],
  ['void compute() {\n  return;\n}', 'a void return type'],
  ['float compute() {\n  if (true) {\n    return 1.0;\n  }\n}', 'a last statement other than return'],
])('rejects the declaration %j', ([source, message]) => {
  expect(() => transpile(source)).toThrow(message);
});

test('a counted loop stays a for loop, which shader compilers can unroll', () => {
  const code = transpile(wrapInFunction('for (int i = 0; i < 4; i++) {\n    x += 1.0;\n  }'));
  expect(code).toContain('TSL.Loop({ start: TSL.int(0), end: TSL.int(4)');
});

test('every file in shaders/ transpiles', () => {
  const paths = globSync('shaders/**/*.glsl');
  expect(paths.length).toBeGreaterThan(0);
  for (const path of paths) expect(() => transpile(readFileSync(path, 'utf8')), path).not.toThrow();
});
