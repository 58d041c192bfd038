import * as THREE from 'three';
import { expect, test } from 'vitest';
import { createGround, createSnowTestScene } from '../support/snow.js';

const encodeText = (text) => [...new TextEncoder().encode(text)];
const encodeUint32 = (...values) => values.flatMap((value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255));

async function deflate(bytes) {
  const stream = new Blob([Uint8Array.from(bytes)]).stream().pipeThrough(new CompressionStream('deflate'));
  return new Response(stream).bytes();
}

function encodePngChunk(type, data) {
  const body = [...encodeText(type), ...data];
  let crc = ~0;
  for (const byte of body) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return [...encodeUint32(data.length), ...body, ...encodeUint32(~crc)];
}

/** An ICC version 2 display profile with the sRGB primaries and a linear transfer function. */
function encodeLinearIccProfile() {
  const encodeFixed = (values) => encodeUint32(...values.map((value) => Math.round(value * 65536)));
  const encodeXyz = (...values) => [...encodeText('XYZ '), 0, 0, 0, 0, ...encodeFixed(values)];
  const whitePoint = [0.9642, 1, 0.8249];
  const curve = [...encodeText('curv'), ...encodeUint32(0, 1), 1, 0, 0, 0];
  const tags = Object.entries({
    wtpt: encodeXyz(...whitePoint),
    rXYZ: encodeXyz(0.4361, 0.2225, 0.0139),
    gXYZ: encodeXyz(0.3851, 0.7169, 0.0971),
    bXYZ: encodeXyz(0.1431, 0.0606, 0.7141),
    rTRC: curve,
    gTRC: curve,
    bTRC: curve,
  });
  const profile = new Uint8Array(512);
  profile.set([...encodeUint32(profile.length, 0, 0x02100000), ...encodeText('mntrRGB XYZ ')]);
  profile.set(encodeText('acsp'), 36);
  profile.set(encodeFixed(whitePoint), 68);
  profile.set(encodeUint32(tags.length), 128);
  tags.forEach(([signature, data], i) => {
    const offset = 256 + i * 32;
    profile.set([...encodeText(signature), ...encodeUint32(offset, data.length)], 132 + i * 12);
    profile.set(data, offset);
  });
  return profile;
}

/** A 2 x 2 gray RGB image: 64 and 0 in the top row, 255 and 128 in the bottom row. */
async function encodePng(colorChunk) {
  const scanlines = [0, 64, 64, 64, 0, 0, 0, 0, 255, 255, 255, 128, 128, 128];
  const bytes = [
    ...[137, 80, 78, 71, 13, 10, 26, 10],
    ...encodePngChunk('IHDR', [...encodeUint32(2, 2), 8, 2, 0, 0, 0]),
    ...colorChunk,
    ...encodePngChunk('IDAT', await deflate(scanlines)),
    ...encodePngChunk('IEND', []),
  ];
  return new Blob([Uint8Array.from(bytes)], { type: 'image/png' });
}

function readThroughCanvas(image) {
  const context = document.createElement('canvas').getContext('2d');
  context.drawImage(image, 0, 0);
  return [...context.getImageData(0, 0, 2, 2).data].filter((_, i) => i % 4 === 0);
}

/** Returns the snow's depth, from 0 to 255, at each (x, z) of a ground that spans -2 to 2. */
function readDepths(testScene, image, positions) {
  const heightMap = new THREE.Texture(image);
  const snow = testScene.createSnow({ heightMap, ground: createGround({ size: 4 }), depth: 1 });
  const depths = positions.map(([x, z]) => Math.round(snow.surfaceAt(x, z) * 255));
  snow.dispose();
  return depths;
}

const QUADRANTS = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];

test.each([
  ['gAMA', async () => encodeUint32(100_000)],
  ['iCCP', async () => [...encodeText('linear'), 0, 0, ...(await deflate(encodeLinearIccProfile()))]],
])(
  'a PNG with a linear %s chunk gives its stored values, as an element or an ImageBitmap',
  async (type, encodeData) => {
    const testScene = await createSnowTestScene();
    const blob = await encodePng(encodePngChunk(type, await encodeData()));
    const url = URL.createObjectURL(blob);
    const element = await new THREE.ImageLoader().loadAsync(url);
    // Confirms that the chunk is valid. Other browsers apply it only on a color-managed display.
    if ('chrome' in window) expect(readThroughCanvas(element)[0]).toBeGreaterThan(128);
    // The layout size must not affect the result.
    element.width = 50;

    expect(readDepths(testScene, element, QUADRANTS)).toEqual([64, 0, 255, 128]);
    const bitmap = await createImageBitmap(blob, { colorSpaceConversion: 'none' });
    // WebKit ignores that option, so its bitmap already holds converted values.
    const isWebKit = navigator.vendor.startsWith('Apple');
    const expected = isWebKit ? readThroughCanvas(bitmap) : [64, 0, 255, 128];
    expect(readDepths(testScene, bitmap, QUADRANTS)).toEqual(expected);
  },
);

test.each([
  ['canvas', () => document.createElement('canvas')],
  ['OffscreenCanvas', () => new OffscreenCanvas(1, 1)],
])('every pixel of a large %s is read, with its top toward -Z', async (_name, createCanvas) => {
  const testScene = await createSnowTestScene();
  for (const [width, height] of [
    [4200, 4],
    [4, 4200],
  ]) {
    const context = Object.assign(createCanvas(), { width, height }).getContext('2d');
    [10, 90, 170, 250].forEach((red, i) => {
      context.fillStyle = `rgb(${red} 0 0)`;
      context.fillRect(((i % 2) * width) / 2, ((i >> 1) * height) / 2, width / 2, height / 2);
    });
    const positions = [1, 1.99].flatMap((scale) => QUADRANTS.map(([x, z]) => [x * scale, z * scale]));
    expect(readDepths(testScene, context.canvas, positions)).toEqual([10, 90, 170, 250, 10, 90, 170, 250]);
  }
});
