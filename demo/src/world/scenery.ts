import { type BufferGeometry, DoubleSide, InstancedMesh, Matrix4, MeshLambertMaterial, Vector3 } from 'three';
import { createRandom, type Random, sampleNoise } from '../random.ts';
import { type Environment, PLAZA } from './environments.ts';
import { MeshBuilder } from './mesh-builder.ts';
import { getMountainHeight } from './mountains.ts';
import { createObstacles, type Obstacles } from './obstacles.ts';
import { getPathDistance, getPathPoint, PATH_COUNT, PATH_HALF_WIDTH } from './paths.ts';
import * as props from './props.ts';
import { TERRAIN_RADIUS, type Terrain, WALKABLE_RADIUS } from './terrain.ts';
import { createDistantFirGeometry, createFirGeometry, createPalmGeometry } from './trees.ts';

/** The state that the scenery generators share. */
interface SceneryContext {
  environment: Environment;
  terrain: Terrain;
  builder: MeshBuilder;
  obstacles: Obstacles;
  random: Random;
}

const getPolarPoint = (center: { x: number; z: number }, distance: number, angle: number): [number, number] => [
  center.x + Math.sin(angle) * distance,
  center.z + Math.cos(angle) * distance,
];
const ORIGIN = { x: 0, z: 0 };

/** Whether a circle of `radius` is clear of paths, obstacles and the initial view of the plaza. */
const isAreaClear = ({ obstacles }: SceneryContext, x: number, z: number, radius: number) =>
  getPathDistance(x, z) > PATH_HALF_WIDTH + radius &&
  !(Math.abs(x) < 26 + radius && z > PLAZA.z && z < 30) &&
  [0, 1.6, 3.1, 4.7].every((angle) => obstacles.getClearance(...getPolarPoint({ x, z }, radius, angle)) > 1.5);

function addProp(
  context: SceneryContext,
  generateProp: props.PropGenerator,
  x: number,
  z: number,
  heading: number,
): void {
  const radius = generateProp(
    context.builder.setTransform(x, context.terrain.getHeight(x, z), z, heading),
    context.random,
  );
  context.obstacles.add({ x, z, radius });
}

function addVillage(context: SceneryContext, addHouse: props.PropGenerator): void {
  for (let i = 0; i < 16; i++) {
    const [x, z] = getPolarPoint(PLAZA, 18, i * 0.393);
    if (getPathDistance(x, z) > PATH_HALF_WIDTH + 2) addProp(context, props.addStall, x, z, i * 0.393 + Math.PI);
  }
  for (let i = 0; i < 60; i++) {
    const [x, z] = getPolarPoint(PLAZA, i < 26 ? 34 + context.random() * 8 : 48 + (i - 26) ** 1.45, i * 2.4);
    if (isAreaClear(context, x, z, 5)) addProp(context, addHouse, x, z, i * 2.4 + Math.PI + context.random() - 0.5);
  }
}

/** Adds pairs of lamps on opposite sides of each path, with bunting between them. */
function addPathLamps(context: SceneryContext): void {
  for (let pathIndex = 0; pathIndex < PATH_COUNT; pathIndex++) {
    for (let coordinate = -147; coordinate < 110; coordinate += 16) {
      const lampPositions = [-1, 1].map((side) =>
        getPathPoint(pathIndex, coordinate + side * 2, side * (PATH_HALF_WIDTH + 1), new Vector3()),
      );
      if (
        lampPositions.some(
          ({ x, z }) => Math.hypot(x - PLAZA.x, z - PLAZA.z) < 14 || getPathDistance(x, z) < PATH_HALF_WIDTH,
        )
      )
        continue;
      for (const position of lampPositions) {
        addProp(context, props.addLamp, position.x, position.z, 0);
        position.y = context.terrain.getHeight(position.x, position.z) + props.LAMP_HEIGHT - 0.1;
      }
      props.addBunting(context.builder.setTransform(0, 0, 0), lampPositions[0], lampPositions[1]);
    }
  }
}

const createTreeMatrix = ({ random }: SceneryContext, x: number, y: number, z: number, height: number) =>
  new Matrix4()
    .makeRotationY(random() * 7)
    .scale(new Vector3().setScalar(height))
    .setPosition(x, y, z);

/**
 * Scatters groves between `minRadius` and `maxRadius` from the origin, by rejection sampling. Returns the instance
 * matrices. `collisionRatio` is a tree's collision radius divided by its height.
 */
function scatterTrees(
  context: SceneryContext,
  sampleCount: number,
  minRadius: number,
  maxRadius: number,
  collisionRatio: number,
): Matrix4[] {
  const { random, environment, terrain, obstacles } = context;
  const matrices: Matrix4[] = [];
  for (let i = 0; i < sampleCount; i++) {
    const distance = minRadius + (maxRadius - minRadius) * random();
    const [x, z] = getPolarPoint(ORIGIN, distance, random() * 2 * Math.PI);
    const height = (6 + 7 * random()) * (1 + distance / 900);
    const density =
      sampleNoise(x / 34 + 2, z / 34) + 0.4 * sampleNoise(x / 130, z / 130) + Math.min(distance / 420, 0.8);
    if (density < 0.72 + 0.25 * random() || Math.hypot(x - PLAZA.x, z - PLAZA.z) < PLAZA.radius + 4) continue;
    if (distance < WALKABLE_RADIUS + 10) {
      if (!isAreaClear(context, x, z, 1.5)) continue;
      obstacles.add({ x, z, radius: height * collisionRatio });
    }
    matrices.push(
      createTreeMatrix(
        context,
        x,
        distance < TERRAIN_RADIUS ? terrain.getHeight(x, z) : getMountainHeight(environment, x, z) - 1,
        z,
        height,
      ),
    );
  }
  return matrices;
}

function createTreeInstances(geometry: BufferGeometry, matrices: Matrix4[], castShadow: boolean): InstancedMesh {
  const mesh = new InstancedMesh(
    geometry,
    new MeshLambertMaterial({ vertexColors: true, shadowSide: DoubleSide }),
    matrices.length,
  );
  for (const [i, matrix] of matrices.entries()) mesh.setMatrixAt(i, matrix);
  mesh.castShadow = castShadow;
  return mesh;
}

function addValleyScenery(context: SceneryContext, detail: number): InstancedMesh[] {
  const [x, z, height] = [PLAZA.x - 7, PLAZA.z - 8, 17];
  const y = context.terrain.getHeight(x, z);
  props.addTreeDecorations(context.builder.setTransform(x, y, z), height);
  context.obstacles.add({ x, z, radius: 4 });
  addProp(context, props.addChurch, PLAZA.x + 19, PLAZA.z - 36, -0.5);
  addProp(context, props.addSnowman, -6.5, -9, 0.5);
  addProp(context, props.addSnowman, 16, -24, -0.6);
  addVillage(context, props.addChalet);
  return [
    createTreeInstances(
      createFirGeometry(11, 8),
      [createTreeMatrix(context, x, y, z, height), ...scatterTrees(context, 600, 22, 120, 0.2)],
      true,
    ),
    createTreeInstances(createFirGeometry(5, 5), scatterTrees(context, 2400 * detail, 120, 330, 0.2), true),
    createTreeInstances(createDistantFirGeometry(), scatterTrees(context, 9000 * detail, 330, 720, 0), false),
  ];
}

function addDuneScenery(context: SceneryContext): InstancedMesh[] {
  addVillage(context, props.addTent);
  for (let i = 0; i < 90; i++) {
    const [x, z] = getPolarPoint(ORIGIN, 20 + context.random() * 260, i * 2.4);
    if (isAreaClear(context, x, z, 3)) addProp(context, props.addBoulder, x, z, i);
  }
  return [createTreeInstances(createPalmGeometry(), scatterTrees(context, 520, 22, 150, 0.03), true)];
}

/** Creates the village, trees and lamps. `detail`, in (0, 1], scales the number of distant trees. */
export function createScenery(environment: Environment, terrain: Terrain, detail: number) {
  const context: SceneryContext = {
    environment,
    terrain,
    builder: new MeshBuilder(),
    obstacles: createObstacles(),
    random: createRandom(3),
  };
  addPathLamps(context);
  const treeMeshes = environment.kind === 'snow' ? addValleyScenery(context, detail) : addDuneScenery(context);
  return {
    object: context.builder.buildMeshes().add(...treeMeshes),
    obstacles: context.obstacles,
    smokeEmitters: context.builder.smokeEmitters,
  };
}
