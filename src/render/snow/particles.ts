import { Float32BufferAttribute, MathUtils, MeshLambertMaterial, type Object3D, Vector3 } from 'three';
import { ORIGIN_STEP } from '../../snow/deformation/clipmap.ts';
import { Particle, type ParticleBuffer } from '../../snow/particles/particle-buffer.ts';
import { FOG_CAPACITY, SPRAY_CAPACITY } from '../../snow/particles/particle-system.ts';
import { createMaterialProxy } from '../compat/material-proxy.ts';
import type { SnowRenderContext } from './context.ts';
import type { SnowRenderInputs } from './inputs.ts';
import { InstanceBatch, type InstanceLayout } from './instance-batch.ts';
import { MATERIAL_PRESETS } from './material-presets.ts';
import { hideFromOverrideMaterial } from './meshes.ts';
import { SURFACE_PROGRAMS } from './programs.ts';

const MAX_SNOWFLAKE_COUNT = 24_000;
/** Of the slowest snowflakes, in meters per second. */
const FALL_SPEED = 0.7;
const PARTICLE_LAYOUT = { particle: 4, normalizedAge: 1 };

/**
 * Returns a function that updates the meshes of spray, snowfall and fog. Each mesh is created, and added to `parent`,
 * when its effect is first enabled.
 */
export function createParticleRenderer(
  { backend, uniforms: sharedUniforms, resources }: SnowRenderContext,
  { settings, clipmap, weather }: Pick<SnowRenderInputs, 'settings' | 'clipmap' | 'weather'>,
  parent: Object3D,
): () => void {
  const uniforms = { ...sharedUniforms, advection: { value: new Vector3() }, fogDensity: { value: 0 } };
  let spray: InstanceBatch | undefined;
  let fog: InstanceBatch | undefined;
  let snowflakes: InstanceBatch | undefined;

  function createBillboards(effect: 'spray' | 'snowfall' | 'fog', layout: InstanceLayout, capacity: number) {
    const program = SURFACE_PROGRAMS[effect];
    const color = effect === 'snowfall' ? 0xffffff : MATERIAL_PRESETS[settings.kind].color;
    const baseMaterial = resources.track(new MeshLambertMaterial({ color, transparent: true, depthWrite: false }));
    const material = resources.track(createMaterialProxy(baseMaterial));
    resources.track(backend.patchMaterial(material, program, uniforms));

    const batch = resources.track(new InstanceBatch(material, layout, capacity, 1));
    const { mesh, geometry } = batch;
    // The material requires these attributes, but the shader replaces their values.
    const zeros = new Float32BufferAttribute(4 * 3, 3);
    geometry.setAttribute('position', zeros).setAttribute('normal', zeros);
    geometry.setAttribute('corner', new Float32BufferAttribute([-1, -1, 1, -1, -1, 1, 1, 1], 2));
    hideFromOverrideMaterial(mesh);
    mesh.name = program.name;
    mesh.matrixWorld.copy(parent.matrixWorld);
    mesh.matrixWorldNeedsUpdate = true;
    parent.add(mesh);
    return batch;
  }

  function createSnowflakes(): InstanceBatch {
    const batch = createBillboards('snowfall', { seed: 4 }, MAX_SNOWFLAKE_COUNT);
    for (let i = 0; i < batch.data.length; i++) batch.data[i] = Math.random();
    batch.instanceCount = MAX_SNOWFLAKE_COUNT;
    batch.upload();
    return batch;
  }

  return () => {
    if (settings.spray) spray ??= createBillboards('spray', PARTICLE_LAYOUT, SPRAY_CAPACITY);
    if (settings.fog > 0) fog ??= createBillboards('fog', PARTICLE_LAYOUT, FOG_CAPACITY);
    if (settings.snowfall > 0) snowflakes ??= createSnowflakes();

    if (spray) uploadParticles(spray, weather.particles?.spray, clipmap.origin);
    if (fog) uploadParticles(fog, weather.particles?.fog, clipmap.origin);
    if (snowflakes) {
      snowflakes.geometry.instanceCount = Math.round(MAX_SNOWFLAKE_COUNT * settings.snowfall);
      snowflakes.mesh.visible = snowflakes.geometry.instanceCount > 0;
    }

    if (!fog && !snowflakes) return;
    const { windOffset, elapsedTime } = weather;
    const advection = uniforms.advection.value;
    advection.x = MathUtils.euclideanModulo(windOffset.x, ORIGIN_STEP);
    advection.y = MathUtils.euclideanModulo(windOffset.y - elapsedTime * FALL_SPEED, ORIGIN_STEP);
    advection.z = MathUtils.euclideanModulo(windOffset.z, ORIGIN_STEP);
    uniforms.fogDensity.value = settings.fog;
  };
}

function uploadParticles(batch: InstanceBatch, particles: ParticleBuffer | undefined, origin: Vector3): void {
  const { data, stride } = batch;
  batch.instanceCount = particles?.count ?? 0;
  for (let i = 0; particles && i < particles.count; i++) {
    const source = i * Particle.stride;
    const target = i * stride;
    data[target] = particles.data[source + Particle.x] - origin.x;
    data[target + 1] = particles.data[source + Particle.y] - origin.y;
    data[target + 2] = particles.data[source + Particle.z] - origin.z;
    data[target + 3] = particles.data[source + Particle.radius];
    data[target + 4] = particles.data[source + Particle.age] / particles.data[source + Particle.lifetime];
  }
  batch.upload();
}
