// Compiled, never run, by test/node/types.test.js.
import { createWorld, type World } from 'bitecs';
import { type Object3D, Quaternion, type Raycaster, type Scene, Vector3, type WebGLRenderer } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import { animate, type Crowd, type CrowdIntersection, createCrowd, type Wardrobe } from 'three-parka';
import { createSnow } from 'three-parka/snow';
import { createCrowd as createWebGPUCrowd } from 'three-parka/webgpu';

declare const renderer: WebGLRenderer;
declare const webgpuRenderer: WebGPURenderer;
declare const scene: Scene;
declare const wardrobe: Wardrobe;
declare const raycaster: Raycaster;
declare const ground: Object3D;
declare const numbers: number[];
declare const arrayLike: ArrayLike<number>;

// The world keeps the application's type.
const world = createWorld({ time: { elapsed: 0 } });
const crowd = createCrowd({ renderer, scene, wardrobe, world });
const snow = createSnow({ renderer, scene, ground, follow: ground, world: crowd.world });
crowd.world.time.elapsed satisfies number;
snow.world.time.elapsed satisfies number;
createWebGPUCrowd({ renderer: webgpuRenderer, scene, wardrobe, world }).world.time.elapsed satisfies number;
createCrowd({ renderer, scene, wardrobe }).world satisfies World;
// @ts-expect-error The default world has no properties.
createCrowd({ renderer, scene, wardrobe }).world.time;
crowd satisfies Crowd;
animate(crowd, 0.1);

// Ray hits need no cast, but allow one.
const [hit] = raycaster.intersectObject(crowd.object);
hit satisfies { entity: number; part: string };
raycaster.intersectObjects([crowd.object], false)[0].entity satisfies number;
raycaster.intersectObject(crowd.object) as CrowdIntersection[];
raycaster.intersectObject(scene) as CrowdIntersection[];
raycaster.intersectObjects([crowd.object, ground])[0].entity satisfies number | undefined;
// @ts-expect-error A hit on another object has no entity.
raycaster.intersectObject(scene)[0].entity satisfies number;

// An array literal must have the right length.
const id = crowd.spawn({ position: [1, 2, 3], quaternion: [0, 0, 0, 1], scale: [1, 2, 3], loop: false });
for (const vector of [numbers, arrayLike, new Float32Array(3), new Vector3(), new Vector3().toArray()]) {
  crowd.move(id, vector);
  crowd.spawn({ position: vector, scale: vector });
  snow.stamp({ position: vector, radius: 1 });
}
for (const quaternion of [numbers, new Float64Array(4), new Quaternion(), new Quaternion().toArray()]) {
  crowd.spawn({ position: [1, 2, 3] as const, quaternion });
}
// @ts-expect-error Two elements.
crowd.move(id, [1, 2]);
// @ts-expect-error Four elements.
crowd.move(id, [1, 2, 3, 4]);
// @ts-expect-error No z.
crowd.move(id, { x: 1, y: 2 });
// @ts-expect-error Two elements.
crowd.spawn({ position: [1, 2, 3], scale: [1, 2] });
// @ts-expect-error Three elements.
crowd.spawn({ position: [1, 2, 3], quaternion: [0, 0, 1] });
// @ts-expect-error Two elements.
snow.stamp({ position: [1, 2], radius: 1 });

// A listener's event is typed.
crowd.addEventListener('clipend', ({ entity, clip, target }) => target.play(entity, clip));
// @ts-expect-error No such event.
crowd.addEventListener('clipended', () => {});
