import { expect, openPage, test } from "../support/test.ts";

const SKILLS_TAB = "/w/ana/settings/skills";

function createFiles(name: string, description: string): Record<string, string> {
  return { "SKILL.md": `---\nname: ${name}\ndescription: ${description}\n---\nBody\n` };
}

test("rows keep the API's order when a search both adds and moves them", async ({ page, ana }) => {
  const words = ["apple", "berry", "cedar", "delta", "ember", "flint", "grape"];
  let seed = 7;
  const nextRandom = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const pickWords = (maxCount: number) =>
    Array.from({ length: 1 + nextRandom(maxCount) }, () => words[nextRandom(words.length)]).join(
      " ",
    );
  for (let index = 0; index < 30; index++) {
    await ana.saveSkill(`s-${index}`, createFiles(`s-${index}`, pickWords(4)));
  }
  await openPage(page, SKILLS_TAB);

  for (let round = 0; round < 20; round++) {
    const query = pickWords(2);
    await page.getByLabel("Search skills").fill(query);
    const response = await ana.call("GET", `/workspaces/ana/skills?limit=25&q=${query}`);
    const { skills } = (await response.json()) as { skills: { name: string }[] };
    await expect(page.locator(".skill-row .skill-name"), query).toHaveText(
      skills.map((skill) => skill.name),
    );
  }
});

test("a change by another user updates its row, and keeps the focus in another row", async ({
  page,
  ana,
}) => {
  for (const name of ["deploy", "notes"])
    await ana.saveSkill(name, createFiles(name, "Original text"));
  await openPage(page, SKILLS_TAB);
  await page.getByLabel("Select notes").check();

  await ana.saveSkill("deploy", createFiles("deploy", "Changed text"));
  await ana.saveSkill("audit", createFiles("audit", "New text"));

  await expect(page.getByText("Changed text")).toBeVisible();
  await expect(page.locator(".skill-row .skill-name")).toHaveText(["audit", "deploy", "notes"]);
  await expect(page.getByLabel("Select notes")).toBeFocused();
});
