import { BufferAttribute, BufferGeometry, Vector2 } from 'three';

/** The vertex spacing of the outermost ring, in meters. */
export const COARSEST_RING_SPACING = 0.25;
/** Added to the coordinate of a grid line that moves with the ring inside it. */
export const INNER_RING_FLAG = 0.25;
/** Triangles are ordered in strips of this many columns, so that a row's vertices stay in the post-transform cache. */
const STRIP_WIDTH = 7;

/** Returns the finest ring's vertex spacing in meters, and the number of cells from a ring's center to its edge. */
export function computeGridParams(detail: number): Vector2 {
  return new Vector2(1 / 32 / detail, Math.max(56 * detail, 16));
}

/** Creates a geometry clipmap of nested square rings, with vertices as `snowComputeRingPosition` reads them. */
export function createRingGeometry({ x: finestSpacing, y: ringRadius }: Vector2): BufferGeometry {
  const holeRadius = ringRadius / 2;
  // The lines that bound the hole are doubled. One copy moves with the inner ring, so on one side of the hole the cell
  // between the copies is degenerate, and on the other it fills the gap.
  const ringLines = [
    ...createRange(-ringRadius, -holeRadius),
    ...createRange(-holeRadius, holeRadius).map((line) => line + INNER_RING_FLAG),
    ...createRange(holeRadius + 1, ringRadius),
  ];
  const isInHole = (line: number) => !Number.isInteger(line) && line < holeRadius;

  const positions: number[] = [];
  const indices: number[] = [];
  for (let ring = 0; finestSpacing * 2 ** ring <= COARSEST_RING_SPACING; ring++) {
    const lines = ring === 0 ? createRange(-ringRadius, ringRadius) : ringLines;
    const cellCount = lines.length - 1;
    const vertexIndices = new Int32Array(lines.length ** 2).fill(-1);
    const getVertex = (column: number, row: number) => {
      const key = row * lines.length + column;
      if (vertexIndices[key] < 0) vertexIndices[key] = positions.push(lines[column], ring, lines[row]) / 3 - 1;
      return vertexIndices[key];
    };
    for (let firstColumn = 0; firstColumn < cellCount; firstColumn += STRIP_WIDTH) {
      for (let row = 0; row < cellCount; row++) {
        for (let column = firstColumn; column < Math.min(firstColumn + STRIP_WIDTH, cellCount); column++) {
          if (isInHole(lines[column]) && isInHole(lines[row])) continue;
          const a = getVertex(column, row);
          const d = getVertex(column + 1, row + 1);
          indices.push(a, getVertex(column, row + 1), d, a, d, getVertex(column + 1, row));
        }
      }
    }
  }

  const position = new BufferAttribute(new Float32Array(positions), 3);
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(new Uint32Array(indices), 1));
  // Without a normal attribute, three would use flat shading. The shader replaces its values.
  return geometry.setAttribute('position', position).setAttribute('normal', position);
}

function createRange(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}
