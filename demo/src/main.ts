import { startApp } from './app.ts';
import { isSoftwareRenderer } from './backend/backend.ts';
import { createBackend } from './backend/create-backend.ts';
import { loadDefaultCharacterSet } from './character-set.ts';
import { runFrameBenchmark } from './frame-benchmark.ts';
import { MOBILE_DEFAULTS, readSettings, SOFTWARE_DEFAULTS } from './settings.ts';
import { getElement, hideProgress, showNotice, showProgress } from './ui/dom.ts';

try {
  const backend = await createBackend(getElement<HTMLCanvasElement>('view'), readSettings());
  const isMobile = matchMedia('(pointer: coarse)').matches;
  const settings = readSettings(isSoftwareRenderer(backend) ? SOFTWARE_DEFAULTS : isMobile ? MOBILE_DEFAULTS : {});
  const characterSet = await loadDefaultCharacterSet(showProgress);
  await (settings.measure ? runFrameBenchmark : startApp)(backend, settings, characterSet);
} catch (error) {
  hideProgress();
  showNotice(`The demo could not start. ${(error as Error).message}`);
  console.error(error);
  if (readSettings().report) await fetch('done', { method: 'POST', body: String((error as Error).stack) });
}
