import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import { createCharacter } from './character.js';

const WHITE_PIXEL_PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGP4DwQACfsD/fteaysAAAAASUVORK5CYII=';

/** The subset of the web's FileReader that GLTFExporter uses. */
class FileReader {
  async readAsDataURL(blob) {
    this.result = `data:;base64,${Buffer.from(await blob.arrayBuffer()).toString('base64')}`;
    this.onloadend();
  }
}

/** In Node, writes a small character to `directory` as character.gltf, character.bin and character.png. */
export async function exportCharacter(directory) {
  globalThis.FileReader ??= FileReader;
  const { scene, animations } = createCharacter({ parts: ['body', 'Coat'], density: 0.4, textured: false });
  const gltf = await new GLTFExporter().parseAsync(scene, { animations });
  writeFileSync(join(directory, 'character.bin'), gltf.buffers[0].uri.split(',')[1], 'base64');
  writeFileSync(join(directory, 'character.png'), WHITE_PIXEL_PNG, 'base64');
  gltf.buffers[0].uri = 'character.bin';
  gltf.materials[1].pbrMetallicRoughness.baseColorTexture = { index: 0 };
  writeFileSync(
    join(directory, 'character.gltf'),
    JSON.stringify({ ...gltf, textures: [{ source: 0 }], images: [{ uri: 'character.png' }] }),
  );
}
