// Account creation, sign-in and the first import. `make test-install` also runs this file.

import { kitRepository } from "../support/skills.ts";
import { expect, openPage, test, waitForHydration } from "../support/test.ts";

test("the printed link creates an account, which imports a repository and follows a reference", async ({
  page,
  server,
  github,
}) => {
  const commit = github.commit("acme/kit", kitRepository);
  await page.goto(server.firstRunLink);
  await page.getByLabel("Account name").fill("Acme");
  await page.getByLabel("Your handle").fill("ana");
  await page.getByLabel("Password").fill("correct horse");
  await page.getByRole("button", { name: "Create account" }).click();
  await expect(page.getByRole("heading", { name: "No skills yet" })).toBeVisible();

  await page.getByLabel("Import from GitHub").fill("https://github.com/acme/kit");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(page.getByText("3 imported")).toBeVisible();
  const rows = page.getByRole("list", { name: "Skills" }).getByRole("listitem");
  await expect(rows).toContainText(["code-review", "debugging", "release"]);
  await expect(rows.getByText(commit.slice(0, 7))).toHaveCount(3);

  await page.getByRole("link", { name: "debugging" }).click();
  await page.getByRole("article").getByRole("link", { name: "checklist.md" }).click();
  await page.getByRole("article").getByRole("link", { name: "./scripts/lint.sh" }).click();
  const breadcrumbs = page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link");
  await expect(breadcrumbs).toHaveText(["Skills", "debugging", "checklist.md", "lint.sh"]);

  await page.reload();
  await waitForHydration(page);
  await expect(breadcrumbs).toHaveText(["Skills", "debugging", "checklist.md", "lint.sh"]);
  await breadcrumbs.getByText("checklist.md").click();
  await expect(breadcrumbs).toHaveText(["Skills", "debugging", "checklist.md"]);
  await page.goBack();
  await expect(page.getByRole("article")).toContainText("linting");
  await breadcrumbs.getByText("debugging").click();
  await expect(page.getByRole("heading", { name: "When you are stuck" })).toBeVisible();
});

test("a user sets a password, signs out, and is redirected to the requested page after sign-in", async ({
  page,
  ana: _,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(401);
  await page.getByRole("link", { name: "Set a password" }).click();
  await page.getByLabel("New password").fill("correct horse");
  await page.getByRole("button", { name: "Save password" }).click();
  await expect(page.getByText("Your password is saved")).toBeVisible();
  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/sign-in$/);

  await openPage(page, "/w/ana/settings/setup");
  await page.getByLabel("Handle").fill("ana");
  await page.getByLabel("Password").fill("wrong horse");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("The handle or the password is wrong.");
  await expect(page.getByLabel("Handle")).toHaveValue("ana");
  await page.getByLabel("Password").fill("correct horse");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Connect an agent" })).toBeVisible();
});

test("a new workspace starts from an example, and the switcher moves between workspaces", async ({
  page,
  ana: _,
}) => {
  await page.getByRole("button", { name: "Switch workspace" }).click();
  await page.getByRole("link", { name: "New workspace" }).click();
  await page.getByLabel("Name").fill("platform");
  await page.getByRole("button", { name: "Create workspace" }).click();
  await page.getByRole("button", { name: "Add release-notes" }).click();
  await expect(page).toHaveURL("/w/platform/skills/release-notes");

  const switchWorkspace = async (name: string) => {
    await page.getByRole("button", { name: "Switch workspace" }).click();
    await page.getByRole("link", { name }).click();
  };
  await switchWorkspace("ana Personal");
  await expect(page.getByRole("heading", { name: "No skills yet" })).toBeVisible();
  await switchWorkspace("platform");
  await expect(page.getByRole("list", { name: "Skills" })).toContainText("release-notes");
});
