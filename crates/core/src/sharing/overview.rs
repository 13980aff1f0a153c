//! Summaries of who has access to which skills, for the sharing pages.

use std::collections::{HashMap, HashSet};

use skillshelf_api_types::{GridColumn, GridRow, Role, ShareTarget, SharingGrid, SkillAccessList};
use skillshelf_db::SkillId;

use super::{
    queries::{self, NameUseRow},
    service::SharingService,
};
use crate::{
    auth::{
        Access, AuthContext, SkillAccess,
        permission::{ManageSkills, ReadMetadata},
    },
    error::Result,
    workspaces::{WorkspaceRecord, list_account_workspaces},
};

/// The column indexes of one skill's row in the sharing grid.
#[derive(Default)]
struct GridCells {
    shared: Vec<usize>,
    name_conflicts: Vec<usize>,
}

impl SharingService {
    /// Returns the skill's grants, and each workspace that it is or could be shared with.
    pub async fn get_access_list(
        &self,
        access: &SkillAccess<ManageSkills>,
    ) -> Result<SkillAccessList> {
        let skill = self.catalog.get_skill(access).await?;
        skill.check_owned_by(access)?;
        let name_uses = queries::select_name_uses(access.caller.account_id, skill.id, skill.name())
            .fetch_all(&self.database)
            .await?;
        let is_shared_by_workspace: HashMap<_, _> =
            name_uses.iter().map(|row| (row.workspace_id, row.is_shared)).collect();
        let to_target = |workspace: WorkspaceRecord| {
            let is_shared = is_shared_by_workspace.get(&workspace.id).copied();
            let unavailable_reason = match is_shared {
                Some(true) => None,
                _ if workspace.role < Some(Role::Editor) => {
                    Some("You are not an editor there.".to_owned())
                }
                Some(false) => Some(format!("It has another skill named {}.", skill.name())),
                None => None,
            };
            ShareTarget {
                slug: workspace.slug,
                shared: is_shared == Some(true),
                unavailable_reason,
            }
        };
        let other_workspaces = self.list_other_workspaces(access, &name_uses).await?;

        let mut grants = queries::select_grants(skill.id).fetch_all(&self.database).await?;
        grants.sort_by(|left, right| left.handle.cmp(&right.handle));
        Ok(SkillAccessList {
            workspaces: other_workspaces.into_iter().map(to_target).collect(),
            grants,
        })
    }

    /// Returns the shares of the workspace's own skills, and the skills that are shared with it.
    pub async fn get_sharing_grid(&self, access: &Access<ReadMetadata>) -> Result<SharingGrid> {
        let name_uses =
            queries::select_all_name_uses(access.caller.account_id, access.workspace.id)
                .fetch_all(&self.database)
                .await?;
        let other_workspaces = self.list_other_workspaces(access, &name_uses).await?;
        let column_indexes: HashMap<_, _> = other_workspaces
            .iter()
            .enumerate()
            .map(|(index, workspace)| (workspace.id, index))
            .collect();
        let mut cells_by_skill: HashMap<SkillId, GridCells> = HashMap::new();
        for row in &name_uses {
            let cells = cells_by_skill.entry(row.skill_id).or_default();
            match column_indexes.get(&row.workspace_id) {
                Some(&index) if row.is_shared => cells.shared.push(index),
                // A workspace's other skills are visible only to users who have a role in it.
                Some(&index) if other_workspaces[index].role.is_some() => {
                    cells.name_conflicts.push(index)
                }
                _ => {}
            }
        }

        let mut skills = Vec::new();
        let mut borrowed = Vec::new();
        for skill in self.catalog.get_catalog(access).await?.skills() {
            if skill.is_owned_by(access) {
                let GridCells { shared, name_conflicts } =
                    cells_by_skill.remove(&skill.id).unwrap_or_default();
                skills.push(GridRow { name: skill.name().clone(), shared, name_conflicts });
            } else {
                borrowed.push(skill.to_summary(access));
            }
        }
        let to_column = |workspace: WorkspaceRecord| GridColumn {
            slug: workspace.slug,
            can_share: workspace.role >= Some(Role::Editor),
        };
        Ok(SharingGrid {
            workspaces: other_workspaces.into_iter().map(to_column).collect(),
            skills,
            borrowed,
        })
    }

    /// Lists the account's other workspaces. Another user's personal workspace is included only if
    /// `name_uses` shows a share with it.
    async fn list_other_workspaces(
        &self,
        context: &AuthContext,
        name_uses: &[NameUseRow],
    ) -> Result<Vec<WorkspaceRecord>> {
        let share_target_ids: HashSet<_> =
            name_uses.iter().filter(|row| row.is_shared).map(|row| row.workspace_id).collect();
        let mut workspaces = list_account_workspaces(&self.database, &context.caller).await?;
        workspaces.retain(|workspace| {
            let is_hidden = workspace.is_personal && workspace.role.is_none();
            workspace.id != context.workspace.id
                && (!is_hidden || share_target_ids.contains(&workspace.id))
        });
        Ok(workspaces)
    }
}
