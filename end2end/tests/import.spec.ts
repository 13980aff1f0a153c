// Starting imports from GitHub and from uploads, and the Imports tab.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { prefixPaths, writeFiles } from "../support/files.ts";
import { makeSkills, startImport } from "../support/imports.ts";
import { debuggingSkill, kitRepository, makeSkillMd } from "../support/skills.ts";
import { expect, expectAccessible, openPage, test } from "../support/test.ts";

/** Drops the files and directories at `paths` on `page`. */
async function dropFiles(page: Page, paths: string[]): Promise<void> {
  const devTools = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await devTools.send("Input.dispatchDragEvent", { type, x: 600, y: 600, data });
  }
}

const getSkillNames = (page: Page) =>
  page.getByRole("list", { name: "Skills" }).locator(".skill-name");

test("the checklist disables, flags, filters and counts candidates, and imports the selection", async ({
  page,
  ana,
  github,
}) => {
  await ana.saveSkill("release", { "SKILL.md": makeSkillMd("release") });
  github.commit("acme/kit", {
    ...kitRepository,
    ...prefixPaths("skills/huge", {
      "SKILL.md": makeSkillMd("huge"),
      "model.bin": Buffer.alloc(9_000_000),
    }),
    "tests/sample/SKILL.md": makeSkillMd("sample"),
  });
  await startImport(page, "acme/kit", "Choose skills");
  const list = page.getByRole("region", { name: "Choose skills" });
  const getRow = (name: string) => list.getByRole("listitem").filter({ hasText: name });
  await expect(getRow("huge")).toContainText("model.bin is 9,000,000 bytes");
  await expect(getRow("huge").getByRole("checkbox")).toBeDisabled();
  await expect(getRow("release")).toContainText("Name in use");
  await expect(getRow("sample").getByRole("checkbox")).not.toBeChecked();
  await expect(getRow("debugging")).toContainText("4 files");
  await expect(list.getByRole("status")).toContainText("2 selected · 5 files");
  await expectAccessible(page);

  await openPage(page, page.url());
  await list.getByRole("button", { name: "Select none" }).click();
  await expect(list.getByRole("button", { name: "Import selected" })).toBeDisabled();
  await list.getByLabel("Filter").fill("debug");
  await list.getByRole("button", { name: "Select all" }).click();
  await expect(list.getByRole("status")).toContainText("1 selected · 4 files");
  await list.getByRole("button", { name: "Import selected" }).click();
  await expect(getSkillNames(page)).toHaveText(["debugging", "release"]);

  await page.getByRole("link", { name: "View the report" }).click();
  await expect(page.getByText("It refers to the skill code-review")).toBeVisible();
  await page.getByRole("button", { name: "Import: skills/code-review" }).click();
  await expect(page.getByRole("link", { name: "code-review", exact: true })).toBeVisible();
  await expect(page.getByText("It refers to the skill code-review")).toBeHidden();
});

test("the report persists, lists every outcome, downloads as JSON, and can replace a skill", async ({
  page,
  ana,
  github,
}) => {
  await ana.saveSkill("debugging", { "SKILL.md": makeSkillMd("debugging", "Mine") });
  const commit = github.commit("acme/kit", {
    ...kitRepository,
    "skills/release/.env": "KEY=1",
    "bad/SKILL.md": "",
  });
  await startImport(page, "acme/kit", "Import");
  await expect(page.getByText("1 file left out")).toBeVisible();
  await page.getByRole("link", { name: "Imports" }).click();
  await page.getByRole("link", { name: "github.com/acme/kit" }).click();

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("2 imported, 2 skipped");
  await expect(page.getByText(commit.slice(0, 7))).toBeVisible();
  const groups = ["Name in use", "Not a valid skill", "Credentials", "Imported", "Repairs"];
  await expect(page.locator("summary strong")).toHaveText(groups);
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download as JSON" }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), "utf8")).commit).toBe(commit);

  await page.getByRole("button", { name: "Replace: skills/debugging" }).click();
  await expect(page.getByRole("dialog")).toContainText("Mine");
  await page.getByRole("dialog").getByRole("button", { name: "Replace" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("3 imported, 1 skipped");
  expect(await ana.readFile("debugging", "SKILL.md")).toBe(debuggingSkill["SKILL.md"]);
});

test("an invalid URL stays in the input, and a stalled import can be cancelled", async ({
  page,
  ana: _,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(422);
  await startImport(page, "https://example.com/kit", "Import");
  await expect(page.getByRole("alert")).toContainText("not a link to a GitHub repository");
  await expect(page.getByLabel("Import from GitHub")).toHaveValue("https://example.com/kit");

  await startImport(page, "acme/stalled", "Import");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await openPage(page, page.url());
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("status").filter({ hasText: "was cancelled" })).toBeVisible();
});

test("a directory, a single SKILL.md and an export can be dropped on the page or picked", async ({
  page,
  ana,
}, info) => {
  const getOutputPath = (path: string) => info.outputPath(path);
  writeFiles(getOutputPath("debugging"), {
    ...debuggingSkill,
    "node_modules/a.js": "",
    ".env": "KEY=1",
  });
  writeFiles(getOutputPath("picked"), {
    "SKILL.md": "---\ndescription: Unnamed.\n---\n",
    "a/b.md": "",
    ".gitignore": "out/\n",
    "out/customers.csv": "",
  });
  writeFiles(getOutputPath("lone"), { "SKILL.md": makeSkillMd("lone") });
  const dropPath = (path: string) => dropFiles(page, [getOutputPath(path)]);

  await dropPath("debugging");
  await expect(page.getByText("2 files left out")).toBeVisible();
  await dropPath("lone/SKILL.md");
  await expect(getSkillNames(page)).toHaveText(["debugging", "lone"]);
  await page.locator("input[webkitdirectory]").setInputFiles(getOutputPath("picked"));
  await expect(getSkillNames(page)).toHaveText(["debugging", "lone", "picked"]);
  await expect(page.getByText("1 file left out")).toBeVisible();
  await expect(ana.readFile("picked", "out/customers.csv")).rejects.toThrow("no file");
  expect(await ana.readFile("debugging", "scripts/lint.sh")).toBe(
    debuggingSkill["scripts/lint.sh"],
  );

  await page.getByRole("link", { name: "Imports" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export all" }).click();
  await (await download).saveAs(getOutputPath("ana.zip"));
  await openPage(page, "/w/ana/settings/skills");
  await dropPath("ana.zip");
  await expect(page.getByText("0 imported, 3 unchanged")).toBeVisible();
});

test("each dropped archive is one import, and a renamed SKILL.md is a skill", async ({
  page,
  ana,
}, info) => {
  await ana.createWorkspace("ops");
  for (const name of ["first", "second"]) {
    await ana.saveSkill(name, { "SKILL.md": makeSkillMd(name) }, "ops");
    const response = await ana.call("GET", `/workspaces/ops/skills/${name}/export`);
    writeFiles(info.outputPath(), { [`${name}.zip`]: Buffer.from(await response.arrayBuffer()) });
  }
  writeFiles(info.outputPath(), {
    "SKILL (1).md": makeSkillMd("downloaded"),
    "SKILL.md": "---\ndescription: Unnamed.\n---\n",
  });
  const runGit = (args: string[]) =>
    execFileSync("git", args, { cwd: info.outputPath(), encoding: "utf8", stdio: "pipe" });
  runGit(["init"]);
  runGit(["add", "SKILL.md"]);
  runGit(["archive", "--format=zip", "--output=NONAME.ZIP", runGit(["write-tree"]).trim()]);
  const reportLinks = page.getByRole("link", { name: "View the report" });

  await dropFiles(page, [info.outputPath("first.zip"), info.outputPath("second.zip")]);
  await expect(reportLinks).toHaveCount(2);
  await openPage(page, page.url());
  await expect(page.getByText(/1 imported from \w+\.zip/)).toHaveCount(2);
  await dropFiles(page, [info.outputPath("SKILL (1).md")]);
  await expect(reportLinks).toHaveCount(1);
  await dropFiles(page, [info.outputPath("NONAME.ZIP")]);
  await expect(getSkillNames(page)).toHaveText(["downloaded", "first", "noname", "second"]);
});

test("a double click starts one import, whose progress is shown on every tab", async ({
  page,
  ana,
}) => {
  await page.getByLabel("Import from GitHub").fill("acme/stalled");
  await page.getByRole("button", { name: "Import", exact: true }).dblclick();
  const indicator = page.getByRole("link", { name: "Importing" });
  await page.getByRole("progressbar").waitFor();
  await page.getByRole("link", { name: "Members" }).click();
  await expect(indicator).toBeVisible();
  await openPage(page, page.url());
  await indicator.click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.locator(".badge.outcome")).toHaveText("Cancelled");
  await expect(indicator).toBeHidden();
  expect((await (await ana.call("GET", "/workspaces/ana/imports")).json()).total).toBe(1);
});

test("the Imports tab shows statuses and commits, and filters and pages by URL", async ({
  page,
  ana,
  github,
}) => {
  const commit = github.commit("acme/kit", makeSkills(["alpha"]));
  for (let index = 0; index < 25; index++) {
    await ana.call("POST", "/workspaces/ana/imports", { url: `acme/missing-${index}` });
  }
  await ana.call("POST", "/workspaces/ana/imports", { url: "acme/kit" });
  await page.getByRole("link", { name: "Imports" }).click();
  const rows = page.getByRole("list", { name: "Imports" }).getByRole("listitem");
  await expect(rows.first().getByRole("img", { name: "Succeeded" })).toBeVisible();
  await expect(rows.first().getByRole("link", { name: commit.slice(0, 7) })).toHaveAttribute(
    "href",
    `https://github.com/acme/kit/commit/${commit}`,
  );
  await expect(rows).toHaveCount(25);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(rows).toContainText(["missing-0"]);

  await page.getByLabel("Status").selectOption("Failed");
  await page.getByLabel("Filter by source").fill("MISSING-2");
  await expect(rows).toHaveCount(6);
  await openPage(page, page.url());
  await expect(rows.getByRole("img", { name: "Failed" })).toHaveCount(6);
  await page.getByLabel("Status").selectOption("Succeeded");
  await expect(page.getByText("No import matches")).toBeVisible();
});
