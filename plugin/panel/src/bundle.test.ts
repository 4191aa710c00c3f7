import type { Metafile } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';

const read = (path: string): Buffer => readFileSync(join(import.meta.dirname, '../..', path));

test('what every Superset page loads is under 60 KB gzipped, and holds no library', () => {
  const { outputs } = JSON.parse(read('node_modules/.loupe-bundle.json').toString()) as Metafile;
  const loaded = new Set(['loupe_superset/static/loupe.js']);
  for (const file of loaded) {
    for (const { path, kind } of outputs[file]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  expect([...loaded].reduce((size, file) => size + gzipSync(read(file)).length, 0)).toBeLessThan(60_000);
  const sources = [...loaded].flatMap((file) => Object.keys(outputs[file]?.inputs ?? {}));
  expect(sources).toContain('panel/src/start.ts');
  expect(sources.filter((source) => source.includes('node_modules'))).toEqual([]);
});
