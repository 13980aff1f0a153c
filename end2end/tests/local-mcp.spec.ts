// `skillshelf mcp`, the stdio server that combines local skills with those of the server.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { ElicitResult } from "@modelcontextprotocol/client";
import { Agent, type Handshake, handshakes } from "../support/agent.ts";
import { closeServer, listenOnLoopback } from "../support/http.ts";
import { binaryPath } from "../support/processes.ts";
import { kitRepository, makeSkillMd } from "../support/skills.ts";
import { test as base, expect, expectAccessible, openPage } from "../support/test.ts";

/** A home directory that contains a project, in which the CLI runs. Paths are relative to `home`. */
class ClientHost {
  readonly agents: Agent[] = [];
  /** The message of each elicitation so far. */
  readonly elicitationMessages: string[] = [];

  constructor(
    readonly home: string,
    readonly env: Record<string, string>,
  ) {
    this.writeFile("project/.git/HEAD", "");
  }

  writeFile(path: string, text: string): void {
    mkdirSync(dirname(join(this.home, path)), { recursive: true });
    writeFileSync(join(this.home, path), text);
  }

  exists(path: string): boolean {
    return existsSync(join(this.home, path));
  }

  /** Runs the CLI with `args`. It is asynchronous because the load balancer runs in this process. */
  async runCli(...args: string[]): Promise<void> {
    await promisify(execFile)(binaryPath, args, this.getProcessOptions());
  }

  /**
   * Starts `skillshelf mcp` with `args`, and connects a client that responds to each elicitation
   * with `elicitResult`. Without `elicitResult`, the client does not support elicitation.
   */
  async startAgent(
    args: string[] = [],
    handshake?: Handshake,
    elicitResult?: ElicitResult,
  ): Promise<Agent> {
    const elicit = (message: string) => {
      this.elicitationMessages.push(message);
      return elicitResult ?? { action: "cancel" };
    };
    const program = { command: binaryPath, args: ["mcp", ...args], ...this.getProcessOptions() };
    const agent = await Agent.start(program, handshake, elicitResult && elicit);
    this.agents.push(agent);
    return agent;
  }

  private getProcessOptions() {
    return { cwd: join(this.home, "project"), env: { HOME: this.home, ...this.env } };
  }
}

const test = base.extend<{ host: ClientHost }>({
  host: async ({ ana, github }, use, info) => {
    const mockRegistry = createServer((request, response) => {
      const skill = {
        id: "acme/kit/debugging",
        name: "debugging",
        source: "acme/kit",
        installs: 1240,
      };
      response.statusCode = request.url?.includes("outage") ? 502 : 200;
      response.end(JSON.stringify({ skills: [skill] }));
    });
    const host = new ClientHost(info.outputPath("home"), {
      SKILLSHELF_URL: ana.serverUrl,
      SKILLSHELF_TOKEN: await ana.createAgentToken(),
      SKILLS_API_URL: await listenOnLoopback(mockRegistry),
      SKILLSHELF_GITHUB_API_URL: `${github.url}/api`,
      SKILLSHELF_GITHUB_CODELOAD_URL: `${github.url}/codeload`,
      SKILLSHELF_GITHUB_RAW_URL: `${github.url}/raw`,
    });
    await use(host);
    await Promise.all(host.agents.map((agent) => agent.client.close()));
    closeServer(mockRegistry);
  },
});

const confirmation: ElicitResult = { action: "accept", content: { confirm: true } };

test("the server's revision overrides a pulled copy unless it is edited or pinned, or the server is down", async ({
  ana,
  host,
}) => {
  const names = ["plain", "edited", "pinned"];
  for (const name of names) await ana.saveSkill(name, { "SKILL.md": makeSkillMd(name, "Old") });
  await host.runCli("pull", "plain", "edited", "--local");
  await host.runCli("pull", "pinned", "--local", "--pin");
  host.writeFile("project/.agents/skills/edited/mine.md", "Mine");
  for (const name of [...names, "remote"]) {
    await ana.saveSkill(name, { "SKILL.md": makeSkillMd(name, "Current", `The current ${name}.`) });
  }
  const loadBodies = async (agent: Agent) => {
    const results = names.map((name) => agent.callTool("loadSkill", { uri: `skill://${name}` }));
    return (await Promise.all(results)).map((text) => /Old|Current/.exec(text)?.[0]);
  };
  const onlineAgent = await host.startAgent();
  expect(await loadBodies(onlineAgent)).toEqual(["Current", "Old", "Old"]);
  expect(await onlineAgent.callTool("searchSkills", {})).toMatch(
    /^4 skills.*About edited.*About pinned.*current plain.*current remote/s,
  );
  expect(await onlineAgent.callTool("searchSkills", { q: "remote or edited" })).toMatch(
    /^2 skills/,
  );

  host.env.SKILLSHELF_URL = "http://127.0.0.1:9";
  const offlineAgent = await host.startAgent();
  expect(await loadBodies(offlineAgent)).toEqual(["Old", "Old", "Old"]);
  expect(await offlineAgent.callTool("searchSkills", { q: "plain" })).toMatch(
    /server's skills are missing.*skill:\/\/plain/s,
  );
  await expect(offlineAgent.callTool("loadSkill", { uri: "skill://remote" })).rejects.toThrow(
    "could not reach",
  );
});

test("local files load, paths outside their directory are rejected, and a write waits for review", async ({
  host,
}) => {
  const agent = await host.startAgent([], "initialize");
  expect((await agent.client.listTools()).tools).toHaveLength(4);
  const directory = ".agents/skills/notes";
  host.writeFile(`${directory}/SKILL.md`, makeSkillMd("notes", "Read guide.md."));
  host.writeFile(`${directory}/guide.md`, "The guide");
  host.writeFile(`${directory}/.env`, "KEY=secret");
  host.writeFile("secret.txt", "secret");
  symlinkSync("../../../secret.txt", join(host.home, directory, "out.md"));
  symlinkSync("../../..", join(host.home, directory, "up"));
  symlinkSync(".env", join(host.home, directory, "settings.md"));

  expect(await agent.callTool("searchSkills", { q: "notes" })).toMatch(/^0 skills/);
  expect(await agent.callTool("searchSkills", { q: "notes", refresh: true })).toMatch(/^1 skill/);
  expect(await agent.callTool("loadSkill", { uri: "skill://notes/guide.md" })).toMatch(
    /\n\nThe guide$/,
  );
  for (const path of [
    ".env",
    "out.md",
    "up/secret.txt",
    "settings.md",
    "../../../secret.txt",
    "%2e%2e/x",
  ]) {
    await expect(
      agent.callTool("loadSkill", { uri: `skill://notes/${path}` }),
      path,
    ).rejects.toThrow();
  }
  const saved = await agent.callTool("saveSkill", {
    uri: "skill://notes",
    content: makeSkillMd("notes"),
  });
  expect(saved).toMatch(/waits for a manager's review.*leaves as it is/s);
});

for (const handshake of handshakes) {
  test(`findSkill installs only after confirmation, over ${handshake}`, async ({
    github,
    host,
  }) => {
    github.commit("acme/kit", kitRepository);
    const callDiscoveryTool = async (elicitResult?: ElicitResult, q = "debugging") =>
      (await host.startAgent(["--discover"], handshake, elicitResult)).callTool("findSkill", { q });
    expect(await callDiscoveryTool()).toMatch(/debugging from acme\/kit.*main agent/s);
    expect(await callDiscoveryTool({ action: "decline" })).toContain("did not agree");
    expect(await callDiscoveryTool({ action: "accept", content: { confirm: false } })).toContain(
      "did not agree",
    );
    await expect(callDiscoveryTool(confirmation, "outage")).rejects.toThrow(
      "skills.sh cannot be reached",
    );
    expect(host.exists("project/.agents")).toBe(false);

    expect(await callDiscoveryTool(confirmation)).toContain("Installed debugging");
    expect(host.elicitationMessages.at(-1)).toMatch(
      /acme\/kit, with 1,240 installs.*\.agents\/skills\/debugging/s,
    );
    expect(await host.agents.at(-1)?.callTool("loadSkill", { uri: "skill://debugging" })).toContain(
      "# Debugging",
    );
    expect(await callDiscoveryTool(confirmation)).toContain("already has these");
    expect(host.elicitationMessages).toHaveLength(3);
  });
}

test("findMcp suggests approved servers, and gives the reason for an unavailable one", async ({
  page,
  ana,
  host,
}) => {
  await openPage(page, "/w/ana/settings/setup");
  await page.getByRole("button", { name: "Add an MCP server" }).click();
  await page.getByLabel("Server name").fill("tracker");
  await page.getByLabel("What it is for").fill("Read and file tickets");
  await page.getByLabel("URL or command").fill("https://tracker.example/mcp");
  await page.getByLabel("Credentials").fill("TRACKER_TOKEN");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save server" }).click();
  await expect(page.getByRole("list", { name: "MCP servers" })).toContainText("TRACKER_TOKEN");
  await ana.call("PUT", "/mcp-servers/old-desk", {
    description: "Tickets and invoices",
    address: "old-desk --stdio",
    unavailable: "Its contract has ended.",
  });

  const callDiscoveryTool = async (q: string, elicitResult?: ElicitResult) =>
    (
      await host.startAgent(["--discover", "--harness", "cursor"], undefined, elicitResult)
    ).callTool("findMcp", { q });
  expect(await callDiscoveryTool("invoices", confirmation)).toContain(
    "No approved MCP server matches",
  );
  expect(await callDiscoveryTool("read the messages of a chat channel", confirmation)).toMatch(
    /No approved.*: tracker\.$/,
  );
  expect(await callDiscoveryTool("Old Desk", confirmation)).toContain("Its contract has ended.");
  expect(await callDiscoveryTool("tickets")).toMatch(/tracker.*needs TRACKER_TOKEN.*main agent/s);
  await callDiscoveryTool("tickets", { action: "decline" });
  expect(host.exists(".cursor")).toBe(false);

  await callDiscoveryTool("tickets", confirmation);
  expect(host.elicitationMessages.at(-1)).toContain("needs TRACKER_TOKEN");
  const { tracker } = JSON.parse(
    readFileSync(join(host.home, ".cursor/mcp.json"), "utf8"),
  ).mcpServers;
  expect(tracker.headers.Authorization).toMatch(/^Bearer \$\{env:TRACKER_TOKEN\}$/);
});
