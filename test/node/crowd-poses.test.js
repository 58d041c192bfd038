import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { refreshCameraView } from '../../src/api/crowd/refresh-view.ts';
import { LOD_SPECS } from '../../src/bake/lod/specs.ts';
import { InstanceData } from '../../src/crowd/batching/instance-data.ts';
import { getOutfitCount } from '../../src/crowd/outfit/outfit-table.ts';
import { ADDRESS_MASK } from '../../src/crowd/texture-buffer.ts';
import { createHeadlessCrowd, ORIGIN, VIEWPORT_HEIGHT } from '../support/headless-crowd.js';
import { createRandom } from '../support/random.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const { AnimationClip, BooleanKeyframeTrack, InterpolateDiscrete, NumberKeyframeTrack, VectorKeyframeTrack } = THREE;
const FOCAL_LENGTH = VIEWPORT_HEIGHT / (2 * Math.tan(THREE.MathUtils.degToRad(20)));
const HEIGHT = 1.8;
const STEP_TIME = Math.fround(0.437);

function createBox(name, size, position) {
  const box = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshBasicMaterial());
  box.position.fromArray(position);
  return Object.assign(box, { name });
}

function createSource() {
  const source = createSmallCharacter();
  const flash = Object.assign(createBox('Flash', [0.2, 0.2, 0.2], [0.6, 0, 0]), { visible: false });
  const gear = Object.assign(new THREE.Group(), { name: 'Gear' });
  source.scene.getObjectByName('Spine').add(gear.add(createBox('Shield', [0.2, 0.2, 0.2], [0, 0, 0.5])), flash);
  const random = createRandom(1);
  const filmTimes = Array.from({ length: 26 }, (_, key) => key / 25);
  const tracksByClip = {
    step: [new NumberKeyframeTrack('Hips.rotation[y]', [0, STEP_TIME, 0.5], [0, 3, 1], InterpolateDiscrete)],
    cut: [new NumberKeyframeTrack('Hips.rotation[y]', [0, STEP_TIME, STEP_TIME, 1], [0, 0.5, 3, 2])],
    film: [new NumberKeyframeTrack('LeftArm.rotation[z]', filmTimes, filmTimes.map(random))],
    spin: [new NumberKeyframeTrack('Hips.rotation[y]', [0, 1], [0, 90])],
    pop: [new VectorKeyframeTrack('LeftArm.scale', [0, 0.21, 0.215], [0, 0, 0, 0, 0, 0, 1, 1, 1])],
    turned: [new NumberKeyframeTrack('Hips.rotation[y]', [0], [2.8])],
    travel: [new NumberKeyframeTrack('Hips.position[z]', [0, 1], [0, -40])],
    grow: [new VectorKeyframeTrack('Hips.scale', [0, 1], [0.25, 0.25, 0.25, 4, 4, 4])],
    park: [new VectorKeyframeTrack('Shield.position', [0], [0, -100, 0])],
    undress: [new BooleanKeyframeTrack('Coat.visible', [0, STEP_TIME], [true, false])],
    stow: [new BooleanKeyframeTrack('Gear.visible', [0, STEP_TIME], [true, false])],
    fire: [new BooleanKeyframeTrack('Flash.visible', [0, STEP_TIME], [false, true])],
    flip: [new NumberKeyframeTrack('Shield.scale[z]', [0, 1], [1, -3])],
  };
  for (const [name, tracks] of Object.entries(tracksByClip)) source.animations.push(new AnimationClip(name, 1, tracks));
  return source;
}

const wardrobe = await bakeMinimal(createSource(), { disable: ['fit', 'resample'] });

/** Returns the position of a bone as `AnimationMixer` poses it, for `[clip, time, weight]` actions. */
function getReferencePosition({ scene, animations }, bone, ...actions) {
  const mixer = new THREE.AnimationMixer(scene);
  for (const [name, time, weight = 1] of actions)
    Object.assign(mixer.clipAction(AnimationClip.findByName(animations, name)).play(), { time, weight });
  mixer.update(0);
  const position = scene.getObjectByName(bone).getWorldPosition(new THREE.Vector3());
  mixer.stopAllAction();
  return position;
}

const getBonePosition = (crowd, id, bone) => new THREE.Vector3().setFromMatrixPosition(crowd.getBoneMatrix(id, bone));

/** Returns the position at which a character is `screenHeight` pixels tall. */
const getPositionForHeight = (screenHeight) => [0, 0, 3 - (HEIGHT * FOCAL_LENGTH) / screenHeight];

const castRay = (crowd, origin, direction = [0, 0, -1]) =>
  new THREE.Raycaster(new THREE.Vector3(...origin), new THREE.Vector3(...direction)).intersectObject(crowd.object)[0];

describe('a pose between frames', () => {
  test.each(['step', 'cut', 'film', 'spin', 'pop'])('of the clip "%s" matches AnimationMixer', (clip) => {
    const { crowd, components } = createHeadlessCrowd(wardrobe);
    const source = createSource();
    const id = crowd.spawn({ position: ORIGIN, clip });
    const edgeTimes = [STEP_TIME, 0.5, 0.2125].flatMap((time) => [time - 1e-7, time, time + 1e-7]);
    for (const time of [...edgeTimes, ...Array.from({ length: 200 }, createRandom(2))].map(Math.fround)) {
      components.Animation.time[id] = time;
      const expected = getReferencePosition(source, 'LeftHand', [clip, time]);
      expect(getBonePosition(crowd, id, 'LeftHand').distanceTo(expected), `at ${time} s`).toBeLessThan(0.003 * HEIGHT);
    }
  });

  test('of a wide cross-fade matches AnimationMixer', () => {
    const { crowd, runFrames } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: ORIGIN, clip: 'turned' });
    runFrames(1);
    crowd.play(id, 'idle', { fade: 1 });
    runFrames(1, 0.25);
    const expected = getReferencePosition(createSource(), 'LeftHand', ['turned', 0, 0.75], ['idle', 0.25, 0.25]);
    expect(getBonePosition(crowd, id, 'LeftHand').distanceTo(expected)).toBeLessThan(1e-3);
  });
});

describe('a shortcut', () => {
  test('takes the nearest frame of a walk, but of a stepped clip only where that is invisible', () => {
    const { clipTable, firstNearestFrameLod } = createHeadlessCrowd(wardrobe).crowd.state.resources.asset;
    const getFirstLod = (name) => {
      const offset = clipTable.clips.findIndex((clip) => clip.name === name) * wardrobe.levels.length;
      return wardrobe.levels.findIndex((_, lod) => clipTable.nearestFrameDurations[offset + lod] > 0);
    };
    expect(getFirstLod('walk')).toBe(firstNearestFrameLod);
    expect(wardrobe.levels[getFirstLod('step')]?.pixels ?? 0).toBeLessThan(8);
  });

  test.each([
    ['wave', 100, false],
    ['turned', 100, true],
    ['turned', 24, true],
    ['turned', 2, false],
  ])('for a cross-fade from "%s" at %i pixels needs a CPU pose: %s', (clip, screenHeight, expected) => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: getPositionForHeight(screenHeight), clip, speed: 0 });
    runFrames(1);
    crowd.play(id, 'idle', { fade: 0.2 });
    runFrames(1);
    expect(components.Animation.cpuPoseAddress[id] !== 0).toBe(expected);
  });
});

describe('the screen height', () => {
  test.each([
    ['travel', 0.05, 2, 1],
    ['travel', 0.95, 38, 1],
    ['grow', 0, 0, 0.25],
    ['grow', 0.6, 0, 2.5],
    ['park', 0, 0, 1],
  ])('follows the clip "%s" at %f s', (clip, time, travel, scale) => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    for (const distance of [10, 400]) {
      const id = crowd.spawn({ position: [0, 0, 3 - distance + travel], clip, time });
      runFrames(1, 0);
      const expected = (HEIGHT * scale * FOCAL_LENGTH) / distance;
      expect(components.LODState.pixels[id] / expected).toBeCloseTo(1, distance < 100 ? 1 : 0.5);
    }
  });

  test('ignores a prop that is parked or scaled to 0 in the rest pose', async () => {
    const source = createSmallCharacter({ parts: ['body'] });
    const collapsed = createBox('Collapsed', [1, 1, 1], [0, 2.5, 0]);
    collapsed.scale.setScalar(0);
    source.scene.add(createBox('Parked', [2, 2, 2], [0, -100, 0]), collapsed);
    const { height, data } = await bakeMinimal(source);
    expect([height, data.height]).toEqual([expect.closeTo(HEIGHT, 5), expect.closeTo(HEIGHT, 5)]);
    expect(data.feet.map(({ node }) => data.rig.names[node])).toEqual(['LeftFoot', 'RightFoot']);
  });

  test('of a character that is scaled to 0 in the rest pose is that of its bind pose', async () => {
    const { scene } = createSmallCharacter({ parts: ['body'] });
    scene.getObjectByName('Hips').scale.setScalar(0);
    const animations = [new AnimationClip('appear', 1, [new VectorKeyframeTrack('Hips.scale', [0], [1, 1, 1])])];
    const { crowd, components, runFrames } = createHeadlessCrowd(await bakeMinimal({ scene, animations }));
    const id = crowd.spawn({ position: getPositionForHeight(100), clip: 'appear' });
    runFrames(1);
    expect(components.LODState.pixels[id]).toBeCloseTo(100, 0);
  });

  test('of a long, low character is its height, but its LOD is selected by its length', async () => {
    const snake = await bakeMinimal(new THREE.Group().add(createBox('Snake', [4, 0.1, 0.1], [0, 0.9, 0])));
    const { crowd, components, runFrames } = createHeadlessCrowd(snake);
    const id = crowd.spawn({ position: [0, 0, 3 - (3 * FOCAL_LENGTH) / 100] });
    runFrames(1);
    expect(snake.height).toBeCloseTo(0.1);
    expect(components.LODState.pixels[id]).toBeCloseTo(100 / 30);
    expect(snake.levels[components.LODState.level[id]].pixels).toBe(100);
  });
});

describe('culling', () => {
  test('keeps a character whose parked prop is in view, and culls one of which nothing is', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const ids = [
      [0, 100, -5],
      [0, 50, -5],
      [0, 0, 10],
    ].map((position) => crowd.spawn({ position, clip: 'park' }));
    runFrames(1);
    expect(ids.map((id) => components.LODState.visible[id])).toEqual([1, 0, 0]);
  });

  test.each([30, -30])('follows a morph weight of %i, of the character or of its driver', (weight) => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    // 'heavy' moves the surface by up to 4 cm.
    const position = [0, 0, 4.1];
    const [plainId, shapedId, drivenId] = [{}, { heavy: weight }, {}].map((shape) => crowd.spawn({ position, shape }));
    const driver = createSource().scene;
    driver.position.fromArray(position);
    driver.getObjectByName('body').morphTargetInfluences[0] = weight;
    crowd.drive(drivenId, driver);
    runFrames(1);
    expect([plainId, shapedId, drivenId].map((id) => components.LODState.visible[id])).toEqual([0, 1, 1]);
  });

  test('follows the fade from a driver that was far from its root', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: ORIGIN });
    const driver = createSource().scene;
    driver.position.x = -400;
    driver.getObjectByName('Hips').position.x = 800;
    crowd.drive(id, driver);
    runFrames(1);
    expect(components.LODState.visible[id]).toBe(0);
    crowd.drive(id, null);
    runFrames(1, 0.125);
    expect(components.LODState.visible[id]).toBe(1);
  });
});

describe('a visibility track', () => {
  test.each([
    ['undress', ['body', 'Coat', 'Shield'], ['body', 'Shield']],
    ['stow', ['body', 'Coat', 'Shield'], ['body', 'Coat']],
    ['fire', ['body', 'Coat', 'Shield'], ['body', 'Coat', 'Shield', 'Flash']],
  ])('of the clip "%s" draws what the equivalent outfit does, at every LOD', (clip, outfitBefore, outfitAfter) => {
    const { crowd, runFrames, getCameraBatches, getShadowBatches } = createHeadlessCrowd(wardrobe);
    const countTriangles = (options) => {
      const id = crowd.spawn({ position: ORIGIN, ...options });
      runFrames(1, 0);
      const counts = [getCameraBatches(), getShadowBatches(0, 10)].map((batches) =>
        batches.reduce((sum, batch) => sum + batch.instanceCount * batch.triangleCount, 0),
      );
      crowd.despawn(id);
      return counts;
    };
    expect(countTriangles({ outfit: outfitAfter })).not.toEqual(countTriangles({ outfit: outfitBefore }));
    for (const lod of wardrobe.levels.keys()) {
      crowd.debug.level = lod;
      expect(countTriangles({ clip, time: STEP_TIME - 1e-6 })).toEqual(countTriangles({ outfit: outfitBefore }));
      expect(countTriangles({ clip, time: STEP_TIME })).toEqual(countTriangles({ outfit: outfitAfter }));
    }
  });

  test('applies to picking, follows the heavier clip of a cross-fade, and leaves the outfit as it is', () => {
    const { crowd, runFrames } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: ORIGIN, clip: 'stow', time: 0.5, loop: false });
    runFrames(1);
    crowd.play(id, 'idle', { fade: 1 });
    runFrames(4);
    expect(castRay(crowd, [0, 1.2, 3]).part).toBe('Coat');
    expect(crowd.getOutfit(id)).toContain('Shield');
    runFrames(2);
    expect(castRay(crowd, [0, 1.2, 3]).part).toBe('Shield');
  });

  test("applies when a driver's mixer plays it, as does mirroring", () => {
    const { crowd, runFrames, getCameraBatches } = createHeadlessCrowd(wardrobe);
    const { scene, animations } = createSource();
    const mixer = new THREE.AnimationMixer(scene);
    for (const name of ['undress', 'fire', 'flip']) mixer.clipAction(AnimationClip.findByName(animations, name)).play();
    crowd.drive(crowd.spawn({ position: ORIGIN }), scene);
    const getDrawnParts = (time) => {
      mixer.setTime(time);
      runFrames(1);
      return getCameraBatches()
        .map(({ submesh, mirrored }) => `${mirrored ? '-' : ''}${wardrobe.parts[submesh.part].name}`)
        .sort();
    };
    expect(getDrawnParts(0.1)).toEqual(['Coat', 'Shield', 'body']);
    expect(getDrawnParts(0.5)).toEqual(['-Shield', 'Flash', 'body']);
    expect(getDrawnParts(0.2)).toEqual(['Coat', 'Shield', 'body']);
  });

  test('leaves the whole triangle budget to the one mesh of a sequence that it shows', async () => {
    const createSequence = (meshCount) => {
      const meshes = Array.from({ length: meshCount }, (_, i) => {
        const geometry = new THREE.SphereGeometry(0.5, 24, 12).translate(i * 1.1, 0, 0);
        return Object.assign(new THREE.Mesh(geometry, new THREE.MeshBasicMaterial()), { name: `mesh${i}` });
      });
      const tracks = meshes.map(
        ({ name }, i) => new BooleanKeyframeTrack(`${name}.visible`, [0, 0.5], [i === 0, i === 1]),
      );
      return { scene: new THREE.Group().add(...meshes), animations: [new AnimationClip('swap', 1, tracks)] };
    };
    const { data } = await bakeMinimal(createSequence(4), { disable: ['cover', 'fit', 'resample'] });
    const { meshes } = data.lods.find(({ screenHeight }) => screenHeight === 8);
    const [minCount] = LOD_SPECS.find(({ screenHeight }) => screenHeight === 8).triangleBudget;
    expect(meshes[0][0].indices.length / 3).toBeGreaterThan(minCount / 2);
  });

  test('on many distinct outfits rebuilds no draw list in a steady state', async () => {
    const boxes = Array.from({ length: 14 }, (_, i) => createBox(`box${i}`, [0.1, 0.1, 0.1], [0, i / 5, 0]));
    const names = boxes.map(({ name }) => name);
    const tracks = [0, 1, 2].map((i) => new BooleanKeyframeTrack(`box${i}.visible`, [0, (i + 1) / 4], [true, false]));
    const animations = [new AnimationClip('shed', 1, tracks)];
    const { crowd, runFrames } = createHeadlessCrowd(
      await bakeMinimal({ scene: new THREE.Group().add(...boxes), animations }),
    );
    const ids = Array.from({ length: 1000 }, (_, key) => {
      const outfit = names.filter((_name, i) => i < 3 || (key >> (i - 3)) & 1);
      return crowd.spawn({ position: [0, 0, -100], clip: 'shed', outfit });
    });
    const { drawLists, outfits } = crowd.state.resources;
    const { version } = drawLists;
    runFrames(20);
    expect(drawLists.version).toBe(version);

    // The outfits that a track has derived are freed with the characters' own.
    for (const id of ids) crowd.despawn(id);
    const id = crowd.spawn({ position: ORIGIN });
    for (let key = 0; key < 100; key++) crowd.setOutfit(id, ['box13', ...names.filter((_name, i) => (key >> i) & 1)]);
    runFrames(1);
    expect(getOutfitCount(outfits)).toBe(2);
  });

  test('is matched by name in clips that are added later', async () => {
    const { scene } = createSmallCharacter();
    const extended = await bakeMinimal({ scene, animations: [] });
    await extended.add({
      animations: [new AnimationClip('a', 1, [new BooleanKeyframeTrack('Coat.visible', [0], [false])])],
    });
    const { crowd } = createHeadlessCrowd(extended);
    crowd.spawn({ position: ORIGIN, clip: 'a' });
    expect(castRay(crowd, [0, 1.2, 3]).part).toBe('body');
  });
});

test.each([
  [0.249, 1, []],
  [0.251, 1, ['Shield']],
  [0.5, 1, ['Shield']],
  [0.5, -1, ['Coat', 'body']],
])('at %f s and a scale of %i, the parts that a clip mirrors have the opposite winding', (time, scaleX, expected) => {
  const { crowd, runFrames, getCameraBatches } = createHeadlessCrowd(wardrobe);
  const id = crowd.spawn({ position: ORIGIN, clip: 'flip', time });
  crowd.setMatrix(id, new THREE.Matrix4().makeScale(scaleX, 1, 1));
  runFrames(1, 0);
  const mirroredBatches = getCameraBatches().filter((batch) => batch.mirrored);
  expect(mirroredBatches.map(({ submesh }) => wardrobe.parts[submesh.part].name).sort()).toEqual(expected);
  expect(crowd.stats.levels.reduce((sum, lod) => sum + lod.characters, 0)).toBe(1);
  const { point, normal } = castRay(crowd, [0.02, 1.21, 3]);
  expect([point.z, normal.z]).toEqual([expect.closeTo(0.5 + 0.1 * Math.abs(1 - 4 * time), 2), expect.closeTo(1, 2)]);
});

test.each([1, -1])('at a scale of %i, a part that a clip mirrors has its previous transform and pose', (scaleX) => {
  const { crowd, camera, runFrames } = createHeadlessCrowd(wardrobe);
  const { view, instanceData } = crowd.state.resources;
  const ids = ['walk', 'flip', 'walk', 'flip'].map((clip) =>
    crowd.spawn({ position: ORIGIN, clip, time: 0.5, scale: [scaleX, 1, 1] }),
  );
  /** Returns the position, pose and quaternion at `wordOffset` of each instance of the shield's two batches. */
  const readShields = (wordOffset) =>
    view.batches
      .filter(({ submesh }) => wardrobe.parts[submesh.part].name === 'Shield')
      .flatMap(({ instances, instanceCount }) =>
        Array.from({ length: instanceCount }, (_, i) => {
          const offset = (instances[i * 2] & ADDRESS_MASK) * 4 + wordOffset;
          return [...instanceData.words.subarray(offset, offset + InstanceData.scaleY)];
        }),
      );
  const renderFrame = (step) => {
    for (const [i, id] of ids.entries()) {
      const rotation = new THREE.Euler(0.1 * step, 0.2 * (step + i), -0.3 * step);
      const matrix = new THREE.Matrix4().makeRotationFromEuler(rotation).scale(new THREE.Vector3(scaleX, 1, 1));
      crowd.setMatrix(id, matrix.setPosition(0.1 * (step + i), 0, 0));
    }
    runFrames(1);
    refreshCameraView(crowd.state, view, camera, VIEWPORT_HEIGHT, false, true);
  };
  renderFrame(1);
  const expected = readShields(0);
  renderFrame(2);
  expect(expected).toHaveLength(4);
  expect(readShields(InstanceData.previous)).toEqual(expected);
});
