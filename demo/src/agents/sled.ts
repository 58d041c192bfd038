import { CatmullRomCurve3, CylinderGeometry, Group, Mesh, MeshLambertMaterial, TubeGeometry, Vector3 } from 'three';
import { MeshBuilder } from '../world/mesh-builder.ts';
import { ACCENT_COLORS } from '../world/props.ts';
import type { Terrain } from '../world/terrain.ts';

/** Maximum distance from the pulling character to the sled's center, in meters. */
const TOW_DISTANCE = 2.1;
const ROPE_ANCHOR = new Vector3(0, 0.33, 0.62);
const FRAME_COLOR = 0xc08c54;

function buildSledBody(): Group {
  const builder = new MeshBuilder();
  for (const x of [-0.24, 0.24]) {
    const runnerProfile = [
      [0.02, -0.62],
      [0.02, -0.2],
      [0.02, 0.3],
      [0.07, 0.58],
      [0.22, 0.7],
      [0.33, 0.62],
      [0.31, 0.45],
    ];
    builder.addGeometry(
      new TubeGeometry(new CatmullRomCurve3(runnerProfile.map(([y, z]) => new Vector3(x, y, z))), 20, 0.03, 6),
      0xb02a24,
    );
    for (const z of [-0.4, 0.25]) builder.addBox(FRAME_COLOR, 0.035, 0.26, 0.045, x, 0.03, z);
  }
  for (const z of [-0.4, 0.25]) builder.addBox(FRAME_COLOR, 0.54, 0.03, 0.05, 0, 0.26, z);
  builder.addBox(FRAME_COLOR, 0.48, 0.025, 0.025, 0, ROPE_ANCHOR.y - 0.01, ROPE_ANCHOR.z);
  for (let slat = -2; slat <= 2; slat++) builder.addBox(FRAME_COLOR, 0.08, 0.02, 1.08, slat * 0.105, 0.29, -0.05);
  const parcels = [
    [0.4, 0.28, 0.31, -0.3],
    [0.3, 0.2, 0.31, 0.14],
    [0.24, 0.16, 0.59, -0.27],
  ];
  for (const [i, [width, height, y, z]] of parcels.entries()) {
    builder.setTransform(0, y, z, i * 0.3).addBox(ACCENT_COLORS[(i + 2) % 3], width, height, width);
    builder.addBox(ACCENT_COLORS[3], width + 0.008, height + 0.004, 0.04);
    builder.addBox(ACCENT_COLORS[3], 0.04, height + 0.004, width + 0.008);
  }
  return builder.buildMeshes();
}

export function createSled(terrain: Terrain) {
  const body = buildSledBody();
  const rope = new Mesh(
    new CylinderGeometry(0.008, 0.008, 1, 5).rotateX(Math.PI / 2).translate(0, 0, 0.5),
    new MeshLambertMaterial({ color: 0x8a6a48 }),
  );
  rope.castShadow = true;
  const forward = new Vector3();
  return {
    object: new Group().add(body, rope),
    /** The part that deforms the snow. */
    body,
    /** Moves the sled to within `TOW_DISTANCE` of `pullerPosition`, and stretches the rope to `handPosition`. */
    update(pullerPosition: Vector3, handPosition: Vector3): void {
      const { position } = body;
      forward.subVectors(pullerPosition, position).setY(0);
      const excessDistance = forward.length() - TOW_DISTANCE;
      if (excessDistance > 0) {
        position.addScaledVector(forward.normalize(), excessDistance);
        position.y = terrain.getHeight(position.x, position.z);
        const { x, y, z } = position;
        body.up.set(y - terrain.getHeight(x + 0.4, z), 0.4, y - terrain.getHeight(x, z + 0.4)).normalize();
        forward.multiplyScalar(0.5).add(position);
        body.lookAt(forward.setY(terrain.getHeight(forward.x, forward.z)));
      }
      body.localToWorld(rope.position.copy(ROPE_ANCHOR));
      rope.lookAt(handPosition);
      rope.scale.z = rope.position.distanceTo(handPosition);
    },
  };
}
