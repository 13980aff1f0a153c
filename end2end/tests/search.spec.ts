// Search, sorting and bulk actions in the list of skills.

import { makeSkillMd } from "../support/skills.ts";
import { expect, expectAccessible, openPage, test } from "../support/test.ts";

const descriptions = {
  books: "Reconcile supplier invoices with the bank statement.",
  notes: "Write release notes from the commits since the last tag.",
  rollback: "Roll a bad Kubernetes deployment back to the previous version.",
};

test.beforeEach(async ({ ana, page }) => {
  for (const [name, description] of Object.entries(descriptions)) {
    await ana.saveSkill(name, { "SKILL.md": makeSkillMd(name, "", description) });
  }
  await ana.createWorkspace("ops");
  await openPage(page, "/w/ana/settings/skills");
});

test("the slash key focuses the search box, and the list sorts by modification time", async ({
  page,
}) => {
  const names = page.locator(".skill-name");
  await page.getByRole("link", { name: "Last changed" }).click();
  await expect(names).toHaveText(["rollback", "notes", "books"]);
  await page.keyboard.type("/bank/");
  await expect(page.getByRole("searchbox")).toHaveValue("bank/");
  await expect(names).toHaveText(["books"]);
});

test("the task preview lists the suggested skills with their matching terms", async ({ page }) => {
  await page.getByText("Try a task").click();
  await page.getByLabel("Task", { exact: true }).fill("Our Kubernetes deployment needs a rollback");
  await expect(page.getByRole("list", { name: "Offered" })).toHaveText(/^rollback.*kubernetes/);
  await expectAccessible(page);
  await page.getByLabel("Task", { exact: true }).fill("thanks, go on");
  await expect(page.getByText("Nothing fits")).toBeVisible();
});

test("selected skills are shared, disabled and deleted in bulk", async ({ page, ana }) => {
  const runBulkAction = async (buttonName: string, expectedMessage: string) => {
    await page.getByLabel("Select all on this page").check();
    await page.getByLabel("Select notes").uncheck();
    await expectAccessible(page);
    if (buttonName === "Share with")
      await page.getByLabel("Workspace to share with").selectOption("ops");
    await page.getByRole("button", { name: buttonName }).click();
    if (buttonName === "Delete")
      await page.getByRole("dialog").getByText("Delete", { exact: true }).click();
    await expect(page.getByText(expectedMessage)).toBeVisible();
  };
  await runBulkAction("Share with", "Shared 2 skills with ops.");
  expect((await (await ana.call("GET", "/workspaces/ops/skills")).json()).total).toBe(2);
  await runBulkAction("Switch off", "Switched 2 skills off here.");
  await expect(page.getByText("Switched off", { exact: true })).toHaveCount(2);
  await runBulkAction("Delete", "Deleted 2 skills.");
  await expect(page.locator(".skill-name")).toHaveText(["notes"]);
});

test("a skill's URI can be copied, and its editor warns of a near-duplicate description", async ({
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openPage(page, "/w/ana/skills/notes");
  await page.getByRole("button", { name: "Copy the URI for agents" }).click();
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe("skill://notes/SKILL.md");
  await page.getByRole("link", { name: "Edit" }).click();
  await page.locator("textarea").fill(makeSkillMd("notes", "", descriptions.books));
  await expect(page.getByText("nearly the same as that of books")).toBeVisible();
});
