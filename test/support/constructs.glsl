// One function named test… for each GLSL construct. shaders.webgpu.test.js evaluates each as GLSL and as TSL.
// `v` holds floats in (-4, 4), `n` integers from 0 to 40, and `u` 32 hashed bits in each component.

const float TEST_HALF = 0.5;
const vec2 TEST_PAIR = vec2(TEST_HALF, TEST_FLOAT * 2.0);

// Keeps every bit of two words in four floats.
vec4 splitWords(uint a, uint b) {
  return vec4(float(a >> 16u), float(a & 65535u), float(b >> 16u), float(b & 65535u));
}

vec4 testFloatArithmetic(vec4 v) {
  return vec4(v.x + v.y * v.z, v.x - v.y - v.z, v.x / 3.0 / 2.0, -v.w * -(v.x + 1.0) + +v.y);
}

vec4 testScalarsWithVectors(vec4 v) {
  return 2.0 - v * v.x + 1.0 / (abs(v) + 1.0) - (v + v.wzyx).yxwz;
}

vec4 testIntegerDivision(ivec4 n) {
  return vec4(n.x / 3, 7 / 2, 100 / (n.y + 1), int(uint(n.z) / 4u) * 2);
}

vec4 testModulo(vec4 v, ivec4 n, uvec4 u) {
  return vec4(n.x % 7, u.x % 10u, mod(v.x, 1.5), 7 % 4);
}

vec4 testIntegerVectors(ivec4 n) {
  return vec4((n * 3 - 1) / 2 + n % 5 + min(n, ivec4(9)) + abs(n - 20));
}

vec4 testUnsignedOverflow(uvec4 u) {
  return splitWords(u.x * 2654435769u, 3u - u.y);
}

vec4 testBitwiseOperators(uvec4 u) {
  return splitWords(u.x & u.y | u.z ^ u.w, ~u.x);
}

vec4 testShifts(uvec4 u) {
  return splitWords(u.x << (u.y & 31u) | 1u << 31u, uint(int(u.z) >> 20) + (u.zw >> 3u).y);
}

vec4 testLiterals(uvec4 u) {
  return splitWords(u.x & 0xf0f0e1ffu, 4294967295u - uint(010)) + vec4(1e+2, 2.5e-1, .5, 1.);
}

vec4 testComparisons(vec4 v, ivec4 n, uvec4 u) {
  return vec4(v.x < v.y, n.x >= 20, u.x > 2147483648u, n.y % 2 != 0) + vec4(n.z <= n.w, n.x % 3 == 1, 1 < 2, 0) * 2.0;
}

vec4 testVectorEquality(ivec4 n) {
  ivec2 bits = n.xy & ivec2(1);
  return vec4(bits == ivec2(1, 0), bits != ivec2(1, 0), any(equal(bits, ivec2(1))), all(lessThan(n.xy, n.zw)));
}

vec4 testLogicalOperators(vec4 v) {
  bool a = v.x > 0.0;
  bool b = v.y > 0.0;
  return vec4(a && b, a || !b, a ^^ b, !a == b || false);
}

vec4 testCompoundAssignment(vec4 v, uvec4 u) {
  float x = v.x;
  x += 2.0;
  x *= v.y - 1.0;
  x -= v.z;
  x /= 4.0;
  uint bits = u.x;
  bits >>= 3u;
  bits ^= u.y;
  bits <<= 1u;
  bits |= 4u;
  bits &= 1048575u;
  bits %= 1000u;
  return vec4(x, bits, 0.0, 0.0);
}

vec4 testIncrement(vec4 v, ivec4 n, uvec4 u) {
  v.x++;
  --n.x;
  ++u.x;
  return vec4(v.x, n.x, splitWords(u.x, 0u).xy);
}

vec4 testTernary(vec4 v, ivec4 n, uvec4 u) {
  uint word = v.z > 0.0 ? 4294967295u : u.x;
  return vec4((v.x > 0.0 ? 7 : n.x) / 2, v.x > 1.0 ? 1.0 : v.y > 0.0 ? 2.0 : v.z, splitWords(word, 0u).xy);
}

vec4 testElseIf(vec4 v) {
  vec4 result = vec4(0.0);
  if (v.x > 2.0) {
    result.x = 1.0;
  } else if (v.y > 0.0) {
    result.y = v.z;
  } else {
    result.z = 3.0;
  }
  if (v.w > 0.0) result.w = 4.0;
  return result;
}

vec4 testEarlyReturn(vec4 v) {
  if (v.x > 2.0) {
    return vec4(1.0);
  } else if (v.x < -2.0) {
    float doubled = v.y * 2.0;
    return vec4(doubled);
  }
  if (v.y > 0.0) {
    if (v.z > 0.0) {
      return v.wzyx;
    }
    v.x = 9.0;
  } else if (v.z > 1.0) {
    v.w = 7.0;
  } else {
    return -v;
  }
  return v;
}

vec4 testReturnFromLoop(ivec4 n) {
  for (int i = 0; i < 6; i++) {
    if (i * i > n.x) {
      return vec4(i);
    }
  }
  return vec4(-1.0);
}

vec4 testForLoop(ivec4 n) {
  ivec4 sums = ivec4(0);
  for (int i = 1; i <= n.x; i++) {
    if (i % 3 == 0) continue;
    if (i > 25) break;
    sums.x += i;
    for (uint j = 0u; j < uint(n.y % 4); j++) {
      sums.y += i * int(j);
    }
  }
  return vec4(sums);
}

vec4 testForLoopWithStep(ivec4 n) {
  vec4 sums = vec4(0.0);
  for (int i = n.x; i > 0; i -= 3) {
    if (i % 2 == 0) continue;
    sums.x += float(i);
  }
  for (float x = 1.0; x < float(n.y); x *= 2.0) {
    sums.y += x;
  }
  return sums;
}

vec4 testForLoopWithVaryingBound(ivec4 n) {
  int count = 0;
  for (int i = 0; i < (n.x > 9 ? n.x : 0); i++) {
    n.x -= 2;
    count++;
  }
  for (int i = 0; i < n.y; i++) {
    i += i;
    count += 100;
  }
  return vec4(count, n.x, 0.0, 0.0);
}

// The condition needs statements of its own: a fetch.
vec4 testWhileLoop(usampler2D words, ivec4 n) {
  int address = n.x % 4;
  vec4 counts = vec4(0.0);
  while (texelFetch(words, ivec2(address, 0), 0).x != 7u) {
    address = int(texelFetch(words, ivec2(address, 0), 0).x);
    if (address == 3) continue;
    counts.x += 1.0;
  }
  return counts;
}

vec4 testDoWhileLoop(ivec4 n) {
  int sum = 0;
  do {
    n.x -= 7;
    if (n.x % 2 == 0) continue;
    sum += n.x;
  } while (n.x > 10);
  return vec4(sum, n.x, 0.0, 0.0);
}

vec4 testSwizzleAssignment(vec4 v) {
  vec4 result = v;
  result.xy = result.yx;
  result.wz += v.xy;
  result.g *= 2.0;
  result.xzw = result.zwx * result.y;
  return result;
}

vec4 testIndexing(vec4 v, ivec4 n) {
  mat3 m = mat3(v.xyz, v.yzw, v.zwx);
  m[1] = m[0] * 2.0;
  v[n.x % 4] = 9.0;
  return vec4(m[1].y, m[n.y % 3][2], v[n.z % 4], v[1]);
}

float incrementCopy(float x) {
  x += 1.0;
  return x;
}

vec4 testParameterAssignment(vec4 v) {
  float x = v.x;
  float y = incrementCopy(x);
  v.z = v.w;
  v.w = 0.0;
  return vec4(x, y, v.zw);
}

vec4 testCopies(vec4 v) {
  vec2 original = v.xy;
  vec2 copy = original;
  float sum = original.x + original.y, twice = sum * 2.0;
  original.x = 5.0;
  copy.y = 6.0;
  return vec4(original.y, copy.x, sum, twice);
}

vec4 testShadowing(vec4 v) {
  float add = v.x;
  float var;
  var = 1.0;
  if (v.y > 0.0) {
    float add = add * 2.0;
    var = add;
  }
  return vec4(add, var, 0.0, 0.0);
}

vec4 testConstants(vec4 v, uvec4 u) {
  const float LOCAL_SCALE = 3.0;
  return vec4(TEST_PAIR * v.x, 9 / TEST_INT, float(u.x & TEST_UINT) * LOCAL_SCALE);
}

vec4 testConversions(vec4 v, ivec4 n) {
  return vec4(ivec2(v.xy), uint(abs(v.z)), bool(n.x % 2)) + vec4(vec3(v), vec2(n.y).y);
}

vec4 testBitCasts(vec4 v, uvec4 u) {
  vec2 mantissas = uintBitsToFloat(u.xy >> 9u | uvec2(1065353216u));
  return vec4(mantissas, floatBitsToUint(v.x) >> 23u, unpackUnorm2x16(u.z).y);
}

vec4 testMatrices(vec4 v) {
  mat4 m = mat4(v, v.yzwx, vec4(1.0, 2.0, 3.0, 4.0), v * v);
  mat2 rotation = mat2(v.x, v.y, -v.y, v.x);
  m += m * 0.5 - transpose(m);
  return m * v + v * (m * m) * 0.01 + vec4(mat3(m) * v.xyz, (rotation * v.zw).y);
}

vec4 testCommonFunctions(vec4 v) {
  return floor(v) + fract(v) * sign(v) + clamp(v, -1.0, 2.0) + max(v, 0.5) + step(0.3, v) + mix(v, v.wzyx, 0.25) + smoothstep(-1.0, 3.0, v);
}

vec4 testTranscendentalFunctions(vec4 v) {
  return vec4(sin(v.x) + atan(v.y, v.z), pow(abs(v.x) + 1.0, 1.0 / 2.4), exp2(v.y) + log2(abs(v.z) + 1.0), inversesqrt(abs(v.w) + 1.0));
}

vec4 testGeometricFunctions(vec4 v) {
  return vec4(normalize(cross(v.xyz, vec3(0.0, 1.0, 0.5))) * length(v), dot(v, v.wzyx) + distance(v.xy, v.zw));
}

vec4 testDerivatives(vec2 targetUv) {
  return vec4(dFdx(targetUv.x), fwidth(targetUv.x * 3.0), 0.0, 0.0) * 1000.0;
}

vec4 testTexelFetch(sampler2D colors, usampler2D words, ivec4 n) {
  return texelFetch(colors, n.xy % 4, 0) + texelFetch(colors, n.zw % 2, 1) + vec4(texelFetch(words, ivec2(n.x % 4, 0), 0));
}

vec4 testTextureSize(sampler2D colors, usampler2D words) {
  return vec4(textureSize(colors, 1), (textureSize(words, 0) - 5) / 2);
}

vec4 testTexture(sampler2D colors, vec2 targetUv) {
  return texture(colors, targetUv) + texture(colors, targetUv.yx, 1.0);
}

vec4 testTextureLod(sampler2D colors, vec4 v) {
  return textureLod(colors, v.xy, 0.0) + textureLod(colors, v.zw, 1.0);
}

vec4 testTextureGrad(sampler2D colors, vec4 v) {
  return textureGrad(colors, v.xy, vec2(0.5, 0.0), vec2(0.0, 0.5));
}

vec4 testArrayTexture(sampler2DArray layers, vec4 v, ivec4 n) {
  return textureLod(layers, vec3(v.xy, float(n.x % 2) * 0.75), 0.0) + texelFetch(layers, n.yzw % 2, 0);
}

vec4 sampleLevelZero(sampler2D map, vec2 uv) {
  return textureLod(map, uv, 0.0);
}

// One function, specialized for two textures, of which one is unfilterable in WGSL.
vec4 testSamplerArguments(sampler2D colors, sampler2D nearestColors, vec4 v) {
  return sampleLevelZero(colors, v.xy) + sampleLevelZero(nearestColors, v.zw) * 2.0;
}
