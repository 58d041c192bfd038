import { join } from 'node:path';
import { rolldown } from 'rolldown';

/**
 * A Vite plugin that inlines the bake worker as one script, as the library's build does. The development server would
 * instead send each worker of each bake about a hundred modules, which takes longer than a small bake.
 */
export const bundledWorker = () => ({
  name: 'parka:bundled-worker',
  enforce: 'pre',
  load: {
    filter: { id: /src\/workers\/inline-worker\.ts$/ },
    async handler(id) {
      await using bundle = await rolldown({ input: join(id, '../worker.ts'), platform: 'browser' });
      const { output } = await bundle.generate({ codeSplitting: false });
      for (const file of await bundle.watchFiles) this.addWatchFile(file);
      return `const url = URL.createObjectURL(new Blob([${JSON.stringify(output[0].code)}], { type: 'text/javascript' }));
        export function InlineWorker(options) { return new Worker(url, { ...options, type: 'module' }); }`;
    },
  },
});
