// Typed text is never lost, or saved to another file, without the user's confirmation.

import type { Page } from "@playwright/test";
import { Agent } from "../support/agent.ts";
import { makeSkillMd } from "../support/skills.ts";
import {
  expect,
  expectAccessible,
  openPage,
  signIn,
  test,
  waitForHydration,
} from "../support/test.ts";

const files = {
  "SKILL.md": makeSkillMd("demo"),
  "notes.md": "Notes\n",
  "scripts/run.sh": "echo one\n",
};

function getButton(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

async function uploadFile(page: Page, name: string, buffer: Buffer): Promise<void> {
  await page
    .locator("input[type=file]")
    .setInputFiles({ name, buffer, mimeType: "application/octet-stream" });
}

async function reloadPage(page: Page): Promise<void> {
  await page.reload();
  await waitForHydration(page);
}

test.beforeEach(async ({ page, ana }) => {
  page.on("dialog", (dialog) => dialog.accept());
  await ana.saveSkill("demo", files);
});

test("paths and names stay with their files through Back, Forward and a reload", async ({
  page,
  ana,
}) => {
  await openPage(page, "/w/ana/skills/demo/files/notes.md");
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("File path").fill("renamed.md");
  await reloadPage(page);
  await expect(page.getByLabel("File path")).toHaveValue("renamed.md");
  await getButton(page, "scripts/run.sh").click();
  await page.getByLabel("Text of scripts/run.sh").fill("echo two\n");
  await page.goBack();
  await expect(page.getByRole("link", { name: "Edit" })).toBeVisible();
  await page.goForward();
  await expect(page.getByLabel("Text of scripts/run.sh")).toHaveValue("echo two\n");
  await getButton(page, "Save").click();
  await expect(page).toHaveURL(/files\/scripts\/run.sh$/);
  expect(await ana.readFile("demo", "scripts/run.sh")).toBe("echo two\n");
  expect(await ana.readFile("demo", "renamed.md")).toBe("Notes\n");

  await openPage(page, "/w/ana/new");
  await page.getByLabel("Name", { exact: true }).fill("fresh");
  await reloadPage(page);
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(/name: fresh/);
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("fresh");
});

test("a draft with a large file survives navigation, and a reload lists the files that it dropped", async ({
  page,
}) => {
  await openPage(page, "/w/ana/skills/demo");
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Text of SKILL.md").fill(makeSkillMd("demo", "Typed"));
  await uploadFile(page, "picture.png", Buffer.alloc(4_000_000));
  await expect(getButton(page, "picture.png, changed")).toBeVisible();
  await page.goBack();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(getButton(page, "picture.png, changed")).toBeVisible();

  await reloadPage(page);
  await expect(page.getByText("picture.png were too large to keep")).toBeVisible();
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(/Typed/);
});

test("text typed during a save is kept, and Cancel, an upload and a deletion need confirmation", async ({
  page,
  ana,
}) => {
  await openPage(page, "/w/ana/skills/demo/edit?file=notes.md");
  const textArea = page.getByLabel("Text of notes.md");
  await textArea.fill("Sent");
  await page.route(
    /skills\/demo$/,
    async (route) => {
      await textArea.fill("Sent, and more");
      await route.fallback();
    },
    { times: 1 },
  );
  await getButton(page, "Save").click();
  await expect(page.getByText("except for what you changed during the save")).toBeVisible();
  expect(await ana.readFile("demo", "notes.md")).toBe("Sent");

  for (const eraseText of [
    () => getButton(page, "Cancel").click(),
    () => uploadFile(page, "notes.md", Buffer.from("Uploaded")),
    () => getButton(page, "Delete this file").click(),
  ]) {
    await eraseText();
    await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await expect(textArea).toHaveValue("Sent, and more");
  }
  await getButton(page, "Save").click();
  await expect(page).toHaveURL(/files\/notes.md$/);
  expect(await ana.readFile("demo", "notes.md")).toBe("Sent, and more");
});

test("a grantee sees a preview, and saving after a concurrent rename keeps every file", async ({
  page,
  server,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(404);
  await signIn(page, server.createMember("bo"));
  await ana.call("PUT", "/workspaces/ana/skills/demo/grants/bo", { access: "write" });
  await openPage(page, "/w/ana/skills/demo/edit");
  await page.getByLabel("Text of SKILL.md").fill(makeSkillMd("demo", "By Bo"));
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("By Bo");

  const { hash } = await (await ana.call("GET", "/workspaces/ana/skills/demo")).json();
  await ana.call("POST", "/workspaces/ana/skills/demo/rename", { name: "renamed", baseHash: hash });
  await getButton(page, "Save").click();
  await expect(page.getByText("This skill was renamed to renamed")).toBeVisible();
  await getButton(page, "Save on top of this change").click();
  await expect(page).toHaveURL("/w/ana/skills/renamed");
  expect(await ana.readFile("renamed", "SKILL.md")).toBe(
    makeSkillMd("demo", "By Bo").replace("demo", "renamed"),
  );
  expect(await ana.readFile("renamed", "notes.md")).toBe("Notes\n");
});

test("a draft is restored after a rename and a reload, and is not shown to the next user", async ({
  page,
  server,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(404);
  await openPage(page, "/w/ana/skills/demo/edit");
  await page.getByLabel("Text of SKILL.md").fill(makeSkillMd("demo", "Typed"));
  const { hash } = await (await ana.call("GET", "/workspaces/ana/skills/demo")).json();
  await ana.call("POST", "/workspaces/ana/skills/demo/rename", { name: "renamed", baseHash: hash });
  await page.reload();
  await expect(page).toHaveURL(/skills\/renamed\/edit/);
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(/Typed/);

  await signIn(page, server.createMember("bo"));
  await ana.call("PUT", "/workspaces/ana/skills/renamed/grants/bo", { access: "write" });
  await openPage(page, "/w/ana/skills/renamed/edit");
  await expect(page.getByLabel("Text of SKILL.md")).toHaveValue(/name: renamed/);
  await expect(page.getByText("unsaved changes from earlier")).toBeHidden();
});

test("an edit keeps mixed line endings and an encoded path, and a credential needs confirmation", async ({
  page,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(422);
  const token = `ghp_${"a1".repeat(18)}`;
  await ana.saveSkill("demo", { ...files, "a b.md": "Other", "a%20b.md": "one\r\ntwo\nthree\r\n" });
  await openPage(page, "/w/ana/skills/demo/files/a%2520b.md");
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Text of a%20b.md").fill(`one\ntwo\n${token}\n`);
  await getButton(page, "Save").click();
  await expect(page.getByText("a credential at a%20b.md:3")).toBeVisible();
  await expectAccessible(page);
  await getButton(page, "Save with it").click();
  await expect(page.getByRole("article")).toContainText(token);
  expect(await ana.readFile("demo", "a%2520b.md")).toBe(`one\r\ntwo\n${token}\r\n`);
  expect(await ana.readFile("demo", "a%20b.md")).toBe("Other");
});

test("a reviewer's edits persist across a refetch of the proposal", async ({
  page,
  server,
  ana,
  expectedErrorStatuses,
}) => {
  expectedErrorStatuses.push(409);
  const agent = await Agent.connect(`${server.url}/mcp/ana`, await ana.createAgentToken());
  const response = await agent.callTool("saveSkill", {
    uri: "skill://demo/new.md",
    content: "Proposed",
  });
  await openPage(page, /http\S+/.exec(response)?.[0] ?? "");
  await getButton(page, "Edit first").click();
  await page.getByLabel("Text of new.md").fill("Reviewed");
  await agent.callTool("saveSkill", { uri: "skill://demo/late.md", content: "Late" });
  await getButton(page, "Approve with edits").click();
  await getButton(page, "Read it again").click();
  await expect(page.getByText("an earlier version of the proposal")).toBeVisible();
  await expect(page.getByLabel("Text of new.md")).toHaveValue("Reviewed");
  await getButton(page, "Approve with edits").click();
  await expect(page.getByText("Nothing waits for review")).toBeVisible();
  expect(await ana.readFile("demo", "new.md")).toBe("Reviewed");
});
