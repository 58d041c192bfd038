import { existsSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { join, relative, resolve } from 'node:path';
import type { Page } from 'playwright';
import type { Profile, ProfileKind, Profiler } from '../src/measure/profiler.ts';
import { REPOSITORY_DIRECTORY } from './site.ts';

interface CallFrame {
  functionName: string;
  url: string;
  lineNumber: number;
  columnNumber: number;
}

interface HeapNode {
  callFrame: CallFrame;
  selfSize: number;
  children: HeapNode[];
}

type Cost = [frame: CallFrame, amount: number];

const MAX_ENTRY_COUNT = 16;

/** Flattens a heap profile. Built-in functions have no file, so their allocations are attributed to the caller. */
function collectHeapCosts({ callFrame, selfSize, children }: HeapNode, caller = callFrame): Cost[] {
  const owner = callFrame.url ? callFrame : caller;
  return [[owner, selfSize], ...children.flatMap((child) => collectHeapCosts(child, owner))];
}

/** Returns a function that maps a call frame in the built site to its source file, relative to the repository. */
function createSourceResolver(siteDirectory: string): (frame: CallFrame) => string {
  const maps = new Map<string, SourceMap>();
  return ({ url, lineNumber, columnNumber }) => {
    if (!url.includes('/assets/')) return '(browser)';
    const path = join(siteDirectory, `${new URL(url).pathname}.map`);
    if (!existsSync(path)) return url;
    const map = maps.getOrInsertComputed(path, () => new SourceMap(JSON.parse(readFileSync(path, 'utf8'))));
    const entry = map.findEntry(lineNumber, columnNumber);
    return 'originalSource' in entry
      ? relative(REPOSITORY_DIRECTORY, resolve(siteDirectory, 'assets', entry.originalSource))
      : url;
  };
}

function getTopEntries(costs: Cost[], frameCount: number, getName: (frame: CallFrame) => string): Profile['files'] {
  const sums = new Map<string, number>();
  for (const [frame, amount] of costs) sums.set(getName(frame), (sums.get(getName(frame)) ?? 0) + amount / frameCount);
  return [...sums]
    .filter(([, amount]) => amount >= 0.5)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_ENTRY_COUNT);
}

/** Exposes the methods of a `Profiler` to the page, as globals. */
export async function attachProfiler(page: Page, siteDirectory: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const resolveSource = createSourceResolver(siteDirectory);

  async function stopAndCollectCosts(kind: ProfileKind): Promise<Cost[]> {
    if (kind === 'allocation') return collectHeapCosts((await session.send('HeapProfiler.stopSampling')).profile.head);
    const { nodes, samples = [], startTime, endTime } = (await session.send('Profiler.stop')).profile;
    return nodes.map(({ callFrame, hitCount = 0 }) => [callFrame, (hitCount * (endTime - startTime)) / samples.length]);
  }

  const profiler: Profiler = {
    async startProfile(kind) {
      if (kind === 'allocation') {
        return session.send('HeapProfiler.startSampling', {
          samplingInterval: 256,
          includeObjectsCollectedByMajorGC: true,
          includeObjectsCollectedByMinorGC: true,
        });
      }
      await session.send('Profiler.enable');
      await session.send('Profiler.setSamplingInterval', { interval: 200 });
      return session.send('Profiler.start');
    },
    async stopProfile(kind, frameCount) {
      const costs = await stopAndCollectCosts(kind);
      const functions = getTopEntries(costs, frameCount, (frame) => `${resolveSource(frame)} ${frame.functionName}`);
      return { kind, files: getTopEntries(costs, frameCount, resolveSource), functions };
    },
  };
  for (const [name, call] of Object.entries(profiler)) await page.exposeFunction(name, call);
}
