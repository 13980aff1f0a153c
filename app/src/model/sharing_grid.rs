//! The cells of the Sharing tab's grid.

use skillshelf_api_types::{GridColumn, GridRow, SharingGrid};
use skillshelf_format::Name;

/// The state of one skill in one other workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct ShareCell {
    pub workspace: Name,
    pub is_shared: bool,
    /// Why the user cannot change the share, if they cannot.
    pub disabled_reason: Option<String>,
}

/// Returns the cell of `row` for each of `columns`.
pub fn resolve_cells(row: &GridRow, columns: &[GridColumn]) -> Vec<ShareCell> {
    let resolve_cell = |(index, column): (usize, &GridColumn)| {
        let workspace = column.slug.clone();
        let is_shared = row.shared.contains(&index);
        let disabled_reason = if row.name_conflicts.contains(&index) {
            Some(format!("{workspace} has another skill of this name"))
        } else if !column.can_share && !is_shared {
            Some(format!("You are not an editor of {workspace}"))
        } else {
            None
        };
        ShareCell { workspace, is_shared, disabled_reason }
    };
    columns.iter().enumerate().map(resolve_cell).collect()
}

/// Returns the workspaces with which `grid` shares at least one skill.
pub fn list_share_targets(grid: &SharingGrid) -> Vec<Name> {
    let has_share = |index: &usize| grid.skills.iter().any(|row| row.shared.contains(index));
    let indexes = (0..grid.workspaces.len()).filter(has_share);
    indexes.map(|index| grid.workspaces[index].slug.clone()).collect()
}
