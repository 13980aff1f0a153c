//! Cache invalidation. Every change to a workspace's skills increments its `generation`, and records
//! that value for the changed name in `skill_changes`. A cache on any replica catches up from there.

use skillshelf_db::{SkillId, Statement, WorkspaceId, sql};
use skillshelf_format::Name;

/// Expands to SQL that marks skills as changed in every workspace that has them. `$skill_ids` is
/// the SQL inside `IN (…)` that selects them.
macro_rules! bump_skill_generations_sql {
    ($skill_ids:literal) => {
        concat!(
            "UPDATE workspaces SET generation = generation + 1
             WHERE id IN (SELECT workspace_id FROM workspace_skills WHERE skill_id IN (",
            $skill_ids,
            "));
             INSERT INTO skill_changes (workspace_id, name, generation)
             SELECT ws.workspace_id, ws.name, w.generation
             FROM workspace_skills ws JOIN workspaces w ON w.id = ws.workspace_id WHERE ws.skill_id IN (",
            $skill_ids,
            ") ON CONFLICT (workspace_id, name) DO UPDATE SET generation = excluded.generation"
        )
    };
}
pub(crate) use bump_skill_generations_sql;

/// Marks `skill_id` as changed in every workspace that has it.
pub fn bump_skill_generations(skill_id: SkillId) -> Statement {
    sql!(bump_skill_generations_sql!("$1"), skill_id)
}

/// Marks the skill `name` as changed in `workspace_id` only, when a share is created or removed.
pub fn bump_workspace_generation(workspace_id: WorkspaceId, name: &Name) -> Statement {
    sql!(
        "UPDATE workspaces SET generation = generation + 1 WHERE id = $1;
         INSERT INTO skill_changes (workspace_id, name, generation)
         SELECT id, $2, generation FROM workspaces WHERE id = $1
         ON CONFLICT (workspace_id, name) DO UPDATE SET generation = excluded.generation",
        workspace_id,
        name
    )
}
