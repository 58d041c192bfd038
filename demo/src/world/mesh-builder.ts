import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  SphereGeometry,
  type Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

export const SNOW_COLOR = 0xd8e0ee;
export const WOOD_COLOR = 0x75553f;
export const IRON_COLOR = 0x34363c;
/** Primitives of this color are unlit, so they appear to emit light. */
export const EMISSIVE_COLOR = 0xffa632;

/** Merges vertex-colored primitives into one lit and one emissive mesh, so that the village takes two draw calls. */
export class MeshBuilder {
  /** Applied to each primitive as it is added. */
  readonly transform = new Matrix4();
  /** Positions of smoke emitters, in world space. */
  readonly smokeEmitters: Vector3[] = [];
  readonly #litGeometries: BufferGeometry[] = [];
  readonly #emissiveGeometries: BufferGeometry[] = [];

  setTransform(x: number, y: number, z: number, heading = 0): this {
    this.transform.makeRotationY(heading).setPosition(x, y, z);
    return this;
  }

  addGeometry(source: BufferGeometry, hex: number): void {
    const geometry = (source.index ? source.toNonIndexed() : source).deleteAttribute('uv').applyMatrix4(this.transform);
    const colors = new Float32Array(3 * geometry.attributes.position.count);
    const color = new Color(hex);
    for (let i = 0; i < colors.length; i += 3) color.toArray(colors, i);
    geometry.setAttribute('color', new BufferAttribute(colors, 3));
    (hex === EMISSIVE_COLOR ? this.#emissiveGeometries : this.#litGeometries).push(geometry);
  }

  /** Adds a box with the center of its base at `x`, `y`, `z`. */
  addBox(hex: number, width: number, height: number, depth: number, x = 0, y = 0, z = 0): void {
    this.addGeometry(new BoxGeometry(width, height, depth).translate(x, y + height / 2, z), hex);
  }

  /** Adds a vertical cylinder or cone with the center of its base at `x`, `y`, `z`. */
  addCylinder(
    hex: number,
    bottomRadius: number,
    topRadius: number,
    height: number,
    x = 0,
    y = 0,
    z = 0,
    segmentCount = 6,
  ): void {
    const geometry = new CylinderGeometry(topRadius, bottomRadius, height, segmentCount)
      .rotateY(Math.PI / segmentCount)
      .translate(x, y + height / 2, z);
    this.addGeometry(geometry, hex);
  }

  addSphere(hex: number, radius: number, x: number, y: number, z: number, segmentCount = 6): void {
    this.addGeometry(new SphereGeometry(radius, segmentCount, Math.ceil(segmentCount * 0.6)).translate(x, y, z), hex);
  }

  /** Adds flat-shaded, double-sided triangles, from three `vertices` each. */
  addTriangles(hex: number, ...vertices: Vector3[]): void {
    const geometry = new BufferGeometry().setFromPoints([...vertices, ...vertices.toReversed()]);
    geometry.computeVertexNormals();
    this.addGeometry(geometry, hex);
  }

  /** Merges the lit primitives only. */
  buildGeometry(): BufferGeometry {
    return mergeGeometries(this.#litGeometries);
  }

  buildMeshes(): Group {
    const litMesh = new Mesh(this.buildGeometry(), new MeshLambertMaterial({ vertexColors: true }));
    litMesh.castShadow = litMesh.receiveShadow = true;
    const group = new Group().add(litMesh);
    if (this.#emissiveGeometries.length) {
      const material = new MeshBasicMaterial({ vertexColors: true, color: new Color().setScalar(1.3) });
      group.add(new Mesh(mergeGeometries(this.#emissiveGeometries), material));
    }
    return group;
  }
}
