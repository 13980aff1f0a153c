import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Maps relative paths to file contents. */
export type Files = Record<string, string | Buffer>;

/** Writes `files` under `directory`. A file whose path ends in `.sh` is executable. */
export function writeFiles(directory: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content, { mode: path.endsWith(".sh") ? 0o755 : 0o644 });
  }
}

/** Returns `files` with `directory` prepended to each path. */
export function prefixPaths(directory: string, files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]),
  );
}
