// The entry point of `npm run bench`.
const USAGE = `Usage:
  npm run bench -- [MODEL [CLIPS]...] [OPTIONS]   Compare Parka's crowd with other implementations
  npm run bench -- snow [OPTIONS]                 Time the snow (options: docs/snow.md)
  npm run bench -- bake [MODEL] [--copies 1,10]   Time bakeWardrobe

Crowd options (lists are comma-separated; see docs/performance.md):
  --parts LIST        frames, allocation, mixers, api, memory
  --contenders LIST   empty, parka, babylon, instanced-mesh, stock, stock-merged
  --renderer LIST     webgl, webgpu
  --count LIST        Character counts
  --view LIST         edge, inside, above
  --shadows LIST      off, on
  --match LIST        error, triangles
  --frames N          Maximum number of frames to time in each scenario (300)
  --seconds N         Maximum time for them (3)
  --width N           Canvas width (1920)
  --height N          Canvas height (1080)
  --quality N         crowd.quality (1)
  --dry               Skip WebGL draw calls
  --profile KIND      cpu or allocation
  --out DIRECTORY     Where to write the results (bench/results)
  --build DIRECTORY   Write the page as a static site, and exit
  --serve             Print a URL to open in any browser`;

const SUITES = new Map([
  ['snow', () => import('../snow/run.ts')],
  ['bake', () => import('../bake/run.ts')],
]);

const args = process.argv.slice(2);
if (args.includes('--help') || args.includes('-h')) {
  console.log(USAGE);
} else {
  const importSuite = SUITES.get(args[0]);
  const { runBenchmark } = await (importSuite?.() ?? import('./crowd.ts'));
  try {
    await runBenchmark(importSuite ? args.slice(1) : args);
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
  }
}

export {};
