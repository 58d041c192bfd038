import { Matrix4, Vector3 } from 'three';
import { Contact, pushContact } from '../../components/contacts.ts';
import type { ComponentAccess } from '../../components/index.ts';
import type { SkeletonBinding } from '../../components/references.ts';
import { applyTransform, getWorldMatrix } from '../../math/transform.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';
import type { Footstep, FootstepTable } from './footsteps.ts';

type ContactComponents = ComponentAccess<'Transform', 'contactQueues'>;

/** A bound skeleton's foot lands below the first height and lifts above the second, in character heights. */
const LANDING_HEIGHT = 0.015;
const LIFT_OFF_HEIGHT = 0.03;

const worldToModel = new Matrix4();
const contact = new Float64Array(Contact.stride);
// The model-space input of `emitContact`.
const sole = new Vector3();
const toe = new Vector3();

/** Queues the contact of a clip's foot, `elapsedTime` seconds after it landed. `landed` is 1 for a new contact. */
export function emitClipContact(
  components: ContactComponents,
  data: WardrobeData,
  entity: number,
  entityIndex: number,
  step: Footstep,
  elapsedTime: number,
  landed: number,
): void {
  const groundedTime = Math.min(elapsedTime, step.duration);
  sole.x = step.position[0] + step.velocityX * groundedTime;
  sole.y = toe.y = step.position[1];
  sole.z = step.position[2] + step.velocityZ * groundedTime;
  toe.x = sole.x + Math.sin(step.heading);
  toe.z = sole.z + Math.cos(step.heading);
  emitContact(components, data, entity, entityIndex, step.footIndex, landed);
}

/** Queues the feet of a bound skeleton that have just landed; with `repeat`, also those that are still grounded. */
export function emitBoundContacts(
  components: ContactComponents,
  data: WardrobeData,
  { groundHeight }: FootstepTable,
  entity: number,
  entityIndex: number,
  binding: SkeletonBinding,
  repeat: boolean,
): void {
  const { feet, restHeight } = data;
  getWorldMatrix(worldToModel, components.Transform, entityIndex).invert();

  for (let foot = 0; foot < feet.length; foot++) {
    const node = binding.nodes[feet[foot].node];
    if (!node) continue;
    sole.fromArray(feet[foot].soleCenter).applyMatrix4(node.matrixWorld).applyMatrix4(worldToModel);
    if (!Number.isFinite(sole.y)) continue;
    const wasGrounded = (binding.groundedFootMask >> foot) & 1;
    const isGrounded = Number(sole.y - groundHeight < restHeight * (wasGrounded ? LIFT_OFF_HEIGHT : LANDING_HEIGHT));
    binding.groundedFootMask ^= (wasGrounded ^ isGrounded) << foot;
    if (!isGrounded || (wasGrounded && !repeat)) continue;
    toe.fromArray(feet[foot].toePosition).applyMatrix4(node.matrixWorld).applyMatrix4(worldToModel);
    sole.y = toe.y = Math.min(sole.y, groundHeight);
    emitContact(components, data, entity, entityIndex, foot, 1 - wasGrounded);
  }
}

/** Transforms `sole` and `toe` to world space, and appends the contact to every queue. */
function emitContact(
  { Transform, contactQueues }: ContactComponents,
  { feet }: WardrobeData,
  entity: number,
  entityIndex: number,
  foot: number,
  landed: number,
): void {
  applyTransform(sole, Transform, entityIndex);
  applyTransform(toe, Transform, entityIndex);
  if (!Number.isFinite(sole.x + sole.y + sole.z)) return;

  contact[Contact.x] = sole.x;
  contact[Contact.y] = sole.y;
  contact[Contact.z] = sole.z;
  const toeDistance = Math.sqrt((toe.x - sole.x) ** 2 + (toe.z - sole.z) ** 2) || 1;
  contact[Contact.forwardX] = (toe.x - sole.x) / toeDistance;
  contact[Contact.forwardZ] = (toe.z - sole.z) / toeDistance;
  contact[Contact.length] = feet[foot].length * Math.abs(Transform.scale[entityIndex * 3 + 2]);
  contact[Contact.width] = feet[foot].width * Math.abs(Transform.scale[entityIndex * 3]);
  contact[Contact.baseX] = Transform.position[entityIndex * 3];
  contact[Contact.baseZ] = Transform.position[entityIndex * 3 + 2];
  contact[Contact.entity] = entity;
  contact[Contact.foot] = foot;
  contact[Contact.landed] = landed;
  for (let i = 0; i < contactQueues.length; i++) pushContact(contactQueues[i], contact);
}
