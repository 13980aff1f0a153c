// Flows that involve both the browser and a command-line client.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { binaryPath } from "../support/processes.ts";
import { expect, expectAccessible, openPage, test } from "../support/test.ts";

const runProgram = promisify(execFile);

test("`skillshelf login` succeeds once its device code is approved", async ({
  page,
  server,
  ana: _,
}, info) => {
  const env = { HOME: info.outputPath() };
  const login = spawn(binaryPath, ["login", server.url], { env });
  const exited = once(login, "exit");
  const [approvalLine] = await once(createInterface(login.stderr), "line");
  await openPage(page, approvalLine.split(" ").pop());
  await expect(page.getByText(approvalLine.split("=").pop(), { exact: true })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("The terminal is signed in")).toBeVisible();
  expect(await exited).toEqual([0, null]);
  expect((await runProgram(binaryPath, ["whoami"], { env })).stdout).toContain("ana of Acme");
});

test("the real `npx skills add` installs from the feed that the Setup tab shows", async ({
  page,
  ana,
}, info) => {
  const files = { "SKILL.md": "---\nname: demo\ndescription: A demo.\n---\n", "docs/é.md": "Café" };
  await ana.saveSkill("demo", files);
  await openPage(page, "/w/ana/settings/setup");
  await page.getByRole("button", { name: "Switch the feed on" }).click();
  const feedUrl = (await page.getByText("npx skills add http").innerText()).split(" ").pop() ?? "";
  await expectAccessible(page);

  const cwd = info.outputPath("project");
  mkdirSync(cwd);
  const env = { HOME: info.outputPath(), PATH: process.env.PATH, DISABLE_TELEMETRY: "1" };
  const skillsBinary = join(import.meta.dirname, "../node_modules/.bin/skills");
  await runProgram(skillsBinary, ["add", feedUrl, "--yes", "--agent", "codex"], { cwd, env });
  for (const [path, text] of Object.entries(files)) {
    expect(readFileSync(join(cwd, ".agents/skills/demo", path), "utf8")).toBe(text);
  }

  await page.getByRole("button", { name: "Switch the feed off" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Switch the feed off" }).click();
  await expect(page.getByRole("button", { name: "Switch the feed on" })).toBeVisible();
  expect((await fetch(`${feedUrl}/.well-known/agent-skills/index.json`)).status).toBe(404);
});
