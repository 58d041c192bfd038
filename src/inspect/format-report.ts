import type { LevelReport, Measurement, Report } from './types.ts';

type Row = (string | number)[];

const MEASUREMENT_HEADINGS = ['Height, pixels', 'Triangles', 'Pixel error', 'Color shift', 'Local error'];

export const formatCount = (count: number): string => count.toLocaleString('en');

/** Formats the ratio of the baseline's triangles to the LOD's at equal error, such as "4.1" or "over 14". */
export function formatTriangleRatio({ triangles, plainTriangles }: LevelReport, sourceTriangleCount: number): string {
  const ratio = (plainTriangles ?? sourceTriangleCount) / triangles;
  return `${plainTriangles === null ? 'over ' : ''}${ratio.toFixed(ratio < 10 ? 1 : 0)}`;
}

const formatMeasurement = ({ pixels, triangles, pixelError, colorShift, localError }: Measurement): Row => [
  pixels,
  formatCount(triangles),
  pixelError.toFixed(2),
  colorShift.toFixed(2),
  localError.toFixed(1),
];

/** Returns a titled Markdown table, or an empty string if there are no rows. */
function formatTable(title: string, headings: string[], rows: Row[]): string {
  if (rows.length === 0) return '';
  const lines = [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  return `${title}\n\n${lines.join('\n')}`;
}

/**
 * Formats the measurements of a report as Markdown tables.
 *
 * @param report The result of `inspect`. Its `sheet` is not used.
 */
export function formatReport(report: Omit<Report, 'sheet'>): string {
  const { outfit, order, sourceTriangles, levels, zoom, switches, steps } = report;
  const stepHeights = steps[0]?.levels.map(({ pixels }) => pixels) ?? [];
  const fullBake = { without: 'none', levels: levels.filter(({ pixels }) => stepHeights.includes(pixels)) };
  const sections = [
    `Order, from the skin outward: ${order.join(', ')}`,
    `Outfit: ${outfit.join(', ')} (${formatCount(sourceTriangles)} triangles)`,
    formatTable(
      'LODs',
      [...MEASUREMENT_HEADINGS, 'Pixel error of the source', 'Baseline triangles ÷ LOD triangles'],
      levels.map((level) => [
        ...formatMeasurement(level),
        level.stockError.toFixed(2),
        formatTriangleRatio(level, sourceTriangles),
      ]),
    ),
    formatTable('Zoom', MEASUREMENT_HEADINGS, zoom.map(formatMeasurement)),
    formatTable(
      'Switches',
      [
        'Height, pixels',
        'Pixel error between the LODs',
        'Color shift',
        'Local error',
        'Pixel error between two frames',
      ],
      switches.map(({ pixels, pixelError, colorShift, localError, frameError }) => [
        pixels,
        pixelError.toFixed(2),
        colorShift.toFixed(2),
        localError.toFixed(1),
        frameError.toFixed(2),
      ]),
    ),
    formatTable(
      'Bake steps: pixel error (triangles)',
      ['Disabled step', ...stepHeights.map((height) => `${height} px`)],
      (steps.length ? [fullBake, ...steps] : []).map((step) => [
        step.without,
        ...step.levels.map(({ pixelError, triangles }) => `${pixelError.toFixed(1)} (${formatCount(triangles)})`),
      ]),
    ),
  ];
  return sections.filter(Boolean).join('\n\n');
}
