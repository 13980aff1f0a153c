// An action applies to the target that the user chose, even if the page refreshes or is filtered.

import type { Page } from "@playwright/test";
import type { User } from "../support/server.ts";
import { makeSkillMd } from "../support/skills.ts";
import { expect, expectAccessible, openPage, test } from "../support/test.ts";

async function getJson(user: User, path: string) {
  return (await user.call("GET", path)).json();
}

async function listSkillNames(user: User, workspace: string): Promise<string[]> {
  const { skills } = await getJson(user, `/workspaces/${workspace}/skills`);
  return skills.map((skill: { name: string }) => skill.name);
}

async function listRoles(user: User): Promise<string[]> {
  const { members } = await getJson(user, "/workspaces/ops/members");
  return members.map(
    (member: { handle: string; role: string }) => `${member.handle}: ${member.role}`,
  );
}

/** Responds with status 503 to each request of `page` for `url`, except GET requests. */
async function failRequests(page: Page, url: RegExp): Promise<void> {
  await page.route(url, (route) =>
    route.request().method() === "GET" ? route.fallback() : route.fulfill({ status: 503 }),
  );
}

test("the member form keeps its choices through a refresh, and a role changes only when confirmed", async ({
  page,
  server,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(503);
  for (const handle of ["bo", "cy", "di"]) server.createMember(handle);
  await ana.createWorkspace("ops");
  await openPage(page, "/w/ops/settings/members");
  const userSelect = page.getByLabel("Person");
  await expect(userSelect).toHaveValue("Choose…");
  await userSelect.selectOption("cy");
  await page.getByRole("combobox", { name: "Role", exact: true }).selectOption("Viewer");
  await page.getByLabel("Workspace name").fill("half-typed");
  await ana.call("PUT", "/workspaces/ops/members/di", { role: "manager" });
  await expect(page.getByLabel("Role of di here")).toBeVisible();
  await expect(page.getByLabel("Workspace name")).toHaveValue("half-typed");
  await page.getByRole("button", { name: "Add", exact: true }).press("Enter");
  await expect(page.getByLabel("Role of cy here")).toHaveValue("Viewer");
  await expect(page.getByRole("button", { name: "Add", exact: true })).toBeDisabled();

  const accountRole = page.getByLabel("Account role of bo");
  await accountRole.press("ArrowDown");
  await expect(page.getByRole("dialog")).toContainText("from member to admin");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(accountRole).toHaveValue("Member");

  await failRequests(page, /members\/cy/);
  await page.getByLabel("Role of cy here").selectOption("Editor");
  await page.getByRole("button", { name: "Change role" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Role of cy here")).toHaveValue("Viewer");
  expect(await listRoles(ana)).toEqual(["ana: manager", "cy: viewer", "di: manager"]);

  const feed = await (await ana.call("PUT", "/workspaces/ops/feed")).json();
  await page
    .getByRole("list", { name: "Members" })
    .getByRole("button", { name: "Remove" })
    .last()
    .click();
  await expect(page.getByRole("checkbox", { name: "Replace the feed URL of ops" })).toBeChecked();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByLabel("Role of di here")).toHaveCount(0);
  expect(await getJson(ana, "/workspaces/ops/feed")).not.toEqual(feed);

  await failRequests(page, /workspaces\/ops$/);
  await page.getByRole("link", { name: "Setup" }).click();
  await page.getByLabel("It is live at once").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(page.getByLabel("It waits for review")).toBeChecked();
});

test("a share, a grant and a transfer apply to the chosen target after a refresh", async ({
  page,
  server,
  ana,
}) => {
  for (const handle of ["bo", "cy"]) server.createMember(handle);
  await ana.createWorkspace("web");
  await ana.saveSkill("deploy", { "SKILL.md": makeSkillMd("deploy") });
  await openPage(page, "/w/ana/settings/sharing");
  await page.getByLabel("Select deploy").check();
  await page.getByLabel("Workspace to share with").selectOption("web");
  await ana.createWorkspace("api");
  await ana.saveSkill("other", { "SKILL.md": makeSkillMd("other") });
  await expect(page.getByRole("columnheader", { name: "api" })).toBeVisible();
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await expect(page.getByRole("switch", { name: "Share deploy with web" })).toBeChecked();
  expect(await listSkillNames(ana, "api")).toEqual([]);

  await openPage(page, "/w/ana/skills/deploy/sharing");
  await expect(page.getByRole("button", { name: "Hand over" })).toBeDisabled();
  await page.getByLabel("Person").selectOption("cy");
  await page.getByLabel("New owner").selectOption("web");
  await ana.call("PUT", "/workspaces/ana/skills/deploy/shares/api");
  await expect(page.getByRole("switch", { name: "Share with api" })).toBeChecked();
  await page.getByRole("button", { name: "Grant", exact: true }).click();
  await expect(page.getByRole("list", { name: "Grants" }).getByRole("listitem")).toHaveText([
    /^cy/,
  ]);
  await page.getByRole("button", { name: "Hand over" }).click();
  await expect(page.getByRole("dialog")).toContainText("web will own it");
});

test("a repeated click restores one revision, and a bulk delete names hidden rows", async ({
  page,
  ana,
}) => {
  await ana.saveSkill("notes", { "SKILL.md": makeSkillMd("notes") });
  for (const body of ["Good", "Bad"])
    await ana.saveSkill("deploy", { "SKILL.md": makeSkillMd("deploy", body) });
  await openPage(page, "/w/ana/skills/deploy/history");
  const revisions = page.getByRole("list", { name: "Revisions" }).getByRole("listitem");
  await page.getByRole("button", { name: "Restore revision 1" }).hover();
  await page.mouse.down();
  await page.mouse.up();
  await expect(revisions).toHaveCount(3);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.waitForResponse(/pulse/);
  expect(await ana.readFile("deploy", "SKILL.md")).toContain("Good");

  await openPage(page, "/w/ana/settings/skills");
  await page.getByLabel("Select notes").check();
  await page.getByLabel("Search skills").fill("deploy");
  await expect(page.getByLabel("Select notes")).toHaveCount(0);
  await page.getByLabel("Select deploy").check();
  await expect(page.getByRole("button", { name: "Share with" })).toHaveCount(0);
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toContainText("notes and deploy");
});

test("“Select none” clears hidden rows, and Replace keeps an edit made after its diff", async ({
  page,
  ana,
  github,
}) => {
  const names = ["alpha", "beta", "gamma"];
  github.commit(
    "acme/kit",
    Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, makeSkillMd(name, "Theirs")])),
  );
  await page.getByLabel("Import from GitHub").fill("acme/kit");
  await page.getByRole("button", { name: "Choose skills" }).click();
  const list = page.getByRole("region", { name: "Choose skills" });
  await list.getByLabel("Filter").fill("beta");
  await expect(list.getByRole("status")).toContainText("3 selected, 2 hidden by the filter");
  await list.getByRole("button", { name: "Select none" }).click();
  await list.getByRole("checkbox").check();
  await ana.saveSkill("beta", { "SKILL.md": makeSkillMd("beta", "Mine") });
  await list.getByRole("button", { name: "Import selected" }).click();
  await page.getByRole("link", { name: "View the report" }).click();
  expect(await listSkillNames(ana, "ana")).toEqual(["beta"]);

  await page.getByRole("button", { name: "Replace: beta" }).click();
  await expect(page.getByRole("dialog")).toContainText("Mine");
  await ana.saveSkill("beta", { "SKILL.md": makeSkillMd("beta", "Edited") });
  await page.getByRole("dialog").getByRole("button", { name: "Replace" }).click();
  await expect(page.getByText("has changed since you chose to replace it")).toBeVisible();
  expect(await ana.readFile("beta", "SKILL.md")).toContain("Edited");
});

test("a sign-in link is posted once, before and after the WebAssembly has loaded", async ({
  page,
  server,
}) => {
  const countSubmissions = () =>
    page.locator("form").evaluate((form) => {
      const submit = () => form.dispatchEvent(new Event("submit", { cancelable: true }));
      return [submit(), submit()].filter(Boolean).length;
    });
  const { signInUrl } = server.createOwner("zed");
  await openPage(page, signInUrl);
  expect(await countSubmissions()).toBe(1);

  await page.route(/\.wasm$/, () => {});
  await page.goto(signInUrl, { waitUntil: "domcontentloaded" });
  expect(await countSubmissions()).toBe(1);
});
