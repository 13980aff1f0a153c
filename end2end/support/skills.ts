import { type Files, prefixPaths } from "./files.ts";

/** Returns a valid SKILL.md with `name` and `description` in its frontmatter, followed by `body`. */
export function makeSkillMd(name: string, body = "", description = `About ${name}.`): string {
  return `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;
}

/** A skill that uses every Markdown feature that the reader renders. */
export const debuggingSkill: Files = {
  "SKILL.md": `---
name: debugging
description: Find the root cause of a bug before fixing it. Use when a test fails or behaviour is unexpected.
license: MIT
metadata:
  tags: testing, bugs
---
# Debugging

Work through \`checklist.md\`, then hand over to kit:code-review. See also [the old notes](notes/old.md).

| Symptom | First look |
|---|--:|
| Slow | The profile |

- [x] Reproduce it
- [ ] Explain it

![The loop](loop.svg)

## When you are stuck

\`\`\`python
def bisect(steps):
    return "halve them"  # then run scripts/lint.sh
\`\`\`
`,
  "checklist.md": "# Checklist\n\nRun the linter first:\n\n```sh\n./scripts/lint.sh --all\n```\n",
  "scripts/lint.sh": '#!/bin/sh\necho "linting"\n',
  "loop.svg":
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="16" fill="teal"/></svg>',
};

/** A repository of three skills. */
export const kitRepository: Files = {
  "README.md": "# Kit\n",
  ...prefixPaths("skills/debugging", debuggingSkill),
  "skills/code-review/SKILL.md": makeSkillMd(
    "code-review",
    "# Review",
    "Read a change for defects.",
  ),
  "skills/release/SKILL.md": makeSkillMd("release", "# Release", "Ship a build: tag it, then push"),
};
