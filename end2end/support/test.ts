import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { MockGitHub } from "./github.ts";
import { Server, type User } from "./server.ts";

type Fixtures = {
  github: MockGitHub;
  /** Additional environment variables for the server. */
  serverEnv: NodeJS.ProcessEnv;
  server: Server;
  /** The account's owner, signed in on `page`, in her personal workspace. */
  ana: User;
  /** The HTTP error statuses that a test causes. Chromium logs each of them as a console error. */
  expectedErrorStatuses: number[];
  /** Skills that a test deletes while a page shows them. The page's next refetch may get a 404. */
  deletedSkills: string[];
  /** Patterns for other errors that a test causes in the console. */
  expectedConsoleErrors: RegExp[];
};

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright requires a destructuring pattern.
  github: async ({}, use) => {
    const github = await MockGitHub.start();
    await use(github);
    await github.stop();
  },
  serverEnv: {},
  server: async ({ github, serverEnv }, use) => {
    const server = await Server.start(github.url, serverEnv);
    await use(server);
    await server.stop();
    expect(server.listUnexpectedLogLines()).toEqual([]);
  },
  baseURL: async ({ server }, use) => use(server.url),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright requires a destructuring pattern.
  expectedErrorStatuses: async ({}, use) => use([]),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright requires a destructuring pattern.
  deletedSkills: async ({}, use) => use([]),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright requires a destructuring pattern.
  expectedConsoleErrors: async ({}, use) => use([]),
  page: async ({ page, expectedErrorStatuses, deletedSkills, expectedConsoleErrors }, use) => {
    const errors: { text: string; url: string }[] = [];
    page.on("pageerror", (error) => errors.push({ text: String(error), url: page.url() }));
    page.on("console", (message) => {
      const isFromLeptos = message.type() === "warning" && message.text().includes(".rs:");
      if (message.type() === "error" || isFromLeptos) {
        errors.push({ text: message.text(), url: message.location().url });
      }
    });
    await use(page);
    const unexpectedErrors = errors.filter(({ text, url }) => {
      const status = Number(/responded with a status of (\d+)/.exec(text)?.[1]);
      const skill = /\/api\/v1\/workspaces\/[^/]+\/skills\/([^/?]+)/.exec(url)?.[1] ?? "";
      const isExpected =
        expectedErrorStatuses.includes(status) ||
        (status === 404 && deletedSkills.includes(skill)) ||
        expectedConsoleErrors.some((pattern) => pattern.test(text));
      return !isExpected;
    });
    expect(unexpectedErrors).toEqual([]);
  },
  ana: async ({ server, page }, use) => {
    const ana = server.createOwner("ana");
    await signIn(page, ana);
    await use(ana);
  },
});

/** Signs `page` in by the one-time link of `user`, and waits until the next page is hydrated. */
export async function signIn(page: Page, user: User): Promise<void> {
  await page.request.post(user.signInUrl);
  await openPage(page, user.serverUrl);
}

/** Navigates `page` to `url`, and waits until it is hydrated. */
export async function openPage(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await waitForHydration(page);
}

/** Waits until the WebAssembly has hydrated `page`. */
export async function waitForHydration(page: Page): Promise<void> {
  await expect(page.locator("body[data-ready]")).toBeAttached();
}

/** Asserts that `page` has no horizontal overflow, and no serious or critical axe violation. */
export async function expectAccessible(page: Page): Promise<void> {
  const overflow = await page.evaluate("document.documentElement.scrollWidth - innerWidth");
  expect(overflow, `${page.url()} overflows horizontally`).toBeLessThanOrEqual(0);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const seriousViolations = violations.filter(
    ({ impact }) => impact === "serious" || impact === "critical",
  );
  const descriptions = seriousViolations.map(
    ({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`,
  );
  expect(descriptions, page.url()).toEqual([]);
}

export { expect };
