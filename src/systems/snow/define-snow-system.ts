import type { SnowState } from '../../snow/state.ts';
import { createSystemFactory } from '../define-system.ts';

export const defineSnowSystem = createSystemFactory<SnowState>('Snow');
