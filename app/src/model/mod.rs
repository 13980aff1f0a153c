//! The app's logic that needs neither the DOM nor signals. It is public so that `tests/` can use
//! it.

pub mod breadcrumbs;
pub mod draft;
pub mod draft_file;
pub mod gitignore;
pub mod import_checklist;
pub mod import_report;
pub mod report_action;
pub mod row_index;
pub mod sharing_grid;
pub mod source_links;
pub mod text;
pub mod update_choices;
pub mod upload_plan;
