import type { Locator, Page } from "@playwright/test";
import type { Files } from "./files.ts";
import { makeSkillMd } from "./skills.ts";

/** Enters `url` in the import form, and clicks the button `buttonName`. */
export async function startImport(page: Page, url: string, buttonName = "Import"): Promise<void> {
  await page.getByLabel("Import from GitHub").fill(url);
  await page.getByRole("button", { name: buttonName, exact: true }).click();
}

/** Imports `url`, and opens the report once the import has ended. */
export async function importAndOpenReport(page: Page, url: string): Promise<void> {
  await startImport(page, url);
  await page.getByRole("link", { name: "View the report" }).click();
}

/** Returns the group of a report that has `heading`. */
export function getReportGroup(page: Page, heading: string): Locator {
  const summary = page.locator("summary strong").getByText(heading, { exact: true });
  return page.locator(".report-group").filter({ has: summary });
}

/** Returns a skill with `body` for each of `directories`, named after its last segment. */
export function makeSkills(directories: string[], body = ""): Files {
  return Object.fromEntries(
    directories.map((path) => [
      `${path}/SKILL.md`,
      makeSkillMd(path.split("/").at(-1) ?? "", body),
    ]),
  );
}

/** Returns the directories `skills/s00`, `skills/s01` and so on. */
export function listNumberedDirectories(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `skills/s${String(index).padStart(2, "0")}`);
}

/** A file that makes a repository too large to download whole. */
export const largeFile: Files = { "data.bin": Buffer.alloc(70 << 20) };
