use app::model::sharing_grid::{list_share_targets, resolve_cells};
use skillshelf_api_types::{GridColumn, GridRow, SharingGrid};

use crate::parse_name;

fn create_grid() -> SharingGrid {
    let columns = [("open", true), ("taken", true), ("closed", false), ("closed-shared", false)];
    SharingGrid {
        workspaces: columns
            .map(|(slug, can_share)| GridColumn { slug: parse_name(slug), can_share })
            .into(),
        skills: vec![GridRow { name: parse_name("pdf"), shared: vec![3], name_conflicts: vec![1] }],
        borrowed: Vec::new(),
    }
}

#[test]
fn a_cell_is_disabled_by_a_name_conflict_or_a_missing_role_unless_it_is_shared() {
    let grid = create_grid();
    let cells = resolve_cells(&grid.skills[0], &grid.workspaces);
    let actual: Vec<_> =
        cells.iter().map(|cell| (cell.is_shared, cell.disabled_reason.as_deref())).collect();
    let expected = [
        (false, None),
        (false, Some("taken has another skill of this name")),
        (false, Some("You are not an editor of closed")),
        (true, None),
    ];
    assert_eq!(actual, expected);
}

#[test]
fn share_targets_are_the_columns_with_a_share() {
    assert_eq!(list_share_targets(&create_grid()), [parse_name("closed-shared")]);
}
