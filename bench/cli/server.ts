import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type Connect, preview } from 'vite';

interface Server extends AsyncDisposable {
  url: string;
  /** Resolves when the page has finished, to its failure messages or an empty string. */
  done: Promise<string>;
}

/** Serves a built site on localhost. Prints the page's log, and writes the files that it posts to `outputDirectory`. */
export async function startServer(siteDirectory: string, outputDirectory: string): Promise<Server> {
  const { promise: done, resolve: resolveDone } = Promise.withResolvers<string>();
  const handlePost: Connect.NextHandleFunction = async (request, response, next) => {
    if (request.method !== 'POST') return next();
    const body = await buffer(request);
    if (request.url === '/log') console.log(body.toString());
    else if (request.url === '/done') resolveDone(body.toString());
    else if (request.url?.startsWith('/out/')) writeFileSync(join(outputDirectory, basename(request.url)), body);
    response.writeHead(204).end();
  };

  const server = await preview({
    configFile: false,
    appType: 'mpa',
    build: { outDir: siteDirectory },
    plugins: [{ name: 'results', configurePreviewServer: ({ middlewares }) => void middlewares.use(handlePost) }],
    preview: {
      port: 0,
      // Cross-origin isolation raises the resolution of `performance.now` to 5 µs.
      headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
    },
  });
  return { url: server.resolvedUrls?.local[0] ?? '', done, [Symbol.asyncDispose]: () => server.close() };
}
