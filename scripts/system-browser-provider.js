import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineBrowserProvider } from '@vitest/browser';
import { findBrowser } from './browser.js';

/** No first-run pages, telemetry, updates or other background requests; WebGL on a software driver; long scripts. */
const FIREFOX_PREFERENCES = {
  'app.normandy.enabled': false,
  'app.update.auto': false,
  'browser.aboutwelcome.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.preonboarding.enabled': false,
  'browser.region.update.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'browser.shell.checkDefaultBrowser': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.max_script_run_time': 0,
  'dom.push.connection.enabled': false,
  'extensions.update.enabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.forceResolve': '127.0.0.1',
  'toolkit.telemetry.enabled': false,
  'webgl.force-enabled': true,
};

/** For each browser, prepares an empty profile directory and returns the command-line arguments that use it. */
const PROFILE_SETUP = {
  firefox(profileDirectory) {
    const lines = Object.entries(FIREFOX_PREFERENCES).map(
      (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});`,
    );
    writeFileSync(join(profileDirectory, 'user.js'), lines.join('\n'));
    return ['--no-remote', '--profile', profileDirectory];
  },
  webkit: () => ['--private'],
};

/** Opens `url` in the system's 'firefox' or 'webkit', which need an X display. Returns a function that closes it. */
export async function openSystemBrowser(name, url) {
  const executable = findBrowser(name);
  if (!executable) throw new Error(`${name} is not installed. Run \`node scripts/install.js --all-browsers\`.`);
  const profileDirectory = mkdtempSync(join(tmpdir(), `parka-${name}-`));
  const child = spawn(executable, [...PROFILE_SETUP[name](profileDirectory), url], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  await once(child, 'spawn');
  return async () => {
    child.kill();
    await exited;
    rmSync(profileDirectory, { recursive: true, maxRetries: 5 });
  };
}

/**
 * A Vitest browser provider for the system's Firefox and WebKitGTK. Playwright drives only its own patched builds of
 * these. The tests need no automation: the page runs them and reports over Vitest's WebSocket.
 */
export const systemBrowser = () =>
  defineBrowserProvider({
    name: 'system',
    supportedBrowser: Object.keys(PROFILE_SETUP),
    providerFactory(project) {
      // Vitest resizes the window before each file. The tests size their own canvases.
      project.browser.registerCommand('__vitest_viewport', () => {});
      let closeBrowser;
      return {
        name: 'system',
        supportsParallelism: false,
        getCommandsContext: () => ({}),
        async openPage(_sessionId, url) {
          closeBrowser = await openSystemBrowser(project.config.browser.name, url);
        },
        async close() {
          await closeBrowser?.();
          closeBrowser = undefined;
        },
      };
    },
  });
