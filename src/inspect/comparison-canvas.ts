import { BACKGROUND_GRAY, isCovered, type RgbImage } from './compare.ts';
import { formatCount, formatTriangleRatio } from './format-report.ts';
import type { LevelReport, Measurement } from './types.ts';

/** The measurements and images of one LOD. */
export interface LodComparison {
  report: LevelReport;
  referenceImage: RgbImage;
  lodImage: RgbImage;
  /** The baseline whose triangle count is closest to the LOD's. */
  baseline: Measurement;
  baselineImage: RgbImage;
}

/** Three captioned images side by side, with the same crop and magnification. */
interface Panel {
  cells: { image: RgbImage; caption: string[] }[];
  crop: { left: number; top: number; width: number; height: number };
  magnification: number;
  cellWidth: number;
  width: number;
  height: number;
}

const PANELS_PER_ROW = 3;
/** In pixels. An image is magnified by the largest integer factor that keeps it within `MAX_MAGNIFIED_SIZE`. */
const MAX_MAGNIFIED_SIZE = 480;
const MIN_CELL_WIDTH = 230;
const PADDING = 20;
const LINE_HEIGHT = 20;
const CAPTION_HEIGHT = 5 * LINE_HEIGHT;
const FONT = '14px sans-serif';

/** Draws one panel per LOD. */
export function drawComparisonCanvas(comparisons: LodComparison[], sourceTriangleCount: number): HTMLCanvasElement {
  const panels = comparisons.map((comparison) => layOutPanel(comparison, sourceTriangleCount));
  const rows = Array.from({ length: Math.ceil(panels.length / PANELS_PER_ROW) }, (_, i) =>
    panels.slice(i * PANELS_PER_ROW, (i + 1) * PANELS_PER_ROW),
  );
  const rowHeights = rows.map((row) => Math.max(...row.map(({ height }) => height)) + PADDING);

  const canvas = document.createElement('canvas');
  canvas.width = Math.max(...rows.map((row) => row.reduce((sum, { width }) => sum + width, 0)));
  canvas.height = rowHeights.reduce((sum, height) => sum + height);
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.fillStyle = `rgb(${BACKGROUND_GRAY} ${BACKGROUND_GRAY} ${BACKGROUND_GRAY})`;
  context.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { imageSmoothingEnabled: false, fillStyle: 'white', textAlign: 'center' });

  let bottom = 0;
  for (const [i, row] of rows.entries()) {
    bottom += rowHeights[i];
    let left = 0;
    for (const panel of row) {
      drawPanel(context, panel, left, bottom);
      left += panel.width;
    }
  }
  return canvas;
}

function layOutPanel(
  { report, referenceImage, lodImage, baseline, baselineImage }: LodComparison,
  sourceTriangleCount: number,
): Panel {
  const crop = computeCrop([referenceImage, lodImage, baselineImage]);
  const magnification = Math.max(1, Math.floor(MAX_MAGNIFIED_SIZE / Math.max(crop.width, crop.height)));
  const formatTriangles = (count: number) => `${formatCount(count)} triangles`;
  const formatError = ({ pixelError }: Measurement) => `pixel error ${pixelError.toFixed(1)}`;
  const cells = [
    {
      image: referenceImage,
      caption: [`Source at ${report.pixels} px, ×${magnification}`, formatTriangles(sourceTriangleCount)],
    },
    {
      image: lodImage,
      caption: [
        'Parka',
        formatTriangles(report.triangles),
        `${formatError(report)}, color shift ${report.colorShift.toFixed(1)}`,
        `${formatTriangleRatio(report, sourceTriangleCount)} times fewer than baseline`,
      ],
    },
    {
      image: baselineImage,
      caption: ['meshoptimizer baseline', formatTriangles(baseline.triangles), formatError(baseline)],
    },
  ];
  const cellWidth = Math.max(crop.width * magnification, MIN_CELL_WIDTH);
  const width = cells.length * cellWidth + 2 * PADDING;
  return { cells, crop, magnification, cellWidth, width, height: crop.height * magnification + CAPTION_HEIGHT };
}

function drawPanel(context: CanvasRenderingContext2D, panel: Panel, left: number, bottom: number): void {
  const { cells, crop, magnification, cellWidth } = panel;
  const [width, height] = [crop.width * magnification, crop.height * magnification];
  for (const [i, { image, caption }] of cells.entries()) {
    const centerX = Math.round(left + PADDING + (i + 0.5) * cellWidth);
    const [x, y] = [centerX - (width >> 1), bottom - panel.height];
    context.drawImage(toCanvas(image), crop.left, crop.top, crop.width, crop.height, x, y, width, height);
    for (const [lineIndex, line] of caption.entries()) {
      context.font = lineIndex === 0 ? `bold ${FONT}` : FONT;
      context.fillText(line, centerX, bottom - CAPTION_HEIGHT + (lineIndex + 1) * LINE_HEIGHT);
    }
  }
}

/** Returns the bounding rectangle of the covered pixels of all `images`, with a border of one pixel. */
function computeCrop(images: RgbImage[]): Panel['crop'] {
  const { size } = images[0];
  let [left, top, right, bottom] = [size / 2, size / 2, size / 2, size / 2];
  for (const { rgb } of images) {
    for (let pixel = 0; pixel < size * size; pixel++) {
      if (!isCovered(rgb, pixel * 3)) continue;
      const [x, y] = [pixel % size, Math.floor(pixel / size)];
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
    }
  }
  return { left: left - 1, top: top - 1, width: right - left + 3, height: bottom - top + 3 };
}

function toCanvas({ size, rgb }: RgbImage): OffscreenCanvas {
  const image = new ImageData(size, size);
  for (let i = 0; i < image.data.length; i++) image.data[i] = i % 4 === 3 ? 255 : rgb[i - (i >> 2)];
  const canvas = new OffscreenCanvas(size, size);
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}
