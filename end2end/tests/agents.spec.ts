// The MCP endpoint, through the official clients.

import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Agent, handshakes } from "../support/agent.ts";
import { debuggingSkill, makeSkillMd } from "../support/skills.ts";
import { expect, openPage, test } from "../support/test.ts";

for (const handshake of handshakes) {
  test(`an agent finds, loads and saves skills, with the ${handshake} handshake`, async ({
    page,
    server,
    ana,
  }) => {
    await ana.saveSkill("debugging", debuggingSkill);
    await ana.saveSkill("testing", {
      "SKILL.md": makeSkillMd("testing", "", "Write a test first."),
    });
    await page.getByRole("link", { name: "Setup" }).click();
    await page.getByLabel("It is live at once").check();
    await page.getByLabel("Token name").fill("Laptop");
    await page.getByLabel("Access").selectOption("Read and write");
    await page.getByRole("button", { name: "Create token" }).click();
    const command = page.getByText(/claude mcp add[\s\S]*Bearer ssa_/);
    const [, endpoint, token] =
      /(http:\S+)[\s\S]*Bearer (\w+)/.exec(await command.innerText()) ?? [];
    expect(endpoint).toBe(`${server.url}/mcp/ana`);
    await expect(page.getByText("mcp__skillshelf__*")).toBeVisible();

    const agent = await Agent.connect(endpoint, token, handshake);
    expect(agent.client.getInstructions()).toContain("searchSkills");
    const searchResult = await agent.callTool("searchSkills", {
      q: "a test fails and I need the root cause",
    });
    const [uri] = /skill:\/\/\S+/.exec(searchResult) ?? [];
    expect(await agent.callTool("loadSkill", { uri })).toContain("skill://debugging/checklist.md");
    const reference = await agent.callTool("loadSkill", { uri: "skill://debugging/checklist.md" });
    expect(reference).toContain("Run the linter first");

    await agent.callTool("saveSkill", {
      uri: "skill://rotate",
      content: makeSkillMd("rotate", "Old way."),
    });
    await page.getByRole("link", { name: "Skills", exact: true }).click();
    await page.getByRole("link", { name: "rotate" }).click();
    await expect(page.locator(".skill-header").getByText("Generated")).toBeVisible();
    await page.getByRole("link", { name: "Edit" }).click();
    await page.getByLabel("Text of SKILL.md").fill(makeSkillMd("rotate", "New way."));
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page).toHaveURL("/w/ana/skills/rotate");
    expect(await agent.callTool("loadSkill", { uri: "skill://rotate" })).toContain("New way.");

    await openPage(page, "/w/ana/settings/setup");
    await page.getByRole("button", { name: "Revoke" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
    await expect(page.getByText("No tokens yet")).toBeVisible();
    await expect(agent.callTool("loadSkill", { uri })).rejects.toThrow();
  });

  test(`a host verifies every file through the Skills extension, with the ${handshake} handshake`, async ({
    server,
  }) => {
    const ana = server.createOwner("ana");
    const files = { ...debuggingSkill, "a b/é.bin": Buffer.from([0, 255, 13, 10]) };
    await ana.saveSkill("debugging", files);
    await ana.saveSkill("odd", {
      "SKILL.md": makeSkillMd("odd", "", "Odd.\nmetadata: { tags: [a] }"),
    });
    const agent = await Agent.connect(
      `${server.url}/mcp/ana`,
      await ana.createAgentToken(),
      handshake,
    );
    const skills = new SkillsClient(agent.client);

    const { skills: listedSkills, invalid } = await skills.list();
    expect(invalid).toEqual([]);
    expect(listedSkills.map((skill) => skill.frontmatter)).toMatchObject([
      { name: "debugging", license: "MIT" },
    ]);
    const { skill } = await skills.get("skill://debugging/SKILL.md");
    for (const [path, content] of Object.entries(files)) {
      const file = await skills.read(skill, encodeURI(path));
      expect([file.verified, Buffer.from(file.bytes)]).toEqual([true, Buffer.from(content)]);
    }
    const { resources } = await skills.readDirectory("skill://debugging/scripts");
    expect(resources.map((resource) => resource.uri)).toEqual([
      "skill://debugging/scripts/lint.sh",
    ]);
  });
}

test("the legacy SDK lists the four tools", async ({ server }) => {
  const requestInit = { headers: { authorization: `Bearer ${server.createOwner("ana").token}` } };
  const client = new LegacyClient({ name: "test", version: "1" });
  const endpoint = new URL("/mcp/ana", server.url);
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit }));
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  expect(names).toEqual(["searchSkills", "loadSkill", "saveSkill", "deleteSkill"]);
});
