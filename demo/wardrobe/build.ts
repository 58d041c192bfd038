// Builds public/wardrobe.glb, unless it is newer than all of its inputs.
import { mkdirSync, renameSync } from 'node:fs';
import { isStale, resolveDemoPath } from './staleness.ts';

if (isStale('public/wardrobe.glb', ['wardrobe/*.ts', 'src/{outfits,credits,random}.ts', '../package-lock.json'])) {
  console.log('Building the wardrobe…');
  const { writeGlb } = await import('./write-glb.ts');
  mkdirSync(resolveDemoPath('public'), { recursive: true });
  // Write and then rename, so that an interrupted build never leaves a partial wardrobe.glb.
  const temporaryPath = resolveDemoPath(`public/${process.pid}.glb`);
  await writeGlb(temporaryPath);
  renameSync(temporaryPath, resolveDemoPath('public/wardrobe.glb'));
}
