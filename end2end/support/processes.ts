import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The directory of Cargo's debug build. */
export const buildDirectory = join(
  process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target"),
  "debug",
);

/** The `skillshelf` binary under test. */
export const binaryPath = process.env.SKILLSHELF_BINARY ?? join(buildDirectory, "skillshelf");

/** Spawns `program` with `args` and `env`, and waits for the first line of its stdout. */
export async function startProcess(program: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(program, args, { env });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  for await (const firstLine of createInterface(child.stdout)) {
    return { child, firstLine, getStderr: () => stderr };
  }
  throw new Error(`${program} exited with an empty stdout. Its stderr: ${stderr}`);
}

/** Calls `requestExit`, which sends SIGKILL by default, and waits until `child` has exited. */
export async function stopProcess(
  child: ChildProcess,
  requestExit: () => void = () => child.kill("SIGKILL"),
) {
  const exited = once(child, "exit");
  requestExit();
  await exited;
}
