import { Contact, type ContactQueue } from '../../components/contacts.ts';
import { MAX_STAMP_RADIUS } from '../limits.ts';
import { applyImpulse, createImpulse, type ImpulseTarget } from '../particles/impulse.ts';
import { allocateStep, Step, type StepQueue } from '../step-events.ts';
import { sampleSnowDepth } from '../terrain/depth-map.ts';
import { createGroundSample, sampleGround } from '../terrain/ground.ts';
import { applyStamp, MIN_CLEARANCE, type StampTarget } from './apply-stamp.ts';
import { createCapsuleStamp } from './capsule-stamp.ts';
import { PREFETCH_BATCH_SIZE, prefetchContacts } from './prefetch.ts';

/** The accuracy of clips, in meters. A sole this near to the ground or to the surface is in contact with it. */
const SOLE_TOLERANCE = 0.025;
/** The penetration of a foot on the surface, as a fraction of the depth, for applications that walk on top of it. */
const MIN_PENETRATION = 0.2;
/** In meters. A round paw keeps a short axis, which gives the brush its direction. */
const MIN_SPAN = 0.01;
/** Of the impulse of a step, in meters per second. */
const IMPULSE_SPEED = 1.6;
/** Of the spray of a full-depth step. */
const PARTICLES_PER_STEP = 40;

const sample = createGroundSample();
const stamp = createCapsuleStamp();
const impulse = createImpulse();

/** Drains `contacts`. Each one in the snow becomes a stamp and, if the foot has just landed, an impulse and a step. */
export function stampContacts(target: StampTarget & ImpulseTarget, contacts: ContactQueue, steps: StepQueue): void {
  const { terrain, deformation, weather } = target;
  const { data, count } = contacts;
  const firstSequence = steps.drainedContactCount;
  contacts.count = 0;
  steps.drainedContactCount += count;

  for (let i = 0, offset = 0; i < count; i++, offset += Contact.stride) {
    if (i % PREFETCH_BATCH_SIZE === 0) {
      prefetchContacts(data, i, Math.min(i + PREFETCH_BATCH_SIZE, count), deformation.tiles, terrain.ground);
    }
    const length = data[offset + Contact.length];
    const width = data[offset + Contact.width];
    sample.x = data[offset + Contact.baseX];
    sample.z = data[offset + Contact.baseZ];
    if (!(length + width <= MAX_STAMP_RADIUS && sampleGround(terrain.ground, sample))) continue;
    const clearance = data[offset + Contact.y] - sample.y;
    sample.x = data[offset + Contact.x];
    sample.z = data[offset + Contact.z];
    sampleSnowDepth(terrain, sample);
    if (!(clearance >= MIN_CLEARANCE && clearance <= sample.depth + SOLE_TOLERANCE && sample.depth > 0)) continue;

    const forwardX = data[offset + Contact.forwardX];
    const forwardZ = data[offset + Contact.forwardZ];
    const span = Math.max(length - width, MIN_SPAN);
    stamp.spanX = forwardX * span;
    stamp.spanZ = forwardZ * span;
    stamp.x = sample.x - stamp.spanX / 2;
    stamp.z = sample.z - stamp.spanZ / 2;
    stamp.radius = width / 2;
    stamp.y = Number.NaN;
    stamp.clearance = clearance < SOLE_TOLERANCE ? 0 : Math.min(clearance, sample.depth * (1 - MIN_PENETRATION));
    const hasLanded = data[offset + Contact.landed] !== 0;
    applyStamp(target, stamp, !hasLanded);
    if (!hasLanded) continue;

    if (weather.particles !== null) {
      impulse.x = sample.x;
      impulse.y = sample.y + sample.depth;
      impulse.z = sample.z;
      impulse.velocityX = forwardX * IMPULSE_SPEED;
      impulse.velocityZ = forwardZ * IMPULSE_SPEED;
      impulse.radius = stamp.radius * 1.5;
      impulse.particleCount = PARTICLES_PER_STEP * (1 - stamp.clearance / sample.depth);
      applyImpulse(target, impulse);
    }

    if (!steps.dispatcher.hasListeners('step')) continue;
    const stepOffset = allocateStep(steps);
    steps.data[stepOffset + Step.entity] = data[offset + Contact.entity];
    steps.data[stepOffset + Step.foot] = data[offset + Contact.foot];
    steps.data[stepOffset + Step.x] = sample.x;
    steps.data[stepOffset + Step.y] = data[offset + Contact.y];
    steps.data[stepOffset + Step.z] = sample.z;
    steps.data[stepOffset + Step.dent] = sample.depth - stamp.clearance;
    steps.data[stepOffset + Step.sequence] = firstSequence + i;
  }
}
