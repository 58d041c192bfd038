type TimeStamp = (label: string, start: number, end: number, track: string, group: string) => void;

/**
 * Records a span on `track` of the Parka group in Chrome's Performance panel. `start` and `end` are values of
 * `performance.now()`. Returns `end`.
 */
export function endSpan(label: string, track: string, start: number, end = performance.now()): number {
  (console.timeStamp as TimeStamp | undefined)?.(label, start, end, track, 'Parka');
  return end;
}
