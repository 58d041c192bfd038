import { test } from 'vitest';
import { expectFidelity } from '../support/fidelity.js';
import { createRandom } from '../support/random.js';
import { createRandomCharacter } from '../support/random-character.js';

/** Set VITE_SEEDS to a list such as 4,5,6 to try other characters. */
const SEEDS = (import.meta.env.VITE_SEEDS ?? '1,2,3').split(',').map(Number);

for (const seed of SEEDS) {
  const { description, ...source } = createRandomCharacter(seed);
  test(`seed ${seed} matches three.js: ${description}`, async () => {
    const random = createRandom(seed);
    const samples = [0, 0.5].map((start) => ({
      clip: 'move',
      time: start + random() / 2,
      azimuth: random() * 2 * Math.PI,
    }));
    await expectFidelity(source, samples);
  });
}
