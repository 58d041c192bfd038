import * as THREE from 'three';
import { BAKE_STEPS, bakeWardrobe, type Crowd, type CrowdOptions } from 'three-parka';
import type { Snow, SnowOptions } from 'three-parka/snow';
import { createCharacter, WALK } from '../../test/support/character.js';
import { createRandom } from '../../test/support/random.js';
import type { ThreeBackend } from '../src/implementations/three-webgl.ts';

/** An instrumented renderer, and the Parka entry points for it. */
export interface SnowBackend extends ThreeBackend<{ toneMapping: THREE.ToneMapping }> {
  createCrowd(options: CrowdOptions<never>): Crowd;
  createSnow(options: SnowOptions<never>): Snow;
}

export const RECOVER_SECONDS = 45;
/** Side length of the square that the crowd walks in, in meters. */
export const CROWD_WIDTH = 280;

/** Camera position and target, relative to the player. */
export const CAMERA_PRESETS = {
  close: [0.6, 0.95, 0.3, 0, 0, 0.9],
  player: [0.6, 2.2, 4.5, 0, 0.6, -3],
  above: [0, 16, 12, 0, 0, -6],
  wide: [0, 14, 25, 0, 0, -35],
} as const;

const wardrobePromise = bakeWardrobe(createCharacter({ parts: ['body'], density: 0.4 }), {
  disable: BAKE_STEPS,
  cache: false,
});

/** Creates a 720 m square of hills, with `segmentCount` quads along each side. The default gives 115,200 triangles. */
export function createHills(segmentCount = 240): THREE.Mesh {
  const geometry = new THREE.PlaneGeometry(720, 720, segmentCount, segmentCount).rotateX(-Math.PI / 2);
  const { position } = geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    const [x, z] = [position.getX(i), position.getZ(i)];
    position.setY(i, 1.2 * Math.sin(x / 17) * Math.sin(z / 13) + (x * x + z * z) / 4000);
  }
  geometry.computeVertexNormals();
  return Object.assign(new THREE.Mesh(geometry, new THREE.MeshStandardMaterial()), {
    castShadow: true,
    receiveShadow: true,
  });
}

function createLitScene(): { sun: THREE.DirectionalLight; scene: THREE.Scene } {
  const sun = new THREE.DirectionalLight(0xffdfb4, 5.5);
  sun.castShadow = true;
  sun.shadow.mapSize.set(4096, 2048);
  sun.shadow.normalBias = 0.03;
  Object.assign(sun.shadow.camera, { left: -48, right: 48, top: 24, bottom: -24, far: 160 });
  const scene = new THREE.Scene().add(sun, sun.target, new THREE.HemisphereLight(0xa6c8f7, 0xf2ebe6, 2));
  scene.background = new THREE.Color(0x9ab8e0);
  scene.fog = new THREE.FogExp2(0xbccbe8, 0.0011);
  return { sun, scene };
}

export type SnowScene = Awaited<ReturnType<typeof createSnowScene>>;

/** Creates snow-covered hills, and a crowd that walks in arcs. The crowd is hidden, so that only the snow is timed. */
export async function createSnowScene(
  backend: SnowBackend,
  characterCount: number,
  options: Partial<SnowOptions<never>> = {},
) {
  const renderer = Object.assign(backend.renderer, { toneMapping: THREE.NeutralToneMapping }) as never;
  const { sun, scene } = createLitScene();
  const ground = createHills();
  const player = new THREE.Object3D();
  const { width, height } = backend.gpu.canvas;
  const camera = new THREE.PerspectiveCamera(45, width / height, 0.1, 1000);
  const crowd = backend.createCrowd({ renderer, scene, wardrobe: await wardrobePromise });
  crowd.object.visible = false;
  const snow = backend.createSnow({
    ...{ renderer, scene: scene.add(ground), ground, follow: player, world: crowd.world },
    ...{ depth: 0.17, recoverSeconds: RECOVER_SECONDS, ...options },
  });

  const random = createRandom(1);
  const getRandomCoordinate = () => random.between(-0.5, 0.5) * CROWD_WIDTH;
  const agents = Array.from({ length: characterCount }, (_, i) => ({
    id: crowd.spawn({ position: [0, 1000, 0], clip: 'walk', time: random(), stomper: true }),
    position: i === 0 ? player.position : new THREE.Vector3(getRandomCoordinate(), 0, getRandomCoordinate()),
    heading: i === 0 ? Math.PI : random() * 2 * Math.PI,
    angularVelocity: i === 0 ? 0 : random.between(-0.06, 0.06),
  }));

  function setCameraPreset(view: keyof typeof CAMERA_PRESETS): void {
    const { x, y, z } = player.position;
    camera.position.fromArray(CAMERA_PRESETS[view]).add(player.position);
    camera.lookAt(new THREE.Vector3().fromArray(CAMERA_PRESETS[view], 3).add(player.position));
    sun.target.position.set(x, y, z);
    sun.position.set(x - 75, y + 24, z + 16);
  }

  /** Moves and updates the crowd. Does not update the snow. */
  function updateCrowd(dt: number): void {
    for (const agent of agents) {
      const { position } = agent;
      agent.heading += agent.angularVelocity * dt;
      position.x += Math.sin(agent.heading) * WALK.speed * dt;
      position.z += Math.cos(agent.heading) * WALK.speed * dt;
      position.y = snow.groundAt(position.x, position.z) ?? 0;
      crowd.move(agent.id, position, agent.heading);
    }
    crowd.update(dt, camera);
  }

  setCameraPreset('player');
  return {
    ...{ backend, scene, ground, player, crowd, snow, setCameraPreset, updateCrowd },
    render: () => backend.render(scene, camera),
    /** Runs the crowd and the snow for `seconds`. The default is long enough for the tracks to reach a steady state. */
    async simulate(seconds = RECOVER_SECONDS, dt = 0.5, beforeSnowUpdate = (_time: number) => {}) {
      for (let time = 0; time < seconds; time += dt) {
        updateCrowd(dt);
        beforeSnowUpdate(time);
        snow.update(dt);
      }
      await backend.gpu.waitForIdle();
    },
    dispose() {
      for (const resource of [snow, crowd, ground.geometry, sun]) resource.dispose();
    },
  };
}
