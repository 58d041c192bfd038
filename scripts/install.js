// Usage: node scripts/install.js [--browser | --all-browsers]
// Installs the packages of every workspace if they are missing or older than the lockfile. --browser adds Chromium if
// there is none. --all-browsers adds Chromium, Firefox, WebKitGTK, Mesa and Xvfb with apt-get.
import { execSync, spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { parseArgs } from 'node:util';

const PORTABILITY_PACKAGES = 'firefox-esr webkit2gtk-driver xvfb xauth libgl1-mesa-dri libegl1 libgl1 libgles2 libpci3';

const { values } = parseArgs({ options: { browser: { type: 'boolean' }, 'all-browsers': { type: 'boolean' } } });

const runCommand = (command) => execSync(command, { stdio: ['ignore', 2, 2] });
const succeeds = (command) => spawnSync(command, { shell: true }).status === 0;
const getModifiedTime = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isRoot = process.getuid?.() === 0;

function getAptCommand(packages) {
  const aptGet = `${isRoot ? '' : 'sudo '}DEBIAN_FRONTEND=noninteractive apt-get -y -qq`;
  return `(${aptGet} update && ${aptGet} install --no-install-recommends ${packages})`;
}

process.chdir(`${import.meta.dirname}/..`);
if (
  !existsSync('node_modules/parka-demo') ||
  getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')
) {
  runCommand(
    'npm install --workspaces --include-workspace-root --include=dev --ignore-scripts --no-audit --no-fund --no-dry-run',
  );
}

if (values.browser || values['all-browsers']) {
  const { findBrowser } = await import('./browser.js');
  if (!findBrowser()) {
    runCommand(
      isRoot && succeeds('apt-get --version')
        ? `${getAptCommand('chromium')} || npx playwright install --with-deps chromium`
        : 'npx playwright install chromium',
    );
  }
}

if (values['all-browsers'] && !succeeds(`dpkg --status ${PORTABILITY_PACKAGES}`)) {
  runCommand(getAptCommand(PORTABILITY_PACKAGES));
}
