import type { Crowd } from 'three-parka';
import type { CharacterSet } from '../character-set.ts';
import type { Random } from '../random.ts';
import { type AgentState, GAIT_FADE_SECONDS, IDLE } from './agent-state.ts';

/** Meters per second by gait, for clips without a usable `groundSpeed`. */
const FALLBACK_SPEEDS = [0, 1.2, 3.2];

export type GaitController = ReturnType<typeof createGaitController>;

/** Matches each agent's ground speed to its clip and playback rate, which prevents foot sliding. */
export function createGaitController(
  crowd: Crowd,
  clips: CharacterSet['gaitClips'],
  agents: AgentState,
  random: Random,
) {
  const { entities, gaits, speeds, targetSpeeds, accelerations, scales } = agents;
  /** Reused, so that a gait change allocates nothing. */
  const playOptions = { fade: GAIT_FADE_SECONDS, speed: 1, time: 0 };

  /** The speed of agent `i` in `gait` at a playback rate of 1, in meters per second. */
  function getBaseSpeed(i: number, gait: number): number {
    const speed = (clips[gait]?.groundSpeed ?? 0) * scales[i];
    return speed > 0.2 && gait !== IDLE ? speed : FALLBACK_SPEEDS[gait];
  }

  return {
    getBaseSpeed,
    /** Cross-fades to `gait`. With a `fade` of 0, the agent starts at full speed and at a random phase. */
    setGait(i: number, gait: number, playbackRate: number, fade = GAIT_FADE_SECONDS): void {
      const clip = clips[gait];
      gaits[i] = gait;
      targetSpeeds[i] = playbackRate * getBaseSpeed(i, gait);
      if (!fade) speeds[i] = targetSpeeds[i];
      accelerations[i] = Math.abs(targetSpeeds[i] - speeds[i]) / GAIT_FADE_SECONDS;
      playOptions.fade = fade;
      playOptions.speed = playbackRate;
      playOptions.time = fade && gait !== IDLE ? 0 : random() * (clip?.duration ?? 0);
      crowd.play(entities[i], clip?.name ?? null, playOptions);
    },
    /** Changes the playback rate and speed within the current gait. Does nothing during a cross-fade. */
    setPlaybackRate(i: number, playbackRate: number): void {
      if (speeds[i] !== targetSpeeds[i]) return;
      speeds[i] = targetSpeeds[i] = playbackRate * getBaseSpeed(i, gaits[i]);
      crowd.setSpeed(entities[i], playbackRate);
    },
  };
}
