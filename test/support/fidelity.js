// Compares a crowd's character with unmodified three.js, by the method of docs/levels.md.
import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect } from 'vitest';
import { compareViews, downsampleImage } from '../../src/inspect/compare.ts';
import { createReferenceCharacter, createTestScene } from './test-scene.js';

const CANVAS_SIZE = 512;
const FOCAL_LENGTH = CANVAS_SIZE / (2 * Math.tan(THREE.MathUtils.degToRad(20)));
const MAX_SUPERSAMPLING = 8;
const MAX_COLOR_SHIFT = 2.5;

/** Returns how far the pixel error may exceed that of three.js. */
const getErrorMargin = (screenHeight) => (screenHeight > 200 ? 3 : 5);

/** Returns the bounds of the visible, posed vertices. */
function computePosedBounds(root) {
  const bounds = new THREE.Box3();
  const vertex = new THREE.Vector3();
  root.updateMatrixWorld(true);
  root.traverseVisible((object) => {
    for (let i = 0; object.isMesh && i < object.geometry.attributes.position.count; i++) {
      bounds.expandByPoint(object.getVertexPosition(i, vertex).applyMatrix4(object.matrixWorld));
    }
  });
  return bounds;
}

/** Frames `bounds` at `screenHeight`, with the 512-pixel canvas cropped to it. Returns the size of the crop. */
function frameBounds(camera, bounds, screenHeight, { azimuth = 0.3, polar = 1.35 }) {
  const center = bounds.getCenter(new THREE.Vector3());
  const extent = bounds.getSize(new THREE.Vector3());
  const distance = (extent.y * FOCAL_LENGTH) / screenHeight;
  const imageSize = Math.min(CANVAS_SIZE, 2 * Math.ceil((screenHeight * extent.length()) / extent.y / 2 + 2));
  camera.fov = THREE.MathUtils.radToDeg(2 * Math.atan(imageSize / (2 * FOCAL_LENGTH)));
  Object.assign(camera, { near: distance / 20, far: distance * 4 + extent.length() }).updateProjectionMatrix();
  camera.position.setFromSphericalCoords(distance, polar, azimuth).add(center);
  camera.lookAt(center);
  return imageSize;
}

/**
 * Bakes `source`, and expects each sample to match three.js at each screen height. A sample is
 * `{ clip, time, outfit, azimuth, polar }`. Returns the measurements, with the triangles drawn.
 */
export async function expectFidelity(source, samples = [{}], { screenHeights = [400, 100, 32], ...bakeOptions } = {}) {
  const testScene = await createTestScene();
  const { renderer, camera } = testScene;
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false, ...bakeOptions }));
  const measurements = [];

  for (const { clip, time, outfit, ...view } of samples) {
    const { root } = createReferenceCharacter(source, { clip, time, outfit });
    const bounds = computePosedBounds(root);
    for (const screenHeight of screenHeights) {
      const imageSize = frameBounds(camera, bounds, screenHeight, view);
      const captureViews = async (factor, capture) => {
        renderer.setSize(imageSize * factor, imageSize * factor);
        return [downsampleImage((await capture()).data, imageSize, factor)];
      };
      const captureReference = () => testScene.captureReference(crowd, root);
      const factor = Math.min(MAX_SUPERSAMPLING, Math.floor(CANVAS_SIZE / imageSize));
      const expected = await captureViews(factor, captureReference);
      const reference = compareViews(factor > 1 ? await captureViews(1, captureReference) : expected, expected);

      const id = crowd.spawn({ position: [0, 0, 0], clip, time, outfit });
      const actual = compareViews(await captureViews(1, () => testScene.updateAndCapture(crowd)), expected);
      const triangleCount = crowd.stats.levels.reduce((sum, lod) => sum + lod.triangles, 0);
      crowd.despawn(id);

      const label = `${JSON.stringify({ clip, time, ...view })} at ${screenHeight} px`;
      expect
        .soft(actual.pixelError, `pixel error of ${label}`)
        .toBeLessThanOrEqual(reference.pixelError + getErrorMargin(screenHeight));
      expect
        .soft(actual.colorShift, `color shift of ${label}`)
        .toBeLessThanOrEqual(Math.max(MAX_COLOR_SHIFT, reference.colorShift));
      measurements.push({ clip, time, screenHeight, ...actual, referenceError: reference.pixelError, triangleCount });
    }
  }
  return measurements;
}
