// On-demand loading of WebAssembly modules, and recovery from failed downloads.

import type { Page } from "@playwright/test";
import { writeFiles } from "../support/files.ts";
import { debuggingSkill } from "../support/skills.ts";
import { expect, openPage, test, waitForHydration } from "../support/test.ts";

const lazyModulePattern = /\/(?!app_bg)[^/]+\.wasm$/;

/** Returns a list that collects the file name of each WebAssembly request of `page`. */
function recordWasmRequests(page: Page): string[] {
  const names: string[] = [];
  page.on("request", (request) => names.push(...(/[^/]+\.wasm$/.exec(request.url()) ?? [])));
  return names;
}

test("the Skills tab and the reader need only the main module, and the editor loads on demand", async ({
  page,
  ana,
}) => {
  await ana.saveSkill("debugging", debuggingSkill);
  const requests = recordWasmRequests(page);
  await openPage(page, "/w/ana/settings/skills");
  await page.getByRole("link", { name: "debugging" }).click();
  await expect(page.getByRole("heading", { name: "When you are stuck" })).toBeVisible();
  expect(requests).toEqual(["app_bg.wasm"]);

  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByLabel("Text of SKILL.md")).toBeVisible();
  expect(requests).toContain("split_editor.wasm");
  expect(requests).not.toContain("split_settings.wasm");
});

test("a lazy page that the server renders preloads exactly the files that it uses", async ({
  page,
  ana: _,
}) => {
  const requests = recordWasmRequests(page);
  const response = await page.goto("/w/ana/new");
  await waitForHydration(page);
  const preloaded = response?.headers().link?.match(/[^/]+\.wasm/g) ?? [];
  expect(requests.sort()).toEqual(["app_bg.wasm", ...preloaded].sort());
});

test("a module that arrives after the user has navigated away does not replace the page", async ({
  page,
  ana: _,
}) => {
  const blockedRequests: (() => Promise<void>)[] = [];
  await page.route("**/split_settings.wasm", (route) => {
    blockedRequests.push(() => route.continue());
  });
  await page.getByRole("link", { name: "Setup" }).click();
  await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
  await expect.poll(() => blockedRequests.length).toBe(1);
  await page.goBack();
  await Promise.all([page.waitForResponse(/settings\.wasm/), blockedRequests[0]?.()]);
  await expect(page.getByRole("heading", { name: "No skills yet" })).toBeVisible();

  await page.goForward();
  await expect(page.getByRole("heading", { name: "Connect an agent" })).toBeVisible();
});

test("after an upgrade removes the modules, a page and an upload prompt for a reload, which recovers", async ({
  page,
  ana: _,
  expectedErrorStatuses,
  expectedConsoleErrors,
}, info) => {
  expectedErrorStatuses.push(404);
  expectedConsoleErrors.push(/WebAssembly/);
  await page.route(lazyModulePattern, (route) => route.fulfill({ status: 404 }));
  writeFiles(info.outputPath("debugging"), debuggingSkill);
  await page.locator("input[webkitdirectory]").setInputFiles(info.outputPath("debugging"));
  await expect(page.getByRole("alert")).toContainText("Reload the page");
  await page.getByRole("link", { name: "Setup" }).click();
  await expect(page.getByRole("heading", { name: "This page did not load" })).toBeVisible();
  await expect(page).toHaveTitle(/not loaded/);

  await page.unroute(lazyModulePattern);
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.getByRole("heading", { name: "Connect an agent" })).toBeVisible();
  await waitForHydration(page);
});

test("a failed download during a page load is retried once, and then reported", async ({
  page,
  expectedConsoleErrors,
}) => {
  expectedConsoleErrors.push(/ERR_FAILED|Failed to fetch/);
  await page.route("**/split_account.wasm", (route) => route.abort(), { times: 1 });
  await openPage(page, "/sign-in");
  await expect(page.getByRole("alert")).toHaveCount(0);

  await page.route(lazyModulePattern, (route) => route.abort());
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Reload the page");
});
