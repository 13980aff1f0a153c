// Rendering of skills and their files, and pagination of the list.

import { debuggingSkill, makeSkillMd } from "../support/skills.ts";
import { expect, openPage, test } from "../support/test.ts";

test("a skill is rendered with its table, tasks, image, code and references", async ({
  page,
  ana,
}) => {
  await ana.saveSkill("debugging", debuggingSkill);
  await ana.saveSkill("code-review", { "SKILL.md": makeSkillMd("code-review") });
  await openPage(page, "/w/ana/skills/debugging");
  const article = page.getByRole("article");

  await expect(article.getByRole("definition")).toHaveText(["MIT", "testing, bugs"]);
  await expect(article.getByRole("cell", { name: "The profile" })).toBeVisible();
  await expect(article.getByRole("checkbox", { checked: true })).toHaveCount(1);
  await expect(article.getByAltText("The loop")).toHaveJSProperty("naturalWidth", 40);
  await expect(article.locator(".hl-string")).toHaveText('"halve them"');
  await expect(article.locator("pre").getByRole("link")).toHaveText("scripts/lint.sh");
  await expect(article.locator(".ref-missing")).toHaveText("the old notes");

  await page.getByText("All files (4)").click();
  await expect(page.getByRole("link", { name: "loop.svg" })).toBeVisible();
  await page.getByRole("link", { name: "As the agent sees it" }).click();
  await expect(article.getByText(/about \d+ tokens/)).toBeVisible();
  expect(await article.locator("pre").textContent()).toBe(debuggingSkill["SKILL.md"]);

  await page.goBack();
  await article.getByRole("link", { name: "kit:code-review" }).click();
  const breadcrumbs = page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link");
  await expect(breadcrumbs).toHaveText(["Skills", "debugging", "code-review"]);
});

test("files with special characters in their names open by link and by reload", async ({
  page,
  ana,
}) => {
  const names = ["a b#c?.md", "100%25 & more.md", "参考/说明.md"];
  const files = Object.fromEntries(names.map((name, index) => [name, `File number ${index}`]));
  await ana.saveSkill("odd", { "SKILL.md": makeSkillMd("odd"), ...files });
  await openPage(page, "/w/ana/skills/odd");
  for (const [index, name] of names.entries()) {
    await page.getByText("All files").click();
    await page.getByRole("link", { name }).click();
    await expect(page.getByRole("article")).toContainText(`File number ${index}`);
    await openPage(page, page.url());
    await expect(page.getByRole("article")).toContainText(`File number ${index}`);
  }
});

test("script in Markdown, an SVG or a description does not execute", async ({ page, ana }) => {
  const payload = "</script><script>console.error('ran')</script><img src=x onerror=alert(1)>";
  await ana.saveSkill("hostile", {
    "SKILL.md": makeSkillMd(
      "hostile",
      `${payload}\n\n[go](javascript:alert(1)) ![](x.svg)`,
      payload,
    ),
    "x.svg": '<svg xmlns="http://www.w3.org/2000/svg"><script>console.error("ran")</script></svg>',
  });
  await openPage(page, "/w/ana/settings/skills");
  await expect(page.getByText(payload)).toBeVisible();
  await openPage(page, "/w/ana/skills/hostile");
  await expect(page.getByText(payload)).toHaveCount(2);
  await expect(page.getByRole("link", { name: "go", exact: true })).toHaveCount(0);
  await openPage(page, "/w/ana/skills/hostile/files/x.svg");
  await expect(page.getByAltText("x.svg")).toBeAttached();
});

test("the list searches during typing, paginates, and keeps both in its URL", async ({
  page,
  ana,
}) => {
  for (let index = 10; index < 40; index++) {
    await ana.saveSkill(`chore-${index}`, { "SKILL.md": makeSkillMd(`chore-${index}`) });
  }
  await ana.saveSkill("debugging", debuggingSkill);
  await openPage(page, "/w/ana/settings/skills");
  const rows = page.getByRole("list", { name: "Skills" }).getByRole("listitem");
  await expect(rows).toHaveCount(25);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(rows).toHaveCount(6);

  await page.getByLabel("Search skills").pressSequentially("100% root cau");
  await expect(page).toHaveURL(/root\+cau$/);
  await expect(rows).toHaveText([/debugging/]);
  await openPage(page, page.url());
  await expect(page.getByLabel("Search skills")).toHaveValue("100% root cau");
  await page.getByLabel("Search skills").fill("zeppelin");
  await expect(page.getByRole("heading", { name: "No skill matches" })).toBeVisible();
});

test("pages can be read without JavaScript", async ({ browser, server }) => {
  const ana = server.createOwner("ana");
  await ana.saveSkill("debugging", debuggingSkill);
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(ana.signInUrl);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("link", { name: "debugging" }).click();
  await page.getByRole("article").getByRole("link", { name: "checklist.md" }).click();
  await expect(page.getByText("Run the linter first")).toBeVisible();
  await page.close();
});
