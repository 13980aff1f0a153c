// Layout and accessibility checks of every page.

import { debuggingSkill, makeSkillMd } from "../support/skills.ts";
import { expectAccessible, openPage, test } from "../support/test.ts";

const displays = [
  { name: "on a desktop", colorScheme: "light", viewport: { width: 1440, height: 900 } },
  { name: "on a phone, in dark mode", colorScheme: "dark", viewport: { width: 375, height: 700 } },
] as const;

for (const { name, ...display } of displays) {
  test.describe(name, () => {
    test.use(display);

    test("every page fits the viewport and passes axe", async ({ page, ana }) => {
      const longName = "w".repeat(64);
      await ana.saveSkill("debugging", debuggingSkill);
      await ana.saveSkill(longName, {
        "SKILL.md": makeSkillMd(longName, longName.repeat(3), "整理会议发票".repeat(40)),
      });
      await ana.createAgentToken();
      await ana.createWorkspace("ops");
      await ana.call("PUT", `/workspaces/ana/skills/${longName}/shares/ops`);
      for (const path of [
        "/sign-in",
        "/first-run",
        "/account",
        "/workspaces/new",
        "/w/ana/settings/skills",
        "/w/ana/settings/imports",
        "/w/ana/settings/imports/updates",
        "/w/ana/settings/imports/sources/acme/kit",
        "/w/ana/settings/setup",
        "/join",
        "/reset",
        "/shared",
        "/w/ana/settings/skills/deleted",
        "/w/ana/settings/sharing",
        "/w/ana/settings/review",
        "/w/ana/settings/activity",
        "/w/ops/settings/members",
        "/w/ops/settings/sharing",
        "/w/ana/skills/debugging/history",
        "/w/ana/skills/debugging/sharing",
        "/w/ana/new",
        "/w/ana/skills/debugging",
        "/w/ana/skills/debugging/edit",
        "/w/ana/skills/debugging/files/scripts/lint.sh",
        `/w/ana/skills/${longName}`,
      ]) {
        await openPage(page, path);
        await expectAccessible(page);
      }
    });
  });
}
