import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { unescape as decodePercentEscapes } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { Loader, LoadingManager, Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { WardrobeSource } from '../wardrobe/types.ts';
import { decodeText } from './text.ts';

interface ParsedModel {
  source: WardrobeSource;
  /** The buffers and images that the file refers to. */
  resourceUris: string[];
}

const GLB_MAGIC = 'glTF';

const toArrayBuffer = (bytes: Buffer) => new Uint8Array(bytes).buffer;

/** A bake depends on whether a material has a texture, but not on its pixels. */
class PlaceholderTextureLoader extends Loader {
  readonly uris: string[] = [];

  override load(uri: string): Texture {
    this.uris.push(uri);
    return new Texture();
  }
}

function parseFbx(bytes: Buffer, baseUrl: string): ParsedModel {
  const textureLoader = new PlaceholderTextureLoader();
  const source = new FBXLoader(new LoadingManager().addHandler(/./, textureLoader)).parse(
    toArrayBuffer(bytes),
    baseUrl,
  );
  return { source, resourceUris: textureLoader.uris };
}

async function parseGltf(bytes: Buffer, baseUrl: string): Promise<ParsedModel> {
  const decoderUrl = new URL('../libs/draco/gltf/', import.meta.resolve('three/addons/loaders/DRACOLoader.js'));
  const dracoLoader = new DRACOLoader().setDecoderPath(decoderUrl.href).setWorkerLimit(1);
  const loader = new GLTFLoader().setDRACOLoader(dracoLoader).setMeshoptDecoder(MeshoptDecoder);
  // The first plugin that loads a texture is used. With this name, it replaces the first built-in texture plugin.
  loader.register(() => ({ name: 'KHR_texture_basisu', loadTexture: async () => new Texture() }));
  try {
    const isBinary = bytes.toString('latin1', 0, GLB_MAGIC.length) === GLB_MAGIC;
    const source = await loader.parseAsync(isBinary ? toArrayBuffer(bytes) : decodeText(bytes), baseUrl);
    const { buffers = [], images = [] } = source.parser.json;
    return { source, resourceUris: [...buffers, ...images].flatMap(({ uri }) => uri ?? []) };
  } finally {
    dracoLoader.dispose();
  }
}

/** Returns the paths that `uri` may denote. Exporters differ in whether they percent-encode, and in the separator. */
function getCandidatePaths(directory: string, uri: string): string[] {
  if (/^(data|blob):/.test(uri)) return [];
  const path = uri.replaceAll('\\', '/').replace(/^file:\/\//, '');
  return [path, decodePercentEscapes(path.replace(/[?#].*/, ''))].map((candidate) => resolve(directory, candidate));
}

/** Loads a glTF, GLB, VRM or FBX file with three's loaders. Requires `installBrowserGlobals`. */
export async function loadModel(path: string): Promise<{ source: WardrobeSource; resourcePaths: string[] }> {
  try {
    const parseModel = /\.fbx$/i.test(path) ? parseFbx : parseGltf;
    const { source, resourceUris } = await parseModel(await readFile(path), new URL('.', pathToFileURL(path)).href);
    return { source, resourcePaths: resourceUris.flatMap((uri) => getCandidatePaths(dirname(path), uri)) };
  } catch (error) {
    // DRACOLoader rejects with the worker's message, `{ error }`, instead of an Error.
    const message = (error as Error).message ?? (error as { error: string }).error;
    throw new Error(`Parka: cannot read ${path}: ${message}`, { cause: error });
  }
}
