//! The picker's state, and the background tasks that update it.

use std::{collections::HashMap, time::Duration};

use anyhow::Result;
use ratatui::widgets::ListState;
use skillshelf_format::{Digest, Name, SKILL_MD};
use skillshelf_sync::{
    catalog::{Catalog, DEFAULT_TIMEOUT, Discovery, RemoteCatalog},
    connection::ConnectionOptions,
    error::format_error,
    registry::RegistryClient,
    store::Scope,
};
use strum::VariantArray;
use tokio::{sync::mpsc::UnboundedSender, task::AbortHandle};

use super::{
    fetch::{FetchedRows, fetch_registry_rows, fetch_skill_md, fetch_workspace_rows},
    popup::Popup,
    row::{Row, list_local_rows},
};

/// A search waits this long for another keystroke, so that typing a word sends one request.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(120);

#[derive(Clone, Copy, PartialEq, strum::Display, VariantArray)]
pub enum Tab {
    #[strum(to_string = "Repo")]
    Project,
    Personal,
    Workspace,
    #[strum(to_string = "skills.sh")]
    Registry,
}

impl Tab {
    pub fn get_next(self) -> Self {
        Self::VARIANTS[(self as usize + 1) % Self::VARIANTS.len()]
    }

    pub fn get_previous(self) -> Self {
        let tab_count = Self::VARIANTS.len();
        Self::VARIANTS[(self as usize + tab_count - 1) % tab_count]
    }
}

/// The result of a background task.
pub enum FetchEvent {
    Rows { tab: Tab, query: String, result: Result<FetchedRows> },
    SkillMd { revision_hash: Digest, text: String },
}

pub struct Picker {
    pub connection: ConnectionOptions,
    pub catalog: Catalog,
    pub tab: Tab,
    pub query: String,
    pub rows: Vec<Row>,
    /// The number of matches, including those that are not in `rows`.
    pub total_count: usize,
    pub cursor: ListState,
    /// The number of lines by which the preview pane is scrolled.
    pub preview_scroll: u16,
    pub popup: Option<Popup>,
    /// The success or error message of the last action.
    pub status: Option<Result<String, String>>,
    /// The error of the last request for this tab's rows.
    pub fetch_error: Option<String>,
    /// The SKILL.md of each remote skill that has been previewed, by revision hash.
    pub remote_texts: HashMap<Digest, String>,
    /// The task that fetches this tab's rows, while it runs.
    fetch_task: Option<AbortHandle>,
    registry: RegistryClient,
    fetch_sender: UnboundedSender<FetchEvent>,
}

impl Picker {
    /// Scans the disk and shows the local skills. Background tasks report to `fetch_sender`.
    pub fn open(
        connection: ConnectionOptions,
        fetch_sender: UnboundedSender<FetchEvent>,
    ) -> Result<Self> {
        let catalog = Catalog::open(connection.clone(), DEFAULT_TIMEOUT)?;
        let has_skills = |scope| !list_local_rows(&catalog, scope, "").is_empty();
        let has_only_personal_skills = !has_skills(Scope::Local) && has_skills(Scope::Global);
        let mut picker = Self {
            connection,
            catalog,
            tab: if has_only_personal_skills { Tab::Personal } else { Tab::Project },
            query: String::new(),
            rows: Vec::new(),
            total_count: 0,
            cursor: ListState::default(),
            preview_scroll: 0,
            popup: None,
            status: None,
            fetch_error: None,
            remote_texts: HashMap::new(),
            fetch_task: None,
            registry: RegistryClient::from_environment()?,
            fetch_sender,
        };
        picker.refresh_rows();
        Ok(picker)
    }

    pub fn is_fetching(&self) -> bool {
        self.fetch_task.is_some()
    }

    /// Returns the remote catalog with a new deadline.
    pub fn get_remote(&self) -> RemoteCatalog {
        self.catalog.remote.start_operation(DEFAULT_TIMEOUT)
    }

    pub fn get_selected_index(&self) -> usize {
        self.cursor.selected().unwrap_or(0)
    }

    pub fn get_selected_row(&self) -> Option<&Row> {
        self.rows.get(self.cursor.selected()?)
    }

    /// Moves the cursor to `index` or to the last row, and fetches the row's preview if needed.
    pub fn select_row(&mut self, index: usize) {
        self.cursor.select(Some(index.min(self.rows.len().saturating_sub(1))));
        self.preview_scroll = 0;
        if let Some(Row::Remote(skill)) = self.get_selected_row()
            && !self.remote_texts.contains_key(&skill.hash)
        {
            self.spawn_preview_fetch(skill.name.clone(), skill.hash);
        }
    }

    pub fn select_tab(&mut self, tab: Tab) {
        self.tab = tab;
        self.reset_rows();
    }

    /// Clears the query, opens the tab of `scope`, and moves the cursor to the skill `name`.
    pub fn select_installed_skill(&mut self, name: &Name, scope: Scope) {
        self.query.clear();
        self.select_tab(if scope == Scope::Local { Tab::Project } else { Tab::Personal });
        let index = self.rows.iter().position(|row| row.get_name() == name.as_str());
        self.select_row(index.unwrap_or(0));
    }

    /// Rebuilds the catalog and the rows. The cursor keeps its index.
    pub fn rescan_disk(&mut self) -> Result<()> {
        self.catalog = Catalog::new(Discovery::scan_disk()?.into(), self.get_remote())?;
        self.refresh_rows();
        Ok(())
    }

    /// Rebuilds the rows and moves the cursor to the first. Call it after the query has changed.
    pub fn reset_rows(&mut self) {
        self.cursor = ListState::default();
        self.refresh_rows();
    }

    /// Applies `event`, unless it has rows for a tab or a query that is no longer current.
    pub fn handle_fetch_event(&mut self, event: FetchEvent) {
        match event {
            FetchEvent::SkillMd { revision_hash, text } => {
                self.remote_texts.insert(revision_hash, text);
            }
            FetchEvent::Rows { tab, query, result } if tab == self.tab && query == self.query => {
                self.fetch_task = None;
                match result {
                    Ok(rows) => self.set_rows(rows),
                    Err(error) => self.fetch_error = Some(format_error(&error)),
                }
            }
            FetchEvent::Rows { .. } => {}
        }
    }

    /// Shows the rows that are available without a request, and starts a request for the rest.
    fn refresh_rows(&mut self) {
        if let Some(task) = self.fetch_task.take() {
            task.abort();
        }
        self.fetch_error = None;
        let rows = match self.tab {
            Tab::Project => list_local_rows(&self.catalog, Scope::Local, &self.query),
            Tab::Personal => list_local_rows(&self.catalog, Scope::Global, &self.query),
            // The previous results stay visible until the new ones arrive.
            Tab::Workspace => {
                self.rows.drain(..).filter(|row| matches!(row, Row::Remote(_))).collect()
            }
            Tab::Registry => {
                self.registry.search_cache(&self.query).into_iter().map(Row::Registry).collect()
            }
        };
        self.set_rows(rows.into());
        if matches!(self.tab, Tab::Workspace | Tab::Registry) {
            self.fetch_task = Some(self.spawn_row_fetch());
        }
    }

    fn set_rows(&mut self, fetched: FetchedRows) {
        self.rows = fetched.rows;
        self.total_count = fetched.total_count;
        self.select_row(self.get_selected_index());
    }

    fn spawn_row_fetch(&self) -> AbortHandle {
        let tab = self.tab;
        let query = self.query.clone();
        let remote = self.get_remote();
        let registry = self.registry.clone();
        let sender = self.fetch_sender.clone();
        let task = tokio::spawn(async move {
            if !query.is_empty() {
                tokio::time::sleep(DEBOUNCE_DELAY).await;
            }
            let result = if tab == Tab::Workspace {
                fetch_workspace_rows(&remote, &query).await
            } else {
                fetch_registry_rows(&registry, query.trim()).await
            };
            sender.send(FetchEvent::Rows { tab, query, result }).ok();
        });
        task.abort_handle()
    }

    fn spawn_preview_fetch(&self, name: Name, revision_hash: Digest) {
        let remote = self.get_remote();
        let sender = self.fetch_sender.clone();
        tokio::spawn(async move {
            let text = fetch_skill_md(&remote, &name)
                .await
                .unwrap_or_else(|error| format!("Its {SKILL_MD} did not load: {error:#}"));
            sender.send(FetchEvent::SkillMd { revision_hash, text }).ok();
        });
    }
}
