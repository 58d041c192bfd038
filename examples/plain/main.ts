// Adds a crowd and snow to an application with an AnimationMixer player and post-processing, without using bitecs.
import { AnimationMixer, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { bakeWardrobe, createCrowd } from 'three-parka';
import { createSnow } from 'three-parka/snow';
import { createBaseScene } from '../base-scene.ts';

const { renderer, scene, camera, ground, startLoop } = createBaseScene();
const composer = new EffectComposer(renderer);
composer.renderTarget1.samples = composer.renderTarget2.samples = 4;
composer.addPass(new RenderPass(scene, camera));
composer.addPass(new OutputPass());

const gltf = await new GLTFLoader().loadAsync('../wardrobe.glb');
const wardrobe = await bakeWardrobe(gltf);
const walkIndex = wardrobe.clips.findIndex((clip) => clip.name === 'walk');
const { groundSpeed } = wardrobe.clips[walkIndex];

const player = gltf.scene;
const mixer = new AnimationMixer(player);
mixer.clipAction(gltf.animations[walkIndex]).play();

const crowd = createCrowd({ renderer, scene, wardrobe });
const snow = createSnow({ renderer, scene, world: crowd.world, ground, follow: player, depth: 0.15 });

// The crowd renders the player with the pose and transform of this object, so the object is not added to the scene.
crowd.drive(crowd.spawn({ position: player.position, stomper: true }), player);

const scratch = new Vector3();
const walkers = Array.from({ length: 40 }, (_, i) => {
  const [radius, angle] = [4 + i * 0.25, i * 2.4];
  const position = scratch.setFromCylindricalCoords(radius, angle, 0);
  const id = crowd.spawn({ position, heading: angle + Math.PI / 2, clip: 'walk', time: i * 0.37, stomper: true });
  return { id, radius, angle };
});
await Promise.all([crowd.prewarm(camera), snow.prewarm(camera)]);

startLoop((dt) => {
  player.rotateY(dt * 0.6).translateZ(groundSpeed * dt);
  mixer.update(dt);
  for (const walker of walkers) {
    walker.angle += (groundSpeed * dt) / walker.radius;
    crowd.move(walker.id, scratch.setFromCylindricalCoords(walker.radius, walker.angle, 0), walker.angle + Math.PI / 2);
  }
  crowd.update(dt, camera);
  snow.update(dt);
  composer.render();
});
