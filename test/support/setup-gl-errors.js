// Fails any browser test in which a WebGL context reports an error or a program fails to link, whoever made the context.
// The recorder is a separate module, because a test that imported a setup file would get a second instance of it.
import { afterEach, expect } from 'vitest';
import { takeGlErrors } from './gl-errors.js';

afterEach(() => expect(takeGlErrors()).toEqual([]));
