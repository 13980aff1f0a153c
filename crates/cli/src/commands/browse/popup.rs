//! The popups of the picker, and the menu of each kind of row.

use ratatui::widgets::ListState;
use skillshelf_format::Name;
use skillshelf_sync::{
    catalog::{Catalog, InstalledSkill},
    registry::Upstream,
    store::Scope,
};

use super::{action::Action, row::Row};

pub enum Popup {
    Menu(Menu),
    /// An input for a repository's URL, with the text that has been typed.
    GitUrlInput(String),
}

pub struct Menu {
    pub title: String,
    /// The text above the items.
    pub lines: Vec<String>,
    pub items: Vec<MenuItem>,
    pub cursor: ListState,
}

pub struct MenuItem {
    pub label: String,
    pub action: Action,
}

impl MenuItem {
    pub fn new(label: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), action }
    }
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<MenuItem>) -> Self {
        let cursor = ListState::default().with_selected(Some(0));
        Self { title: title.into(), lines: Vec::new(), items, cursor }
    }

    /// Returns a menu that shows `lines` and offers `action` under the label `verb`. The cursor
    /// starts on Cancel, so that an accidental second Enter changes nothing.
    pub fn for_confirmation(verb: &str, lines: Vec<String>, action: Action) -> Self {
        let items = vec![MenuItem::new("Cancel", Action::Cancel), MenuItem::new(verb, action)];
        Self { lines, ..Self::new(verb, items) }
    }

    /// Returns the menu of the actions that apply to `row`, or `None` if there are none.
    pub fn for_row(row: &Row, catalog: &Catalog) -> Option<Self> {
        let mut items = Vec::new();
        if let Some((name, source)) = row.get_load_target() {
            items.push(if row.is_loaded(catalog) {
                MenuItem::new("Unload", Action::SetLoaded(name.clone(), None))
            } else {
                MenuItem::new("Load in this project", Action::SetLoaded(name.clone(), Some(source)))
            });
        }
        items.extend(match row {
            Row::Installed(skill) => create_installed_items(skill, catalog),
            Row::Remote(skill) => {
                create_scope_items(|scope| Action::Pull(skill.name.clone(), scope))
            }
            Row::Registry(entry) if entry.is_on_github() => {
                create_scope_items(|scope| Action::ConfirmRegistryInstall(entry.clone(), scope))
            }
            Row::Registry(_) | Row::Broken(_) => return None,
        });
        Some(Self::new(row.get_name(), items))
    }
}

/// Returns a download item for each scope, with the action that `create_action` returns for it.
pub fn create_scope_items(create_action: impl Fn(Scope) -> Action) -> Vec<MenuItem> {
    vec![
        MenuItem::new("Download to this project", create_action(Scope::Local)),
        MenuItem::new("Download to personal", create_action(Scope::Global)),
    ]
}

fn create_installed_items(skill: &InstalledSkill, catalog: &Catalog) -> Vec<MenuItem> {
    let source = catalog.get_source(skill);
    let owner = source.as_ref().map(|source| source.owner.clone());
    let push_label = format!("Push to {}", owner.as_ref().map_or("the workspace", Name::as_str));
    let mut items =
        vec![MenuItem::new(push_label, Action::ConfirmPush { skill: skill.clone(), owner })];
    if let Some(source) = source {
        items.push(MenuItem::new("Update", Action::Update(skill.clone(), source)));
    } else if skill.is_in_store()
        && let Some(upstream) = Upstream::read(skill.get_canonical_directory())
    {
        let action = Action::ConfirmFastForward(skill.clone(), upstream);
        items.push(MenuItem::new("Fast-forward", action));
    }
    items.push(MenuItem::new("Remove", Action::ConfirmRemove(skill.clone())));
    items
}
