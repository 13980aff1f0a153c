// The skill editor: validation, file operations and conflicts.

import { debuggingSkill, makeSkillMd } from "../support/skills.ts";
import { expect, openPage, test } from "../support/test.ts";

test("the editor previews and validates a new skill during typing", async ({ page, ana }) => {
  await page.getByRole("link", { name: "write one" }).click();
  await page.getByLabel("Name").fill("deploy");
  const textArea = page.getByLabel("Text of SKILL.md");
  await expect(textArea).toHaveValue(/name: deploy\n/);
  await expect(page.getByText("SKILL.md has no description")).toBeVisible();

  await textArea.fill(makeSkillMd("deploy", "# Ship it\n\nSee steps.md", "Ship a build: tag it"));
  await expect(page.getByText("Saving will repair this")).toBeVisible();
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview.getByRole("heading", { name: "Ship it" })).toBeVisible();

  await page.getByRole("button", { name: "Add file" }).click();
  await page.getByLabel("File path").fill("../steps.md");
  await expect(page.getByText("must stay inside its folder")).toBeVisible();
  await page.getByLabel("File path").fill("steps.md");
  await page.getByLabel("Text of steps.md").fill("Tag it.");
  await page.getByRole("button", { name: "Save" }).click();

  await expect(page).toHaveURL("/w/ana/skills/deploy/files/steps.md");
  expect(await ana.readFile("deploy", "SKILL.md")).toContain('description: "Ship a build: tag it"');
  expect(await ana.readFile("deploy", "steps.md")).toBe("Tag it.");
});

test("files are renamed, deleted and uploaded, and CRLF is kept", async ({ page, ana }) => {
  await ana.saveSkill("debugging", { ...debuggingSkill, "windows.txt": "one\r\ntwo\r\n" });
  await openPage(page, "/w/ana/skills/debugging/edit?file=windows.txt");
  await expect(page.getByLabel("Text of windows.txt")).toHaveValue("one\ntwo\n");
  await page.getByLabel("Text of windows.txt").fill("one\nthree\n");
  await page.getByRole("button", { name: "checklist.md" }).click();
  await page.getByLabel("File path").fill("docs/list.md");
  await page.getByRole("button", { name: "loop.svg" }).click();
  await page.getByRole("button", { name: "Delete this file" }).click();
  const upload = { name: "data.bin", mimeType: "", buffer: Buffer.from([0, 255]) };
  await page.locator("input[type=file]").setInputFiles(upload);
  await expect(page.getByText("A binary file")).toBeVisible();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page).toHaveURL(/files\/data.bin$/);

  const saved = await (await ana.call("GET", "/workspaces/ana/skills/debugging")).json();
  const paths = saved.files.map((file: { path: string }) => file.path);
  expect(paths).toEqual(["SKILL.md", "data.bin", "docs/list.md", "scripts/lint.sh", "windows.txt"]);
  expect(await ana.readFile("debugging", "docs/list.md")).toBe(debuggingSkill["checklist.md"]);
  expect(await ana.readFile("debugging", "windows.txt")).toBe("one\r\nthree\r\n");
});

test("a conflicting save keeps the draft and shows the other change", async ({
  page,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(409);
  await ana.saveSkill("debugging", debuggingSkill);
  await openPage(page, "/w/ana/skills/debugging/edit");
  const draftText = makeSkillMd("debugging", "My way.");
  await page.getByLabel("Text of SKILL.md").fill(draftText);
  await ana.saveSkill("debugging", {
    ...debuggingSkill,
    "checklist.md": "Their way.\n",
    "new.md": "New.",
  });
  await page.getByRole("button", { name: "Save", exact: true }).click();

  await expect(page.getByRole("region", { name: "The other change" })).toContainText("Their way.");
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(draftText);
  await page.getByRole("button", { name: "Save on top of this change" }).click();
  await expect(page).toHaveURL("/w/ana/skills/debugging");
  expect(await ana.readFile("debugging", "SKILL.md")).toBe(draftText);
  expect(await ana.readFile("debugging", "checklist.md")).toBe("Their way.\n");
  expect(await ana.readFile("debugging", "new.md")).toBe("New.");
});

test("a conflict names a file that the draft deletes, and a deleted skill can be saved as a new one", async ({
  page,
  ana,
  expectedErrorStatuses,
  deletedSkills,
}) => {
  deletedSkills.push("debugging");
  expectedErrorStatuses.push(409, 404);
  await ana.saveSkill("debugging", debuggingSkill);
  await openPage(page, "/w/ana/skills/debugging/edit?file=checklist.md");
  await expect(page.getByLabel("Text of checklist.md")).toHaveValue(/linter/);
  await page.getByRole("button", { name: "Delete this file" }).click();
  await ana.saveSkill("debugging", { ...debuggingSkill, "checklist.md": "Their way." });
  const saveButton = page.getByRole("button", { name: "Save", exact: true });
  await saveButton.click();
  await expect(page.getByText("You both changed checklist.md")).toBeVisible();

  const { hash } = await (await ana.call("GET", "/workspaces/ana/skills/debugging")).json();
  await ana.call("DELETE", `/workspaces/ana/skills/debugging?baseHash=${hash}`);
  await saveButton.click();
  await expect(page.getByText("the skill was deleted")).toBeVisible();
  await expect(page.getByText("A new skill would lack loop.svg, scripts/lint.sh")).toBeVisible();
  await page.getByRole("button", { name: "Save as a new skill" }).click();
  await expect(page).toHaveURL("/w/ana/skills/debugging");
  expect(await ana.readFile("debugging", "SKILL.md")).toBe(debuggingSkill["SKILL.md"]);
});

test("unsaved text survives navigation, until it is discarded", async ({ page, ana }) => {
  await ana.saveSkill("debugging", debuggingSkill);
  await openPage(page, "/w/ana/skills/debugging");
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Text of SKILL.md").fill("Half a thought");
  await page.goBack();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue("Half a thought");
  await page.getByRole("button", { name: "Discard them" }).click();
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(String(debuggingSkill["SKILL.md"]));
});

test("deleting a skill needs confirmation", async ({ page, ana, deletedSkills }) => {
  deletedSkills.push("debugging");
  await ana.saveSkill("debugging", debuggingSkill);
  await openPage(page, "/w/ana/skills/debugging");
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("heading", { name: "No skills yet" })).toBeVisible();
});
