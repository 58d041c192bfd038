/** The URL parameters and their defaults. See docs/demo.md. */
const DEFAULTS = {
  count: 10_000,
  place: 'valley' as 'valley' | 'dunes',
  view: 'crowd' as 'crowd' | 'layers' | 'zoom',
  renderer: 'webgl' as 'webgl' | 'webgpu',
  detail: 1 as 1 | 0.5 | 0.25,
  quality: 1,
  shadows: true,
  spray: true,
  weather: true,
  levels: false,
  snowDebug: false,
  stats: false,
  /** For the layers view: the LOD index, the disabled bake steps, and whether the depth offset's camera is frozen. */
  level: 4,
  off: '',
  frozen: false,
  /** Frames to time from each camera preset, or 0 for the interactive demo. */
  measure: 0,
  report: false,
};

export type Settings = typeof DEFAULTS;

export const MAX_CHARACTER_COUNT = 100_000;

/** Defaults for a software renderer. */
export const SOFTWARE_DEFAULTS: Partial<Settings> = {
  count: 120,
  detail: 0.25,
  spray: false,
  weather: false,
};

export const MOBILE_DEFAULTS: Partial<Settings> = { count: 3000, detail: 0.5, quality: 0.75 };

const CHOICES: Partial<Record<keyof Settings, unknown[]>> = {
  place: ['valley', 'dunes'],
  view: ['crowd', 'layers', 'zoom'],
  renderer: ['webgl', 'webgpu'],
  detail: [1, 0.5, 0.25],
};
const RANGES: Partial<Record<keyof Settings, [min: number, max: number, step: number]>> = {
  count: [1, MAX_CHARACTER_COUNT, 1],
  quality: [0.25, 2, 0.25],
  level: [0, 15, 1],
  measure: [0, 10_000, 1],
};

function parseSetting(name: keyof Settings, text: string): unknown {
  if (typeof DEFAULTS[name] === 'boolean') return text !== '0' && text !== 'false';
  const range = RANGES[name];
  if (!range) return CHOICES[name] ? CHOICES[name].find((choice) => String(choice) === text) : text;
  const [min, max, step] = range;
  const value = Number.parseFloat(text);
  return Number.isNaN(value) ? undefined : Math.min(Math.max(Math.round(value / step) * step, min), max);
}

/** Merges the URL parameters over the defaults. Out-of-range numbers are clamped, and invalid values are ignored. */
export function readSettings(defaults: Partial<Settings> = {}): Settings {
  const entries = [...new URLSearchParams(location.search)]
    .filter(([name]) => Object.hasOwn(DEFAULTS, name))
    .map(([name, text]) => [name, parseSetting(name as keyof Settings, text)])
    .filter(([, value]) => value !== undefined);
  return { ...DEFAULTS, ...defaults, ...Object.fromEntries(entries) };
}

/** Writes `changes` to the URL, so that a reload or a shared link restores them. */
export function writeSettings(changes: Partial<Settings>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') url.searchParams.delete(name);
    else url.searchParams.set(name, String(typeof value === 'boolean' ? Number(value) : value));
  }
  history.replaceState(null, '', url);
}
