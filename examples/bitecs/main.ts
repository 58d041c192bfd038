// A bitecs application owns the world and entities, writes Parka's components directly, and schedules the systems.
import { addComponent, addEntity, createWorld, query } from 'bitecs';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as parka from 'three-parka';
import { createSnow } from 'three-parka/snow';
import { createBaseScene } from '../base-scene.ts';

const { renderer, scene, camera, ground, startLoop } = createBaseScene();
const world = createWorld();
const wardrobe = await parka.bakeWardrobe(await new GLTFLoader().loadAsync('../wardrobe.glb'));
const crowd = parka.createCrowd({ renderer, scene, wardrobe, world });
const snow = createSnow({ renderer, scene, world, ground, follow: camera, depth: 0.15 });

const { Transform, Animation, rowOf } = parka.getComponents(world);
/** An application component: circular motion around the origin. */
const Orbit = { radius: [] as number[], angle: [] as number[], speed: [] as number[] };

for (let i = 0; i < 60; i++) {
  const entity = addEntity(world);
  addComponent(world, entity, Orbit);
  Orbit.radius[entity] = 1.5 + i * 0.2;
  Orbit.angle[entity] = i * 2.4;
  Orbit.speed[entity] = 0.8 + (i % 5) * 0.1;
  crowd.spawn({ entity, position: [0, 0, 0], clip: 'walk', time: i * 0.37, stomper: true });
}

function updateOrbits(dt: number): void {
  // Read the arrays on every call, because spawning may reallocate them.
  const { position, quaternion } = Transform;
  for (const entity of query(world, [Orbit, crowd.Character])) {
    const entityIndex = rowOf(entity);
    Orbit.angle[entity] += (Orbit.speed[entity] * dt) / Orbit.radius[entity];
    const angle = Orbit.angle[entity];
    position[entityIndex * 3] = Math.sin(angle) * Orbit.radius[entity];
    position[entityIndex * 3 + 2] = Math.cos(angle) * Orbit.radius[entity];
    quaternion[entityIndex * 4 + 1] = Math.sin(angle / 2 + Math.PI / 4);
    quaternion[entityIndex * 4 + 3] = Math.cos(angle / 2 + Math.PI / 4);
    // Match the playback rate to the ground speed, to prevent foot sliding.
    Animation.speed[entityIndex] = Orbit.speed[entity] / wardrobe.clips[Animation.clip[entityIndex]].groundSpeed;
  }
}

const systems: ((dt: number) => void)[] = [
  updateOrbits,
  () => parka.resolveOutfits(crowd),
  () => parka.followObjects(crowd),
  (dt) => parka.animate(crowd, dt),
  () => parka.selectLod(crowd, camera),
  () => parka.skin(crowd),
  () => parka.batchCrowd(crowd),
  (dt) => parka.plantFeet(crowd, dt),
  ...Object.values(snow.systems),
  () => renderer.render(scene, camera),
];

startLoop((dt) => {
  for (const system of systems) system(dt);
});
