// Sign-in through an OpenID Connect provider.

import type { Page } from "@playwright/test";
import { IdentityProvider } from "../support/identity-provider.ts";
import { test as base, expect, expectAccessible, openPage } from "../support/test.ts";

const test = base.extend<{ provider: IdentityProvider; signupAccount: string }>({
  signupAccount: ["", { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright requires a destructuring pattern.
  provider: async ({}, use) => {
    const provider = await IdentityProvider.start();
    await use(provider);
    provider.stop();
  },
  serverEnv: async ({ provider, signupAccount }, use) =>
    use({ ...provider.serverEnv, SKILLSHELF_OIDC_ACCOUNT: signupAccount }),
  server: async ({ server, provider }, use) => {
    provider.registerClient(server.url);
    await use(server);
  },
});

/** Signs `page` out, opens `startUrl`, and starts single sign-on there. */
async function signInWithProvider(page: Page, startUrl = "/"): Promise<void> {
  await page.context().clearCookies();
  await openPage(page, startUrl);
  await page.getByRole("button", { name: "with single sign-on" }).click();
}

test("an identity signs in only while it is connected to a user", async ({
  page,
  provider,
  ana: _,
}) => {
  provider.nextUser = { subject: "subject-1", username: "ana" };
  const sessionCookies = await page.context().cookies();
  await signInWithProvider(page);
  await expect(page.getByText("Nobody here has that identity")).toBeVisible();
  await expectAccessible(page);

  await page.context().addCookies(sessionCookies);
  await openPage(page, "/account");
  await page.getByRole("button", { name: "Connect single sign-on" }).click();
  await expect(page.getByText("It is connected")).toBeVisible();
  await signInWithProvider(page, "/account");
  await page.getByRole("button", { name: "Disconnect" }).click();
  await expect(page.getByRole("button", { name: "Connect single sign-on" })).toBeVisible();
  await signInWithProvider(page);
  await expect(page.getByText("Nobody here has that identity")).toBeVisible();
});

test("an invite admits one identity, with the invite's role", async ({ page, provider, ana }) => {
  const invite = await (await ana.call("POST", "/invites", { role: "admin" })).json();
  provider.nextUser = { subject: "subject-2", username: "Bo.Li@example.com" };
  await signInWithProvider(page, invite.url);
  await expect(page).toHaveURL("/w/bo-li/settings/skills");
  const { people } = await (await ana.call("GET", "/people")).json();
  expect(people).toContainEqual({ handle: "bo-li", role: "admin" });

  provider.nextUser = { subject: "subject-3", username: "cy" };
  await signInWithProvider(page, invite.url);
  await expect(page.getByText("has been used or has expired")).toBeVisible();
  provider.nextUser = undefined;
  await signInWithProvider(page);
  await expect(page.getByText("did not sign you in")).toBeVisible();
});

test.describe("with an account that admits every user of the provider", () => {
  test.use({ signupAccount: "Acme" });

  test("a matching username creates a new member instead of signing in the existing user", async ({
    page,
    provider,
    ana,
  }) => {
    provider.nextUser = { subject: "subject-4", username: "ana" };
    for (const startUrl of ["/", "/sign-in?next=//elsewhere.invalid"]) {
      await signInWithProvider(page, startUrl);
      await expect(page).toHaveURL("/w/ana-2/settings/skills");
    }
    await ana.call("POST", "/people/ana-2/reset");
    await signInWithProvider(page);
    await expect(page.getByText("Nobody here has that identity")).toBeVisible();
  });

  test("a callback with a mismatched state, nonce or PKCE challenge is rejected", async ({
    page,
    provider,
    server,
  }) => {
    server.createOwner("ana");
    server.expectedInLog = /single sign-on failed/;
    provider.nextUser = { subject: "subject-5", username: "cy" };
    for (const field of ["state", "nonce", "code_challenge"]) {
      await page.context().clearCookies();
      const started = await page.request.post("/api/v1/oidc", { data: { purpose: "signIn" } });
      const authorizationUrl = new URL((await started.json()).url);
      authorizationUrl.searchParams.set(field, "x".repeat(43));
      await page.goto(authorizationUrl.href);
      await expect(page).toHaveURL(/sign-in\?failed=/);
      expect((await page.request.get("/api/v1/me")).status()).toBe(401);
    }
  });
});
