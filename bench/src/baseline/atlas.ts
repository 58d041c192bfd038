import {
  Box2,
  Mesh,
  MeshBasicMaterial,
  NoBlending,
  OrthographicCamera,
  PlaneGeometry,
  Scene,
  SRGBColorSpace,
  Vector2,
  WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { BaselineAsset } from './asset.ts';
import type { Garment } from './garments.ts';

const ATLAS_SIZE = 2048;
/** Padding around each garment's UV bounds, as a fraction of their size. It prevents mipmap bleeding. */
const PADDING = 0.04;

/** Renders each garment's base color into one cell of an atlas, and remaps its `uvs` in place. */
export function packAtlas(garments: Garment[]): BaselineAsset['atlas'] {
  const gridSize = Math.ceil(Math.sqrt(garments.length));
  const scene = new Scene();
  const point = new Vector2();

  for (const [garmentIndex, { uvs, material }] of garments.entries()) {
    const cell = new Vector2(garmentIndex % gridSize, Math.floor(garmentIndex / gridSize));
    const uvBounds = new Box2();
    for (let i = 0; i < uvs.length; i += 2) uvBounds.expandByPoint(point.fromArray(uvs, i));
    uvBounds.expandByVector(uvBounds.getSize(point).multiplyScalar(PADDING).addScalar(1e-4));
    const size = uvBounds.getSize(new Vector2());

    const quad = new PlaneGeometry().translate(cell.x + 0.5, cell.y + 0.5, 0);
    const quadUvs = quad.attributes.uv.array;
    for (let i = 0; i < quadUvs.length; i += 2)
      point.fromArray(quadUvs, i).multiply(size).add(uvBounds.min).toArray(quadUvs, i);
    scene.add(
      new Mesh(quad, new MeshBasicMaterial({ map: material.map, color: material.color, blending: NoBlending })),
    );
    for (let i = 0; i < uvs.length; i += 2) {
      uvBounds.getParameter(point.fromArray(uvs, i), point).add(cell).divideScalar(gridSize).toArray(uvs, i);
    }
  }

  const renderer = new WebGLRenderer();
  const target = new WebGLRenderTarget(ATLAS_SIZE, ATLAS_SIZE, { colorSpace: SRGBColorSpace, depthBuffer: false });
  const rgba = new Uint8Array(ATLAS_SIZE * ATLAS_SIZE * 4);
  renderer.setRenderTarget(target);
  renderer.render(scene, new OrthographicCamera(0, gridSize, gridSize, 0, -1, 1));
  renderer.readRenderTargetPixels(target, 0, 0, ATLAS_SIZE, ATLAS_SIZE, rgba);
  renderer.dispose();
  renderer.forceContextLoss();
  return { size: ATLAS_SIZE, rgba };
}
