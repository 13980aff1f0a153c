//! The filter, the page and the selection of the sharing grid.

use std::collections::BTreeSet;

use leptos::prelude::*;
use skillshelf_api_types::{GridRow, SharingGrid};
use skillshelf_format::Name;

use crate::model::sharing_grid::{ShareCell, resolve_cells};

const PAGE_SIZE: usize = 25;

#[derive(Clone, PartialEq)]
pub struct GridItem {
    pub name: Name,
    pub cells: Vec<ShareCell>,
}

#[derive(Clone, Copy)]
pub struct GridState {
    pub grid: Memo<SharingGrid>,
    /// Whether the user's role allows sharing.
    pub can_share: Memo<bool>,
    pub filter: RwSignal<String>,
    /// The rows whose name contains `filter`.
    pub matching_rows: Memo<Vec<GridRow>>,
    /// The zero-based index of the page. It may exceed the last page after a refetch.
    pub requested_page_index: RwSignal<usize>,
    pub selected_names: RwSignal<BTreeSet<Name>>,
}

impl GridState {
    pub fn new(grid: Memo<SharingGrid>, can_share: Memo<bool>) -> Self {
        let filter = RwSignal::new(String::new());
        let matching_rows = Memo::new(move |_| {
            let filter = filter.get();
            let rows = &grid.read().skills;
            rows.iter().filter(|row| matches_filter(&row.name, &filter)).cloned().collect()
        });
        Self {
            grid,
            can_share,
            filter,
            matching_rows,
            requested_page_index: RwSignal::new(0),
            selected_names: RwSignal::default(),
        }
    }

    pub fn count_pages(self) -> usize {
        self.matching_rows.read().len().div_ceil(PAGE_SIZE).max(1)
    }

    pub fn get_page_index(self) -> usize {
        self.requested_page_index.get().min(self.count_pages() - 1)
    }

    pub fn list_page_items(self) -> Vec<GridItem> {
        let offset = self.get_page_index() * PAGE_SIZE;
        let columns = self.grid.read().workspaces.clone();
        let create_item = |row: &GridRow| GridItem {
            name: row.name.clone(),
            cells: resolve_cells(row, &columns),
        };
        self.matching_rows.read().iter().skip(offset).take(PAGE_SIZE).map(create_item).collect()
    }

    pub fn is_all_selected(self) -> bool {
        let rows = self.matching_rows.read();
        let selected_names = self.selected_names.read();
        !rows.is_empty() && rows.iter().all(|row| selected_names.contains(&row.name))
    }

    /// Selects exactly the matching rows if `is_selected` is true, and otherwise none.
    pub fn set_all_selected(self, is_selected: bool) {
        let rows = if is_selected { self.matching_rows.get() } else { Vec::new() };
        self.selected_names.set(rows.into_iter().map(|row| row.name).collect());
    }

    pub fn toggle_selection(self, name: &Name) {
        let mut selected_names = self.selected_names.write();
        if !selected_names.remove(name) {
            selected_names.insert(name.clone());
        }
    }

    pub fn list_selected_names(self) -> Vec<Name> {
        self.selected_names.get().into_iter().collect()
    }

    pub fn format_selection_summary(self) -> String {
        let names = self.selected_names.read();
        let filter = self.filter.read();
        match names.iter().filter(|name| !matches_filter(name, &filter)).count() {
            0 => format!("{} selected", names.len()),
            hidden_count => {
                format!("{} selected, {hidden_count} hidden by the filter", names.len())
            }
        }
    }
}

fn matches_filter(name: &Name, filter: &str) -> bool {
    name.as_str().contains(&filter.trim().to_lowercase())
}
