import { WebGLRenderer } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { bakeWardrobe } from 'three-parka';
import { formatReport, inspect } from 'three-parka/inspect';

const DECODER_DIRECTORY = '/node_modules/three/examples/jsm/libs';

const gltfLoader = new GLTFLoader()
  .setMeshoptDecoder(MeshoptDecoder)
  .setDRACOLoader(new DRACOLoader().setDecoderPath(`${DECODER_DIRECTORY}/draco/gltf/`))
  .setKTX2Loader(new KTX2Loader().setTranscoderPath(`${DECODER_DIRECTORY}/basis/`).detectSupport(new WebGLRenderer()));

async function loadModel({ path, url }) {
  try {
    return await (/\.fbx$/i.test(path) ? new FBXLoader() : gltfLoader).loadAsync(url);
  } catch (error) {
    throw new Error(`Parka: cannot read ${path}: ${error.message}`);
  }
}

window.inspectFiles = async ({ models, clips, order, ...options }) => {
  const sources = [
    ...(await Promise.all(models.map(loadModel))),
    ...(await Promise.all(clips.map(loadModel))).map(({ animations }) => ({ animations })),
  ];
  const startTime = performance.now();
  const wardrobe = await bakeWardrobe(sources, { order, cache: false });
  const seconds = ((performance.now() - startTime) / 1000).toFixed(1);
  const { sheet, ...report } = await inspect(sources, { wardrobe, ...options });
  return { text: `Baked in ${seconds} s\n\n${formatReport(report)}`, png: sheet.toDataURL().split(',')[1] };
};
