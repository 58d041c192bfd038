import type { LodMeasurement } from '../baseline/asset.ts';
import type { Profile } from '../measure/profiler.ts';
import type { Summary } from '../measure/timing.ts';
import type { FrameRow, Results } from './results.ts';

export const formatInteger = (value: number) => Math.round(value).toLocaleString('en-US');
export const formatDecimal = (value: number) =>
  value >= 100 ? formatInteger(value) : value.toFixed(value >= 10 ? 1 : 2);
const formatMegabytes = (bytes: number | null) => (bytes === null ? '' : (bytes / 1e6).toFixed(1));
const formatSummary = (summary: Summary | null) =>
  summary ? `${formatDecimal(summary.median)} / ${formatDecimal(summary.p99)}` : '';

export const formatScenario = ({ count, view, shadows }: FrameRow) =>
  `${formatInteger(count)}, ${view}${shadows ? ', shadows' : ''}`;

/** Formats a Markdown table, with cells padded so that it also aligns in a terminal. */
function formatTable(title: string, rows: Record<string, string>[]): string {
  if (rows.length === 0) return '';
  const columns = Object.keys(rows[0]);
  const widths = columns.map((column) => Math.max(3, column.length, ...rows.map((row) => row[column].length)));
  const formatRow = (cells: string[]) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |\n`;
  const body = rows.map((row) => columns.map((column) => row[column]));
  return `${title}\n\n${[columns, widths.map((width) => '-'.repeat(width)), ...body].map(formatRow).join('')}\n`;
}

function formatFrameTable({ frames }: Results): string {
  const scenarios = frames.map(formatScenario);
  const sortedRows = frames.toSorted(
    (a, b) =>
      a.count - b.count ||
      scenarios.indexOf(formatScenario(a)) - scenarios.indexOf(formatScenario(b)) ||
      a.match.localeCompare(b.match),
  );
  return formatTable(
    'Frame times in ms: median / 99th percentile',
    sortedRows.map((row) => ({
      Scene: formatScenario(row),
      Implementation: row.label,
      CPU: formatSummary(row.cpu),
      GPU: formatSummary(row.gpu),
      Frame: formatSummary(row.frame),
      Overlapped: formatDecimal(row.overlapped),
      'Draw calls': formatInteger(row.drawCallCount),
      Triangles: formatInteger(row.triangleCount),
      'GPU MB': formatMegabytes(row.gpuBytes),
      'Heap MB': formatMegabytes(row.heapBytes),
      Frames: formatInteger(row.frameCount),
    })),
  );
}

function formatPhaseTable({ frames }: Results): string {
  return formatTable(
    "Parka's median CPU time in ms. The systems are included in update, and batchViews in render",
    frames
      .filter(({ phaseTimes }) => 'update' in phaseTimes)
      .map((row) => ({
        Scene: formatScenario(row),
        Implementation: row.label,
        ...Object.fromEntries(Object.entries(row.phaseTimes).map(([name, time]) => [name, formatDecimal(time)])),
      })),
  );
}

function formatLodTable({ baseline, frames }: Results): string {
  function formatMeanTriangleCount(screenHeight: number): string {
    const lods = frames.flatMap(({ lodStats = [] }) => lodStats.filter(({ pixels }) => pixels === screenHeight));
    const getTotal = (field: 'triangles' | 'characters') => lods.reduce((sum, lod) => sum + lod[field], 0);
    return getTotal('characters') > 0 ? formatInteger(getTotal('triangles') / getTotal('characters')) : '';
  }
  const formatMeasurement = ({ triangleCount, pixelError }: LodMeasurement) =>
    `${formatInteger(triangleCount)} (${pixelError.toFixed(1)})`;
  return formatTable(
    `LODs of ${baseline?.outfit.join(', ')}: triangles (pixel error)`,
    (baseline?.lodComparisons ?? []).slice(1).map(({ screenHeight, source, parka, error, triangles }) => ({
      Pixels: formatInteger(screenHeight),
      Source: formatMeasurement(source),
      Parka: formatMeasurement(parka),
      'Parka, crowd mean': formatMeanTriangleCount(screenHeight),
      'Baseline, same error': formatMeasurement(error),
      'Baseline, same triangles': formatMeasurement(triangles),
    })),
  );
}

function formatMixerTable({ mixers }: Results): string {
  return formatTable(
    'Animation, CPU only',
    mixers.map(({ name, characterCount, median }) => ({
      Method: name,
      Characters: formatInteger(characterCount),
      'Median ms': formatDecimal(median),
      'Relative time': formatDecimal(median / mixers[0].median),
    })),
  );
}

function formatApiTable({ api }: Results): string {
  return formatTable(
    'API calls, in total ms for the listed number of calls',
    api.map(({ name, characterCount, callCount, first, median, update }) => ({
      Characters: formatInteger(characterCount),
      Operation: name,
      Calls: formatInteger(callCount),
      First: formatDecimal(first),
      Median: formatDecimal(median),
      'Next update': update === undefined ? '' : formatDecimal(update),
    })),
  );
}

function formatMemoryTable({ memory }: Results): string {
  return formatTable(
    'Memory, in bytes per character',
    memory.map(({ heapBytesPerCharacter: heap, bitecsBytesPerCharacter: bitecs, ...row }) => ({
      Characters: formatInteger(row.characterCount),
      Appearance: row.variant,
      'Parka heap': heap === null || bitecs === null ? '' : formatInteger(heap - bitecs),
      'bitecs heap': bitecs === null ? '' : formatInteger(bitecs),
      GPU: formatInteger(row.gpuBytesPerCharacter),
      'Wardrobe, GPU MB': formatMegabytes(row.wardrobeGpuBytes),
    })),
  );
}

function formatProfileTables(title: string, profile: Profile | undefined): string {
  if (!profile) return '';
  const unit = profile.kind === 'cpu' ? 'µs per frame' : 'Bytes per frame';
  const createRows = (entries: Profile['files']) =>
    entries.map(([name, amount]) => ({ Source: name, [unit]: formatInteger(amount) }));
  return (
    formatTable(`${title}, by file`, createRows(profile.files)) +
    formatTable(`${title}, by function`, createRows(profile.functions))
  );
}

export function formatResults(results: Results): string {
  const { options, frames, machine, failures } = results;
  const { modelUrls, width, height, dry } = options;
  return [
    `${modelUrls.join(', ')} at ${width} × ${height}${dry ? ', with no draw calls' : ''}\n`,
    `${machine.gpu}\n${machine.coreCount} cores, ${machine.browser}\n\n`,
    formatFrameTable(results),
    formatPhaseTable(results),
    formatLodTable(results),
    ...frames.map((row) => formatProfileTables(`${row.label}: ${formatScenario(row)}`, row.profile)),
    formatProfileTables("Parka's allocations at 10,000 with shadows", results.allocation),
    formatMixerTable(results),
    formatApiTable(results),
    formatMemoryTable(results),
    ...failures.map((failure) => `Failed: ${failure}\n`),
  ].join('');
}
