import { existsSync, globSync } from 'node:fs';
import { chromium } from 'playwright';
import which from 'which';

const findOnPath = (...names) => names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

const FINDERS = {
  chromium: () =>
    process.env.CHROME_PATH ||
    findOnPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome') ||
    [chromium.executablePath()].find(existsSync),
  firefox: () => process.env.FIREFOX_PATH || findOnPath('firefox', 'firefox-esr'),
  webkit: () => process.env.WEBKIT_PATH || globSync('/usr/lib{,exec,/*-linux-gnu}/webkit{,2}gtk-*/MiniBrowser')[0],
};

/** Returns the executable of 'chromium', 'firefox' or 'webkit' (WebKitGTK's MiniBrowser), or undefined. */
export const findBrowser = (name = 'chromium') => FINDERS[name]();

const GPU_FLAGS = ['--enable-gpu', '--ignore-gpu-blocklist', '--disable-quic'];

/** Playwright launch options that run WebGL and WebGPU on SwiftShader, which gives the same images on any machine. */
export const softwareLaunch = () => ({
  executablePath: findBrowser(),
  args: [
    ...GPU_FLAGS,
    '--use-angle=swiftshader',
    '--enable-unsafe-swiftshader',
    '--enable-unsafe-webgpu',
    '--enable-features=Vulkan',
    '--use-vulkan=swiftshader',
    '--use-webgpu-adapter=swiftshader',
  ],
});

/**
 * Playwright launch options that run WebGL on Mesa's OpenGL ES, with a phone's limit of 4096 pixels for textures.
 * Unlike SwiftShader, Mesa validates shaders strictly and has a 16-bit `mediump`. It needs an X display.
 */
export const mesaLaunch = () => ({
  executablePath: findBrowser(),
  args: [
    ...GPU_FLAGS,
    '--use-gl=angle',
    '--use-angle=gles-egl',
    '--enable-angle-features=limitWebglMaxTextureSizeTo4096',
  ],
});
