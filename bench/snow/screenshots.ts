import { BoxGeometry, Group, Mesh, MeshStandardMaterial, SphereGeometry } from 'three';
import { CAMERA_PRESETS, createSnowScene, type SnowBackend } from './snow-scene.ts';

const OPTIONS_BY_KIND = {
  snow: { wind: [1, 0, 0.3] },
  sand: { kind: 'sand', depth: 0.07, wind: [2, 0, 0.7] },
} as const;

/**
 * Posts a JPEG of snow and of sand from each camera preset, with the tracks of 1,000 characters, a sphere and a sled.
 */
export async function postScreenshots(backend: SnowBackend, prefix: string): Promise<void> {
  for (const [kind, options] of Object.entries(OPTIONS_BY_KIND)) {
    const snowScene = await createSnowScene(backend, 1000, options);
    const { snow, player } = snowScene;
    const material = new MeshStandardMaterial({ color: 0xb03020 });
    const sphere = new Mesh(new SphereGeometry(0.35, 32, 16).translate(0, 0.37, 0), material);
    const createRunner = (x: number) => new Mesh(new BoxGeometry(0.06, 0.25, 1).translate(x, 0.14, 0), material);
    const stompers = [sphere, new Group().add(createRunner(-0.25), createRunner(0.25))];
    for (const stomper of stompers) {
      stomper.traverse((part) => Object.assign(part, { castShadow: true }));
      snowScene.scene.add(stomper);
      snow.addStomper(stomper);
    }
    const moveStompers = (time: number) => {
      stompers.forEach(({ position }, i) => {
        position.set((i ? -1.8 : 2.4) + Math.sin(time / 2) * 0.4, 0, player.position.z - 3);
        position.y = snow.groundAt(position.x, position.z) ?? 0;
      });
    };
    await snowScene.simulate(30, 0.25, moveStompers);

    async function postScreenshot(name: string, view: keyof typeof CAMERA_PRESETS): Promise<void> {
      snowScene.setCameraPreset(view);
      snowScene.render();
      const body = await (await fetch(backend.gpu.canvas.toDataURL('image/jpeg', 0.9))).blob();
      await fetch(`/out/${prefix}-${kind}-${name}.jpg`, { method: 'POST', body });
    }
    for (const view of Object.keys(CAMERA_PRESETS) as (keyof typeof CAMERA_PRESETS)[]) await postScreenshot(view, view);

    Object.assign(snow, { spray: true, fog: 0.5, snowfall: kind === 'snow' ? 0.5 : 0 });
    for (let frame = 0; frame < 44; frame++) {
      snowScene.updateCrowd(1 / 60);
      moveStompers(29.75 + frame / 60);
      snow.update(1 / 60);
    }
    await postScreenshot('weather', 'player');
    snowScene.dispose();
  }
}
