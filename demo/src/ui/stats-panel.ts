import type { Settings } from '../settings.ts';
import { countTriangles, getSystemTimes, type View } from '../views/view.ts';
import { formatInteger, formatLabel, getElement } from './dom.ts';

const REFRESH_INTERVAL_MILLISECONDS = 500;

function fillTable(id: string, rows: string[][]): void {
  const body = getElement<HTMLTableElement>(id).tBodies[0];
  body.replaceChildren();
  for (const cells of rows) {
    const row = body.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
}

/** Shows the summary counters and the timing tables. Times are means over each refresh interval. */
export function createStatsPanel(settings: Readonly<Settings>) {
  /** Milliseconds by system, summed since the last refresh. */
  const totalTimes = new Map<string, number>();
  let [frameCount, elapsedSeconds, lastRefreshTime] = [0, 0, 0];

  function accumulateTimes(view: View): void {
    const { crowd, snow } = view;
    const gpuTimes = { 'Crowd, on the GPU': crowd.stats.gpu, 'Snow, on the GPU': snow?.stats.gpu };
    for (const [name, milliseconds] of Object.entries({ ...getSystemTimes(view), ...gpuTimes })) {
      if (typeof milliseconds === 'number') totalTimes.set(name, (totalTimes.get(name) ?? 0) + milliseconds);
    }
  }

  function refreshPanel({ crowd, snow }: View): void {
    const triangleCount = countTriangles(crowd);
    const frameRate = elapsedSeconds && frameCount / elapsedSeconds;
    const parkaSystems = Object.keys({ ...crowd.stats.cpu, ...snow?.stats.cpu });
    const parkaTime = parkaSystems.reduce((sum, name) => sum + (totalTimes.get(name) ?? 0), 0);
    getElement('character-count').textContent = formatInteger(crowd.count);
    getElement('triangle-count').textContent =
      triangleCount < 1e6 ? formatInteger(triangleCount) : `${(triangleCount / 1e6).toFixed(1)} M`;
    getElement('frame-rate').textContent = frameRate.toFixed(frameRate < 10 ? 1 : 0);
    getElement('cpu-time').textContent = (parkaTime / frameCount).toFixed(1);
    if (!settings.stats) return;
    fillTable(
      'system-stats',
      [...totalTimes].map(([name, total]) => [formatLabel(name), (total / frameCount).toFixed(2)]),
    );
    fillTable(
      'lod-stats',
      crowd.stats.levels.map((lod) => [
        Number.isFinite(lod.pixels) ? `${lod.pixels} px` : 'Source',
        ...[lod.characters, lod.triangles, lod.draws].map(formatInteger),
      ]),
    );
  }

  return {
    /** Call after each frame, with its duration in seconds. */
    update(view: View, dt: number): void {
      frameCount++;
      elapsedSeconds += dt;
      accumulateTimes(view);
      if (performance.now() - lastRefreshTime < REFRESH_INTERVAL_MILLISECONDS) return;
      refreshPanel(view);
      totalTimes.clear();
      [frameCount, elapsedSeconds, lastRefreshTime] = [0, 0, performance.now()];
    },
  };
}
