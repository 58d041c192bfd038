// The script of index.html. Runs the jobs in sequence, and shows the results. With `?report`, it also posts them.

import type { BaselineAsset } from './baseline/asset.ts';
import type { Scenario } from './implementations/implementation.ts';
import { IMPLEMENTATIONS } from './implementations/index.ts';
import type { Jobs } from './job.ts';
import type { FrameStats } from './measure/frames.ts';
import { getMachineInfo } from './measure/machine.ts';
import { profiler } from './measure/profiler.ts';
import { ALLOCATION_RUN, type FrameRun, readPlan } from './plan.ts';
import { createChart } from './report/chart.ts';
import type { Results } from './report/results.ts';
import { formatDecimal, formatInteger, formatResults, formatScenario } from './report/tables.ts';

const query = new URLSearchParams(location.search);
const getElement = (id: string) => document.getElementById(id) as HTMLElement;
const postReport = async (path: string, body: BodyInit) => query.has('report') && fetch(path, { method: 'POST', body });

async function logStatus(text: string): Promise<void> {
  getElement('status').textContent = text;
  await postReport('/log', `[${(performance.now() / 1000).toFixed(0)} s] ${text}`);
}

async function saveFile(name: string, file: Blob): Promise<void> {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: name });
  if (file.type.startsWith('image/')) link.append(Object.assign(new Image(), { src: link.href, loading: 'lazy' }));
  link.append(name);
  getElement('files').append(link);
  await postReport(`/out/${name}`, file);
}

async function runInIframe<Result>(task: (jobs: Jobs) => Promise<Result>): Promise<Result> {
  const iframe = Object.assign(document.createElement('iframe'), { src: 'job.html' });
  await new Promise((resolve) => document.body.appendChild(iframe).addEventListener('load', resolve));
  try {
    return structuredClone(await task((iframe.contentWindow as Window & { jobs: Jobs }).jobs));
  } finally {
    iframe.remove();
  }
}

const formatRunLabel = ({ name, renderer }: FrameRun, match?: Scenario['match']) =>
  `${IMPLEMENTATIONS[name].label}${renderer === 'webgpu' ? ', WebGPU' : ''}${match === 'triangles' ? ', same triangles' : ''}`;

/** Resolves to the first line of each failure. */
async function runPlan(): Promise<string[]> {
  const machine = await getMachineInfo();
  const { options, parts, counts, runs } = readPlan(query, machine);
  if (machine.isSoftware) await logStatus('No GPU found: only CPU times, counts and screenshots are meaningful.');
  const results: Results = { machine, options, frames: [], mixers: [], api: [], memory: [], failures: [] };

  /** Records a failure, such as running out of memory, instead of throwing, so that the remaining jobs still run. */
  async function runJob(label: string, task: (jobs: Jobs) => Promise<unknown>): Promise<void> {
    await logStatus(`${label}…`);
    await runInIframe(task).catch((error) => results.failures.push(`${label}: ${error?.stack ?? error}`));
    getElement('tables').textContent = formatResults(results);
    await postReport('/out/results.json', JSON.stringify(results, null, 2));
  }

  let assetPromise: Promise<BaselineAsset> | undefined;
  async function getAsset(): Promise<BaselineAsset> {
    assetPromise ??= logStatus("Matching the baseline LODs to Parka's…").then(() =>
      runInIframe((jobs) => jobs.prepareAsset(options)),
    );
    const { outfit, lodComparisons } = await assetPromise;
    results.baseline = { outfit, lodComparisons };
    return assetPromise;
  }

  async function recordFrameStats(run: FrameRun, scenario: Scenario, stats: FrameStats): Promise<void> {
    const label = formatRunLabel(run, scenario.match);
    const description = `${scenario.count} ${scenario.view} ${scenario.shadows ? 'shadows' : ''} ${label}`;
    const screenshot = `${description.toLowerCase().replace(/\W+/g, '-')}.jpg`;
    const { name: implementation, renderer } = run;
    const row = structuredClone({ implementation, renderer, label, ...scenario, ...stats, screenshot });
    results.frames.push(row);
    await saveFile(screenshot, structuredClone(stats.screenshot));
    await logStatus(`${label}: ${formatScenario(row)}: ${formatDecimal(row.frame.median)} ms`);
  }

  for (const run of parts.includes('frames') ? runs : []) {
    await runJob(formatRunLabel(run), (jobs) =>
      jobs.measureFrames(run, options, getAsset, (scenario, stats) => recordFrameStats(run, scenario, stats)),
    );
  }
  if (parts.includes('allocation') && profiler) {
    const recordProfile = (_: Scenario, { profile }: FrameStats) => {
      results.allocation = structuredClone(profile);
    };
    await runJob('Allocation', (jobs) =>
      jobs.measureFrames(ALLOCATION_RUN.run, { ...options, ...ALLOCATION_RUN.options }, getAsset, recordProfile),
    );
  }
  const appendRows = async <Row>(target: Row[], rows: Promise<Row[]>) => target.push(...structuredClone(await rows));
  if (parts.includes('mixers')) {
    await runJob('AnimationMixer', (jobs) => appendRows(results.mixers, jobs.measureMixers(options)));
  }
  for (const count of parts.includes('api') ? counts : []) {
    await runJob(`API at ${formatInteger(count)}`, (jobs) => appendRows(results.api, jobs.measureApi(count, options)));
  }
  for (const count of parts.includes('memory') ? counts : []) {
    await runJob(`Memory at ${formatInteger(count)}`, (jobs) =>
      appendRows(results.memory, jobs.measureMemory(count, options)),
    );
  }

  await saveFile('results.json', new Blob([JSON.stringify(results, null, 2)]));
  await saveFile('chart.svg', new Blob([createChart(results)], { type: 'image/svg+xml' }));
  await saveFile('results.md', new Blob([formatResults(results)]));
  await logStatus('Done.');
  await postReport('/log', `\n${formatResults(results)}`);
  return results.failures.map((failure) => failure.split('\n')[0]);
}

const failures = await runPlan().catch(async ({ message }: Error) => {
  await logStatus(message);
  return [message];
});
await postReport('/done', failures.join('\n'));
