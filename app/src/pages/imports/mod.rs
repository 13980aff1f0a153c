//! Imports: the form on the Skills tab, the list of past imports, their reports, and sources.
//!
//! Only `context`, `form`, `indicator`, `panel` and `upload` are in the main WebAssembly module.

mod archive;
mod candidate_preview;
mod checklist;
mod context;
mod form;
mod indicator;
mod links;
mod list;
mod outcome;
mod panel;
mod progress;
mod report;
mod sources;
mod started;
mod upload;

pub use self::{
    context::provide_import_context,
    indicator::ImportIndicator,
    list::ImportsTab,
    panel::ImportPanel,
    report::ImportReport,
    sources::{SourcePage, SourcesPage},
    started::StartedImports,
};
