//! The pages, and the components that are specific to one feature.

mod account;
mod activity;
mod device_approval;
mod editor;
mod history;
mod imports;
mod members;
mod new_workspace;
mod not_found;
mod reader;
mod review;
mod setup_tab;
mod sharing;
mod sign_in;
mod single_sign_on;
mod skills_tab;
mod tokens;

pub use self::{
    account::AccountPage,
    activity::ActivityTab,
    device_approval::DeviceApproval,
    editor::{EditSkill, NewSkill},
    history::SkillHistory,
    imports::{
        ImportIndicator, ImportReport, ImportsTab, SourcePage, SourcesPage, StartedImports,
        provide_import_context,
    },
    members::MembersTab,
    new_workspace::NewWorkspace,
    not_found::NotFound,
    reader::SkillReader,
    review::{ProposalPage, ReviewTab},
    setup_tab::SetupTab,
    sharing::{SharedWithMe, SharingTab, SkillSharing},
    sign_in::{FirstRun, Join, ResetPassword, SignIn, SignInLink},
    skills_tab::{DeletedSkillsPage, SkillsTab},
};
