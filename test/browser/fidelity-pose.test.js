import * as THREE from 'three';
import { test } from 'vitest';
import { expectFidelity } from '../support/fidelity.js';
import { createSmallCharacter } from '../support/wardrobe.js';

const { AnimationClip, BooleanKeyframeTrack, InterpolateDiscrete, NumberKeyframeTrack } = THREE;

test('stepped keys, visibility tracks, mirroring and root motion match three.js', async () => {
  const { scene } = createSmallCharacter({ textured: false, morphs: false });
  const material = new THREE.MeshStandardMaterial({ color: 0x30b060, roughness: 0.9 });
  const bag = Object.assign(new THREE.Mesh(new THREE.SphereGeometry(0.28, 16, 8), material), { name: 'Bag' });
  bag.position.set(0.2, -0.3, 0.45);
  scene.getObjectByName('Spine').add(bag);
  const animations = Object.entries({
    snap: new NumberKeyframeTrack('Hips.rotation[y]', [0, 0.41], [0, 1.6], InterpolateDiscrete),
    undress: new BooleanKeyframeTrack('Coat.visible', [0, 0.41], [true, false]),
    mirror: new NumberKeyframeTrack('Bag.scale[x]', [0], [-1]),
    travel: new NumberKeyframeTrack('Hips.position[z]', [0, 1], [0, 30]),
  }).map(([name, track]) => new AnimationClip(name, 1, [track]));

  await expectFidelity({ scene, animations }, [
    { clip: 'snap', time: 0.409 },
    { clip: 'snap', time: 0.411 },
    { clip: 'undress', time: 0.411 },
    { clip: 'mirror', time: 0 },
    { clip: 'travel', time: 0.904 },
  ]);
});
