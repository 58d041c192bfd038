import type { FrameRow, Results } from './results.ts';
import { formatDecimal, formatScenario } from './tables.ts';

const WIDTH = 760;
const LABEL_WIDTH = 250;
const MAX_BAR_WIDTH = 440;
const ROW_HEIGHT = 20;
const COLORS = { parka: ['#1d5fc4', '#86b4f5'], baseline: ['#5b626b', '#b9bfc7'] };

const createText = (x: number, y: number, content: string, attributes = '') =>
  `<text x="${x}" y="${y}"${attributes}>${content}</text>`;
const createBar = (x: number, y: number, width: number, fill: string) =>
  `<rect x="${x}" y="${y - 11}" width="${width.toFixed(1)}" height="14" fill="${fill}"/>`;

function createPanel(rows: FrameRow[], top: number): string[] {
  const scale = MAX_BAR_WIDTH / Math.max(...rows.map(({ frame }) => frame.median));
  const bars = rows
    .toSorted((a, b) => a.frame.median - b.frame.median)
    .flatMap(({ label, implementation, cpu, frame }, i) => {
      const y = top + (i + 1) * ROW_HEIGHT;
      const [dark, light] = COLORS[implementation === 'parka' ? 'parka' : 'baseline'];
      return [
        createText(LABEL_WIDTH - 8, y, label, ' text-anchor="end"'),
        createBar(LABEL_WIDTH, y, frame.median * scale, light),
        createBar(LABEL_WIDTH, y, cpu.median * scale, dark),
        createText(Math.round(LABEL_WIDTH + frame.median * scale + 6), y, formatDecimal(frame.median)),
      ];
    });
  return [createText(16, top, `${formatScenario(rows[0])} view`, ' font-weight="bold"'), ...bars];
}

/** Returns an SVG chart of median frame times, with a separately scaled panel for each character count. */
export function createChart({ frames, options }: Results): string {
  const chartRows = frames.filter(
    ({ implementation, view, shadows }) =>
      implementation !== 'empty' && view === frames[0].view && shadows === frames[0].shadows,
  );
  const title = `Median frame time in ms at ${options.width} × ${options.height}. The dark part is CPU time.`;
  const elements = [createText(16, 26, title, ' font-size="15"')];
  let top = 60;
  for (const count of [...new Set(chartRows.map((row) => row.count))].sort((a, b) => a - b)) {
    const rows = chartRows.filter((row) => row.count === count);
    elements.push(...createPanel(rows, top));
    top += (rows.length + 2) * ROW_HEIGHT;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${top - ROW_HEIGHT}" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328" role="img">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...elements,
    '</svg>\n',
  ].join('\n');
}
