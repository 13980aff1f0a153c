import { type ChildProcess, execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { type Files, writeFiles } from "./files.ts";
import { createGitHubProxy, GitHubFaults } from "./github-proxy.ts";
import { closeServer, listenOnLoopback } from "./http.ts";
import { buildDirectory, startProcess, stopProcess } from "./processes.ts";

/** The mock GitHub from `crates/testkit`, running as a subprocess behind a proxy. */
export class MockGitHub {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
    private readonly root: string,
    private readonly proxy: Server,
    readonly faults: GitHubFaults,
  ) {}

  static async start(): Promise<MockGitHub> {
    const { child, firstLine } = await startProcess(
      join(buildDirectory, "examples/github"),
      [],
      process.env,
    );
    const { url, root } = JSON.parse(firstLine);
    const faults = new GitHubFaults();
    const proxy = createGitHubProxy(url, faults);
    return new MockGitHub(child, await listenOnLoopback(proxy), root, proxy, faults);
  }

  /**
   * Removes `removedPaths` from `repository`, which has the form `owner/name`, and commits `files`.
   * Returns the SHA.
   */
  commit(repository: string, files: Files, removedPaths: string[] = []): string {
    const cwd = join(this.root, repository);
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const runGit = (...args: string[]) => execFileSync("git", args, { cwd, env, encoding: "utf8" });
    for (const path of removedPaths) rmSync(join(cwd, path), { recursive: true });
    writeFiles(cwd, files);
    runGit("-c", "init.defaultBranch=main", "init", "--quiet");
    runGit("add", "--all");
    runGit("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change");
    return runGit("rev-parse", "HEAD").trim();
  }

  stop(): Promise<void> {
    closeServer(this.proxy);
    return stopProcess(this.child, () => this.child.stdin?.end());
  }
}
