// The list from which a user selects the skills to import.

import type { Page } from "@playwright/test";
import { largeFile, listNumberedDirectories, makeSkills, startImport } from "../support/imports.ts";
import { makeSkillMd } from "../support/skills.ts";
import { expect, expectAccessible, openPage, signIn, test } from "../support/test.ts";

const getChecklist = (page: Page) => page.getByRole("region", { name: "Choose skills" });
const getRow = (page: Page, name: string) =>
  getChecklist(page)
    .getByRole("listitem")
    .filter({ has: page.locator("strong").getByText(name, { exact: true }) });

test("the checklist says that a repository is too large, and loads the descriptions of visible rows", async ({
  page,
  ana: _,
  github,
  expectedErrorStatuses,
}) => {
  github.commit("acme/big", {
    ...makeSkills(listNumberedDirectories(40), "# Steps"),
    ...largeFile,
  });
  await startImport(page, "acme/big");
  await expect(getChecklist(page)).toContainText("too large to download whole");
  await expect(getRow(page, "s00")).toContainText("About s00.");
  await expect(getRow(page, "s39")).not.toContainText("About");

  expectedErrorStatuses.push(503);
  await page.route("**/descriptions", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await getRow(page, "s39").scrollIntoViewIfNeeded();
  await page.getByRole("alert").getByRole("button", { name: "Try again" }).click();
  await expect(getRow(page, "s39")).toContainText("About s39.");
  await getChecklist(page).getByLabel("Filter").fill("s20");
  await expect(getRow(page, "s20")).toContainText("About s20.");

  await page.getByRole("button", { name: "Preview s20" }).click();
  await expect(page.getByRole("dialog").getByRole("heading", { name: "Steps" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Preview s20" })).toBeFocused();
});

test("a group's checkbox changes only the rows that are shown, and the selection survives a reload", async ({
  page,
  ana: _,
  github,
}) => {
  github.commit(
    "acme/kit",
    makeSkills(["docs/pdf", "docs/pdf-forms", "docs/slides", "ops/deploy"]),
  );
  await startImport(page, "acme/kit", "Choose skills");
  const list = getChecklist(page);
  const group = list.getByRole("checkbox", { name: "Directory docs" });
  await list.getByLabel("Filter").fill("pdf");
  await group.uncheck();
  await expect(list.getByRole("status")).toContainText("2 selected, 2 hidden by the filter");

  await openPage(page, page.url());
  await expect(group).toHaveJSProperty("indeterminate", true);
  await expect(getRow(page, "pdf").getByRole("checkbox")).not.toBeChecked();
  await list.getByRole("button", { name: "Import selected" }).dblclick();
  await expect(page.locator(".skill-row .skill-name")).toHaveText(["deploy", "slides"]);
});

test("each name in use can be compared, and then kept, replaced or imported under another name", async ({
  page,
  ana,
  github,
}) => {
  const names = ["alpha", "beta", "gamma"];
  for (const name of names) await ana.saveSkill(name, { "SKILL.md": makeSkillMd(name, "Mine") });
  github.commit("acme/kit", makeSkills(names, "Theirs"));
  await page.setViewportSize({ width: 375, height: 700 });
  await startImport(page, "acme/kit", "Choose skills");
  await page.getByRole("button", { name: "Compare alpha" }).click();
  await expect(page.locator(".diff-line.removed")).toContainText("Mine");
  await expect(page.locator(".diff-line.added")).toContainText("Theirs");
  await page.getByRole("button", { name: "Replace on import" }).click();
  await expect(getRow(page, "alpha").getByRole("radio", { name: "Replace" })).toBeChecked();

  await getRow(page, "beta").getByRole("radio", { name: "Import under another name" }).check();
  await page.getByLabel("New name for beta").fill("Their Beta");
  await page.getByRole("button", { name: "Import selected" }).click();
  await expect(page.getByRole("alert")).toContainText("is not a valid name");
  await expectAccessible(page);
  await page.getByLabel("New name for beta").fill("their-beta");
  await openPage(page, page.url());
  await expect(page.getByLabel("New name for beta")).toHaveValue("their-beta");
  await page.getByRole("button", { name: "Import selected" }).click();
  await expect(page.getByText("2 imported")).toBeVisible();
  const bodies = { alpha: "Theirs", beta: "Mine", gamma: "Mine", "their-beta": "Theirs" };
  for (const [name, body] of Object.entries(bodies)) {
    expect(await ana.readFile(name, "SKILL.md")).toContain(body);
  }
});

test("a viewer gets a read-only list, which follows an editor's selection", async ({
  page,
  server,
  github,
}) => {
  const ana = server.createOwner("ana");
  const viewer = server.createMember("vi");
  await ana.createWorkspace("ops");
  await ana.call("PUT", "/workspaces/ops/members/vi", { role: "viewer" });
  github.commit("acme/kit", {
    ...makeSkills(["alpha"], "See ../beta/SKILL.md"),
    ...makeSkills(["beta"]),
  });
  const request = { url: "acme/kit", choose: true };
  const { id } = await (await ana.call("POST", "/workspaces/ops/imports", request)).json();
  await signIn(page, viewer);
  await openPage(page, `/w/ops/settings/imports/${id}`);
  await expect(getRow(page, "alpha")).toContainText("About alpha.");
  await expect(getChecklist(page).locator("button, [type=checkbox]")).toHaveCount(0);
  await expect(page.getByRole("link", { name: "Preview alpha" })).toHaveAttribute(
    "href",
    /alpha\/SKILL\.md$/,
  );

  await ana.call("POST", `/workspaces/ops/imports/${id}`, { skills: ["alpha"] });
  await expect(page.getByText("It refers to the skill beta")).toBeVisible();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await page.getByRole("link", { name: "Source and updates" }).click();
  await expect(page.getByRole("region", { name: "Skills from this source" })).toContainText(
    "alpha",
  );
  await expect(page.getByRole("region", { name: "Changes" })).toBeHidden();
});
