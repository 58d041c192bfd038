import { type Camera, MathUtils, Matrix4, Vector3 } from 'three';
import type { Crowd } from 'three-parka';
import type { MovementInput } from '../ui/movement-input.ts';
import { PLAZA } from '../world/environments.ts';
import { getCellIndex } from '../world/obstacles.ts';
import { WALKABLE_RADIUS } from '../world/terrain.ts';
import { IDLE, PLAYER_INDEX, RUN, WALK } from './agent-state.ts';
import type { Population } from './population.ts';
import { createSled } from './sled.ts';
import { type NavigationArea, resolveCircleCollision, snapToTerrain } from './steering.ts';

/** Angular velocity per radian of heading error, in 1/s. */
const TURN_GAIN = 7;
const INPUT_DEAD_ZONE = 0.2;

/**
 * Controls agent `PLAYER_INDEX`, which pulls a sled. Until the first input it walks to the village automatically,
 * and passes the origin after about `warmUpSeconds`.
 */
export function createPlayer(
  crowd: Crowd,
  population: Population,
  { terrain, obstacles, dynamicObstacles }: NavigationArea,
  warmUpSeconds: number,
) {
  const { agents, controlledAgents, setGait } = population;
  const { positions, headings, goals, gaits, angularVelocities, entities } = agents;
  const position = new Vector3();
  const [viewDirection, handPosition, handMatrix] = [new Vector3(), new Vector3(), new Matrix4()];
  const handBone = crowd.wardrobe.bones.find((name) => name === 'rightHand');

  const sled = createSled(terrain);
  const startPosition = new Vector3(0.19, 0, 1.19).multiplyScalar(warmUpSeconds);
  sled.body.position.copy(startPosition).setZ(startPosition.z + 3);
  const [sledObstacle, ropeObstacle] = [0.8, 0.6].map((radius) => ({ x: 0, z: 0, radius }));
  dynamicObstacles.push(sledObstacle, ropeObstacle);

  controlledAgents.add(PLAYER_INDEX);
  startPosition.toArray(positions);
  headings[PLAYER_INDEX] = Math.PI;
  goals.set([PLAZA.x - 12, PLAZA.z + 8]);
  snapToTerrain(agents, PLAYER_INDEX, terrain);
  setGait(PLAYER_INDEX, WALK, 1, 0);
  let isAutoWalking = true;

  function applyInput(input: MovementInput, camera: Camera): void {
    const gait = Math.hypot(input.x, input.y) < INPUT_DEAD_ZONE ? IDLE : input.isRunning ? RUN : WALK;
    if (gait !== gaits[PLAYER_INDEX]) setGait(PLAYER_INDEX, gait, gait === WALK ? 1.15 : 1);
    camera.getWorldDirection(viewDirection);
    const heading = Math.atan2(viewDirection.x, viewDirection.z) - Math.atan2(input.x, input.y);
    const headingError = MathUtils.euclideanModulo(heading - headings[PLAYER_INDEX] + Math.PI, 2 * Math.PI) - Math.PI;
    angularVelocities[PLAYER_INDEX] = gait === IDLE ? 0 : headingError * TURN_GAIN;
    goals[0] = position.x + Math.sin(heading) * 5;
    goals[1] = position.z + Math.cos(heading) * 5;
  }

  /** Keeps the player outside obstacles and within `WALKABLE_RADIUS`. */
  function constrainPosition(): void {
    position.setY(0).clampLength(0, WALKABLE_RADIUS).toArray(positions);
    resolveCircleCollision(positions, PLAYER_INDEX, obstacles.getNearest(getCellIndex(position.x, position.z)));
    snapToTerrain(agents, PLAYER_INDEX, terrain);
  }

  return {
    sled,
    /** Call before `population.update`. */
    update(input: MovementInput, camera: Camera): void {
      position.fromArray(positions);
      if (input.x || input.y || Math.hypot(goals[0] - position.x, goals[1] - position.z) < 2) isAutoWalking = false;
      if (!isAutoWalking) applyInput(input, camera);
      constrainPosition();
    },
    stopAutoWalk(): void {
      isAutoWalking = false;
    },
    /** Call after `crowd.update`, because the rope is attached to the hand bone. */
    updateSled(): void {
      position.fromArray(positions);
      if (handBone) {
        crowd.getBoneMatrix(entities[PLAYER_INDEX], handBone, handMatrix);
        handPosition.set(-0.045, -0.055, 0.05).applyMatrix4(handMatrix);
      } else {
        handPosition.copy(position).setY(position.y + 0.8);
      }
      sled.update(position, handPosition);
      sledObstacle.x = sled.body.position.x;
      sledObstacle.z = sled.body.position.z;
      ropeObstacle.x = MathUtils.lerp(position.x, sledObstacle.x, 0.3);
      ropeObstacle.z = MathUtils.lerp(position.z, sledObstacle.z, 0.3);
    },
  };
}
