import type { WebGLRenderer } from 'three';

export interface GpuTimer {
  /** Starts timing, unless the browser has no timer extension or another timer query is active. */
  begin(): void;
  end(): void;
  /** The duration of the latest span whose result is available, some frames later. Null until there is one. */
  readonly milliseconds: number | null;
  dispose(): void;
}

interface TimerExtension {
  readonly TIME_ELAPSED_EXT: number;
  readonly GPU_DISJOINT_EXT: number;
}

/** While this many queries await their results, new spans are not timed. */
const MAX_PENDING_QUERY_COUNT = 16;

/** Measures GPU time between `begin` and `end`, without blocking on a result. */
export function createGpuTimer(renderer: WebGLRenderer): GpuTimer {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const pendingQueries: WebGLQuery[] = [];
  const freeQueries: WebGLQuery[] = [];
  let extension: TimerExtension | null = null;
  let isRunning = false;

  /** Losing the context invalidates its queries and extensions. */
  function resetState(): void {
    pendingQueries.length = freeQueries.length = 0;
    extension = null;
    isRunning = false;
  }

  function readResults({ GPU_DISJOINT_EXT }: TimerExtension): void {
    while (pendingQueries.length > 0 && gl.getQueryParameter(pendingQueries[0], gl.QUERY_RESULT_AVAILABLE)) {
      const query = pendingQueries.shift() as WebGLQuery;
      if (!gl.getParameter(GPU_DISJOINT_EXT)) timer.milliseconds = gl.getQueryParameter(query, gl.QUERY_RESULT) / 1e6;
      freeQueries.push(query);
    }
  }

  const timer = {
    milliseconds: null as number | null,
    begin() {
      extension ??= gl.getExtension('EXT_disjoint_timer_query_webgl2');
      if (!extension || gl.getQuery(extension.TIME_ELAPSED_EXT, gl.CURRENT_QUERY)) return;
      readResults(extension);
      if (pendingQueries.length === MAX_PENDING_QUERY_COUNT) return;
      const query = freeQueries.pop() ?? gl.createQuery();
      gl.beginQuery(extension.TIME_ELAPSED_EXT, query);
      pendingQueries.push(query);
      isRunning = true;
    },
    end() {
      if (isRunning && extension) gl.endQuery(extension.TIME_ELAPSED_EXT);
      isRunning = false;
    },
    dispose() {
      timer.end();
      for (const query of [...pendingQueries, ...freeQueries]) gl.deleteQuery(query);
      renderer.domElement.removeEventListener('webglcontextlost', resetState);
      resetState();
    },
  };
  renderer.domElement.addEventListener('webglcontextlost', resetState);
  return timer;
}
