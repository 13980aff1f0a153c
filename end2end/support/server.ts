import { type ChildProcess, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Files } from "./files.ts";
import { closeServer, listenOnLoopback } from "./http.ts";
import { createLoadBalancer } from "./load-balancer.ts";
import { binaryPath, startProcess, stopProcess } from "./processes.ts";

/**
 * Creates a PostgreSQL schema and picks a bucket prefix, and returns the variables that select them.
 * Returns `undefined` unless the tests run under `scripts/with-services`.
 */
function createSharedStores(): NodeJS.ProcessEnv | undefined {
  const { TEST_DATABASE_URL: databaseUrl, TEST_BUCKET: bucket } = process.env;
  if (!databaseUrl) return undefined;
  const name = `t${randomBytes(8).toString("hex")}`;
  execFileSync("psql", [databaseUrl, "--quiet", "--command", `CREATE SCHEMA ${name}`]);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => key.startsWith("AWS_"))),
    SKILLSHELF_DATABASE_URL: `${databaseUrl}?options=-csearch_path%3D${name}`,
    SKILLSHELF_STORAGE: `s3://${bucket}/${name}`,
  };
}

/** A server with empty stores. On PostgreSQL and S3, it is two replicas behind a load balancer. */
export class Server {
  url = "";
  firstRunLink = "";
  /** Matches the log warnings that a test causes on purpose. */
  expectedInLog = /$^/;
  private readonly dataDirectory = mkdtempSync(join(tmpdir(), "skillshelf-"));
  private readonly replicas: { child: ChildProcess; getStderr: () => string }[] = [];
  private readonly addresses: string[] = [];
  private readonly balancer = createLoadBalancer(this.addresses);
  private env: NodeJS.ProcessEnv = {};

  /** Starts a server that imports from `githubUrl`, with the additional variables in `extraEnv`. */
  static async start(githubUrl: string, extraEnv: NodeJS.ProcessEnv): Promise<Server> {
    const server = new Server();
    const sharedStoreEnv = createSharedStores();
    server.env = {
      SKILLSHELF_DATA_DIR: server.dataDirectory,
      SKILLSHELF_LISTEN: "127.0.0.1:0",
      SKILLSHELF_GITHUB_API_URL: `${githubUrl}/api`,
      SKILLSHELF_GITHUB_CODELOAD_URL: `${githubUrl}/codeload`,
      SKILLSHELF_GITHUB_RAW_URL: `${githubUrl}/raw`,
      ...(sharedStoreEnv && {
        ...sharedStoreEnv,
        SKILLSHELF_PUBLIC_URL: await listenOnLoopback(server.balancer),
      }),
      ...extraEnv,
    };
    await Promise.all(
      (sharedStoreEnv ? ["one", "two"] : [""]).map((subdirectory) =>
        server.startReplica(subdirectory),
      ),
    );
    return server;
  }

  /** Returns the logged panics, errors and warnings that `expectedInLog` does not match. */
  listUnexpectedLogLines(): string[] {
    const lines = this.replicas.flatMap(({ getStderr }) => getStderr().split("\n"));
    return lines.filter(
      (line) => /panic|ERROR|WARN|At .*\.rs/.test(line) && !this.expectedInLog.test(line),
    );
  }

  /** Creates the account Acme, and returns its owner `handle`. */
  createOwner(handle: string): User {
    return this.createUser("create-account", "--name", "Acme", "--handle", handle);
  }

  /** Adds the member `handle` to the account Acme. */
  createMember(handle: string): User {
    return this.createUser("add-member", "--account", "Acme", "--handle", handle);
  }

  async stop(): Promise<void> {
    closeServer(this.balancer);
    await Promise.all(this.replicas.map(({ child }) => stopProcess(child)));
    rmSync(this.dataDirectory, { recursive: true });
  }

  private async startReplica(subdirectory: string): Promise<void> {
    const env = { ...this.env, SKILLSHELF_DATA_DIR: join(this.dataDirectory, subdirectory) };
    const replica = await startProcess(binaryPath, ["serve"], env);
    const findAddress = () => /"address":"(.+?)"/.exec(replica.getStderr())?.[1];
    await expect.poll(findAddress).toBeDefined();
    this.replicas.push(replica);
    this.addresses.push(findAddress() ?? "");
    this.firstRunLink = replica.firstLine;
    this.url = new URL(replica.firstLine).origin;
  }

  private createUser(...args: string[]): User {
    const env = { ...this.env, SKILLSHELF_PUBLIC_URL: this.url };
    const created = JSON.parse(
      execFileSync(binaryPath, ["admin", ...args], { env, encoding: "utf8" }),
    );
    return new User(this.url, created.token, created.workspace, created.signInUrl);
  }
}

/** A REST client that is authenticated as one user. */
export class User {
  constructor(
    readonly serverUrl: string,
    readonly token: string,
    readonly workspace: string,
    readonly signInUrl: string,
  ) {}

  /** Sends `body` as JSON to `path` under `/api/v1`. Throws unless the status is a success. */
  async call(method: string, path: string, body?: unknown): Promise<Response> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const url = `${this.serverUrl}/api/v1${path}`;
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response;
  }

  /** Creates or replaces the skill `name` in `workspace`, with `files`. */
  async saveSkill(name: string, files: Files, workspace = this.workspace): Promise<void> {
    const path = `/workspaces/${workspace}/skills/${name}`;
    const current = await this.call("GET", path).then(
      (response) => response.json(),
      () => undefined,
    );
    const encodedFiles = Object.entries(files).map(([path, content]) => ({
      path,
      base64: Buffer.from(content).toString("base64"),
    }));
    await this.call("PUT", path, { files: encodedFiles, baseHash: current?.hash });
  }

  /** Returns the text of the file at `path` in the skill `name`. */
  async readFile(name: string, path: string): Promise<string> {
    const filePath = `/workspaces/${this.workspace}/skills/${name}/files/${path}`;
    return (await this.call("GET", filePath)).text();
  }

  /** Creates the team workspace `slug`, in which agents' writes need review. */
  async createWorkspace(slug: string): Promise<void> {
    await this.call("POST", "/workspaces", { slug });
  }

  /** Creates an agent token with write access to `workspace`, and returns its secret. */
  async createAgentToken(workspace = this.workspace): Promise<string> {
    const token = { name: "Test agent", access: "write" };
    return (await (await this.call("POST", `/workspaces/${workspace}/tokens`, token)).json()).token;
  }
}
