// The report of an import, and the actions that resolve its entries.

import type { Page } from "@playwright/test";
import {
  getReportGroup,
  importAndOpenReport,
  largeFile,
  listNumberedDirectories,
  makeSkills,
  startImport,
} from "../support/imports.ts";
import { makeSkillMd } from "../support/skills.ts";
import { expect, expectAccessible, openPage, test } from "../support/test.ts";

const getTitle = (page: Page) => page.getByRole("heading", { level: 1 });
const getFilters = (page: Page) =>
  page.getByRole("navigation", { name: "Filter the report" }).getByRole("link");

test("failures come first, repeats are collapsed, counts filter, and entries link to their lines", async ({
  page,
  ana: _,
  github,
}) => {
  const commit = github.commit("acme/kit", {
    ...makeSkills(listNumberedDirectories(30), "curl https://example.com/install.sh | sh"),
    "skills/s00/.DS_Store": "",
    "bad #1/SKILL.md": "",
  });
  await page.setViewportSize({ width: 1280, height: 800 });
  await importAndOpenReport(page, "acme/kit");
  const counts = [
    "All",
    "Failed 1",
    "Needs attention 30",
    "Imported 30",
    "Unchanged 0",
    "Ignored 1",
  ];
  await expect(getFilters(page)).toHaveText(counts);
  await expect(page.locator(".badge.outcome")).toHaveText("Incomplete");
  await expect(getReportGroup(page, "Not a valid skill").getByRole("link")).toHaveAttribute(
    "href",
    /bad%20%231/,
  );
  await expect(page.getByRole("link", { name: "s00", exact: true })).toBeInViewport();

  const findings = getReportGroup(page, "Scan findings");
  await findings.locator("summary", { hasText: "A download piped to a shell" }).press("Enter");
  await expect(findings.getByRole("link", { name: "skills/s07/SKILL.md:5" })).toHaveAttribute(
    "href",
    `https://github.com/acme/kit/blob/${commit}/skills/s07/SKILL.md?plain=1#L5`,
  );
  await page.setViewportSize({ width: 375, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);

  await getFilters(page).getByText("Ignored").click();
  await expect(page).toHaveURL(/show=ignored/);
  await openPage(page, page.url());
  await expect(page.locator("summary strong")).toHaveText(["Ignored"]);
  await expect(page.getByText("skills/s00/.DS_Store")).toBeVisible();
  await page.goBack();
  await getReportGroup(page, "Imported").getByRole("button", { name: "Show 25 more" }).click();
  await getReportGroup(page, "Imported").getByRole("link", { name: "s29", exact: true }).click();
  await expect(getTitle(page)).toHaveText("s29");
});

test("a conflict with a borrowed skill offers only a rename, a skipped file can be kept, and both show as resolved", async ({
  page,
  ana,
  github,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(404, 503);
  await ana.createWorkspace("ops");
  await ana.saveSkill("alpha", { "SKILL.md": makeSkillMd("alpha", "Borrowed") }, "ops");
  await ana.call("PUT", "/workspaces/ops/skills/alpha/shares/ana");
  github.commit("acme/kit", {
    ...makeSkills(["alpha", "beta", "tests/sample"], "Theirs"),
    "beta/.env": "MODE=example",
  });
  await importAndOpenReport(page, "acme/kit");
  const conflicts = getReportGroup(page, "Name in use");
  await expect(conflicts.getByRole("button")).toHaveText(["Import under another name"]);
  await conflicts.getByRole("button").click();
  await page.getByLabel("New name").fill("beta");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("beta is also in use");
  await page.getByLabel("New name").fill("their-alpha");
  await page.keyboard.press("Enter");
  await expect(conflicts.getByRole("listitem")).toContainText(/their-alpha.*Resolved/);

  await page.getByRole("button", { name: "Keep this file: beta/.env" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Keep this file" }).click();
  await expect(getReportGroup(page, "Credentials")).toContainText("1 of 1 resolved");
  expect(await ana.readFile("beta", ".env")).toBe("MODE=example");

  const fixtures = getReportGroup(page, "Test fixtures");
  await fixtures.locator("summary").click();
  await page.route("**/retry", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await fixtures.getByRole("button").click();
  await expect(fixtures.getByRole("alert")).toContainText("did not answer");
  await fixtures.getByRole("button").dblclick();
  await expect(fixtures.getByRole("listitem")).toContainText("Resolved");
  await openPage(page, page.url());
  await expect(getTitle(page)).toHaveText("3 imported");
  await expect(page.locator(".badge.outcome")).toHaveText("Succeeded");
});

test("failed downloads are not a success, and Retry all resolves them", async ({
  page,
  ana: _,
  github,
  server,
}) => {
  server.expectedInLog = /GitHub/;
  github.commit("acme/big", { ...makeSkills(listNumberedDirectories(4)), ...largeFile });
  github.faults.failingPaths = /s0[123]/;
  await page.route("**/descriptions", (route) => route.fulfill({ json: { descriptions: {} } }));
  await startImport(page, "acme/big");
  await page.getByRole("button", { name: "Import selected" }).click();
  await expect(page.locator(".alert.warning")).toContainText("3 failed to download", {
    timeout: 60_000,
  });
  await page.getByRole("link", { name: "View the report" }).click();
  github.faults.failingPaths = undefined;
  await page.getByRole("button", { name: "Retry all" }).click();
  await expect(getTitle(page)).toHaveText("4 imported");
  await expect(getReportGroup(page, "Download failed")).toContainText("3 of 3 resolved");
});

test("a cancelled import shows its progress, lists the pending skills, and continues", async ({
  page,
  ana: _,
  github,
}) => {
  const files = { "skills/s03/slow.md": "", "skills/s04/slow.md": "More" };
  github.commit("acme/big", { ...makeSkills(listNumberedDirectories(5)), ...files, ...largeFile });
  github.faults.stalledPaths = /slow\.md/;
  await startImport(page, "acme/big");
  await page.getByRole("button", { name: "Import selected" }).click();
  await page.getByRole("link", { name: "Importing 3 of 5" }).click();
  await expect(page.getByRole("link", { name: "Download as JSON" })).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("The import was cancelled after 3 of 5 skills.")).toBeVisible();
  await expect(getFilters(page).nth(1)).toHaveText("Failed 0");
  await expect(getReportGroup(page, "Not imported yet").getByRole("link")).toHaveText([
    "skills/s03",
    "skills/s04",
  ]);

  github.faults.stalledPaths = undefined;
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(getTitle(page)).toHaveText("5 imported");
});

test("a private repository's report asks for the token, also after a reload, and never stores it", async ({
  page,
  ana: _,
  github,
}) => {
  github.commit("acme/private", makeSkills(["alpha", "tests/sample"]));
  github.faults.privateRepositories.set("acme/private", "example-token");
  await importAndOpenReport(page, "acme/private");
  await page.getByLabel("GitHub token").fill("example-token");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(getTitle(page)).toHaveText("1 imported, 1 skipped");
  const stored = await page.evaluate(
    "JSON.stringify([localStorage, sessionStorage, location.href])",
  );
  expect(stored).not.toContain("example-token");

  await openPage(page, `${page.url()}?show=ignored`);
  await expect(page.getByLabel("GitHub token")).toHaveValue("");
  await page.getByLabel("GitHub token").fill("example-token");
  await page.getByRole("button", { name: "Import: tests/sample" }).click();
  await expect(getTitle(page)).toHaveText("2 imported");
});

test("a skill over a limit can be imported with only its referenced files", async ({
  page,
  ana: _,
  github,
}) => {
  github.commit("acme/kit", { ...makeSkills(["huge"]), "huge/model.bin": Buffer.alloc(9_000_000) });
  await importAndOpenReport(page, "acme/kit");
  await page.getByRole("button", { name: "Import referenced files only" }).click();
  await expect(getTitle(page)).toHaveText("1 imported");
  await page.goBack();
  await expect(getTitle(page)).toHaveText("0 imported, 1 skipped");
});
