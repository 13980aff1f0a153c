//! Executes the picker's actions, with the same library calls as the corresponding commands.

use std::sync::Arc;

use anyhow::{Context, Result};
use skillshelf_api_types::Version;
use skillshelf_format::Name;
use skillshelf_sync::{
    catalog::{InstalledSkill, RemoteCatalog},
    disk::display_path,
    error::{format_error, get_hint},
    local_skill::LocalSkill,
    outcome::SkillResult,
    pull::{PullOptions, Puller},
    push::{PushOptions, Pusher},
    registry::{DownloadedSkill, Repository, Upstream, download_registry_entry, download_update},
    remove::RemovalTarget,
    skill_ref::SkillSpec,
    store::{InstallRoot, LockedStore, Scope},
};

use super::{
    action::{Action, RepositorySkill},
    fetch::require_session,
    picker::Picker,
    popup::{Menu, MenuItem, Popup, create_scope_items},
    row::Row,
};
use crate::output::{format_result, report_lock_wait};

enum ActionOutcome {
    /// The action is complete, and has this text for the status line.
    Message(String),
    /// The action needs a choice from the user.
    Prompt(Menu),
}

impl ActionOutcome {
    fn from_result(name: &Name, result: SkillResult) -> Self {
        let mut parts = vec![format_result(name.as_str(), &result)];
        parts.extend(result.notes);
        Self::Message(parts.join("; "))
    }
}

/// Executes `action`, rescans the disk, and shows the outcome in `picker`.
pub async fn execute_action(picker: &mut Picker, action: Action) {
    let new_skill = match &action {
        Action::Install(skill, root) => Some((skill.name().clone(), root.scope)),
        _ => None,
    };
    let result = dispatch_action(picker, action).await;
    let new_skill = new_skill.filter(|_| result.is_ok());
    picker.status = match result.and_then(|outcome| picker.rescan_disk().map(|()| outcome)) {
        Ok(ActionOutcome::Message(text)) => Some(Ok(text)),
        Ok(ActionOutcome::Prompt(menu)) => {
            picker.popup = Some(Popup::Menu(menu));
            None
        }
        Err(error) => Some(Err(match get_hint(&error) {
            Some(hint) => format!("{}; {hint}", format_error(&error)),
            None => format_error(&error),
        })),
    };
    if let Some((name, scope)) = new_skill {
        picker.select_installed_skill(&name, scope);
    }
}

async fn dispatch_action(picker: &mut Picker, action: Action) -> Result<ActionOutcome> {
    match action {
        Action::Cancel => Ok(ActionOutcome::Message("Nothing was changed.".to_owned())),
        Action::Rescan => Ok(ActionOutcome::Message("Looked again.".to_owned())),
        Action::SetLoaded(name, source) => {
            let message = match source {
                Some(_) => format!("Agents in this project are now given {name}."),
                None => format!("Unloaded {name}."),
            };
            picker.catalog.set_loaded_source(&name, source)?;
            Ok(ActionOutcome::Message(message))
        }
        Action::Pull(name, scope) => {
            let spec = SkillSpec { workspace: None, name };
            pull_skill(&picker.get_remote(), &spec, InstallRoot::resolve(scope)?).await
        }
        Action::Update(skill, source) => {
            let spec = source.get_skill_ref(&skill.name).into();
            pull_skill(&picker.get_remote(), &spec, skill.root).await
        }
        Action::ConfirmPush { skill, owner } => {
            confirm_push(&picker.get_remote(), skill, owner).await
        }
        Action::Push { skill, workspace } => {
            push_skill(&picker.get_remote(), &skill, workspace).await
        }
        Action::ConfirmRemove(skill) => Ok(confirm_removal(skill)),
        Action::Remove(skill) => remove_skill(picker, skill).await,
        Action::ChooseRepositorySkill { url } => choose_repository_skill(&url).await,
        Action::ChooseScope(skill) => Ok(choose_scope(&skill)),
        Action::ConfirmRepositoryInstall(RepositorySkill { repository, directory }, scope) => {
            let skill = repository.download_skill(&directory).await?;
            confirm_install(&skill.format_summary(), skill, scope)
        }
        Action::ConfirmRegistryInstall(entry, scope) => {
            confirm_install(&entry.format_summary(), download_registry_entry(&entry).await?, scope)
        }
        Action::Install(skill, root) => {
            let name = skill.name().clone();
            let store = LockedStore::open(root, report_lock_wait)?;
            Ok(ActionOutcome::from_result(&name, skill.install_new(&store)?))
        }
        Action::ConfirmFastForward(skill, installed) => {
            confirm_fast_forward(skill, installed).await
        }
        Action::FastForward { root, installed, update } => {
            let name = update.name().clone();
            let store = LockedStore::open(root, report_lock_wait)?;
            Ok(ActionOutcome::from_result(&name, update.install_update(&store, &installed)?))
        }
    }
}

async fn pull_skill(
    remote: &RemoteCatalog,
    spec: &SkillSpec,
    root: InstallRoot,
) -> Result<ActionOutcome> {
    let session = require_session(remote).await?;
    let (skill_ref, detail) = session.resolve_skill(spec).await?;
    let store = LockedStore::open(root, report_lock_wait)?;
    let puller = Puller::new(session, store, PullOptions::default());
    let result = puller.pull_version(skill_ref, &Version::from(&detail.skill), false).await;
    puller.store().write_lock_file()?;
    Ok(ActionOutcome::from_result(&spec.name, result?))
}

/// Asks whether to push `skill` to its `owner`, or to the default workspace if it has none.
async fn confirm_push(
    remote: &RemoteCatalog,
    skill: InstalledSkill,
    owner: Option<Name>,
) -> Result<ActionOutcome> {
    let session = require_session(remote).await?;
    let workspace = owner.unwrap_or_else(|| session.workspace.clone());
    let question = format!(
        "Publish {} in {workspace}, where its agents get it at once?",
        display_path(&skill.path)
    );
    let action = Action::Push { skill, workspace };
    Ok(ActionOutcome::Prompt(Menu::for_confirmation("Push", vec![question], action)))
}

async fn push_skill(
    remote: &RemoteCatalog,
    skill: &InstalledSkill,
    workspace: Name,
) -> Result<ActionOutcome> {
    let local = LocalSkill { workspace: Some(workspace), ..LocalSkill::from_path(&skill.path)? };
    let session = require_session(remote).await?;
    let roots = LocalSkill::list_roots([&local]);
    let pusher = Pusher::open(session, roots, PushOptions::default(), report_lock_wait).await?;
    let result = pusher.push_skill(&local).await;
    pusher.write_lock_files()?;
    Ok(ActionOutcome::from_result(&local.name, result?))
}

fn confirm_removal(skill: InstalledSkill) -> ActionOutcome {
    let lines = vec![
        format!("Remove {}?", display_path(&skill.path)),
        "What the server cannot give back goes to a backup.".to_owned(),
    ];
    ActionOutcome::Prompt(Menu::for_confirmation("Remove", lines, Action::Remove(skill)))
}

/// Removes `skill`, and unloads it if it is loaded in this project.
async fn remove_skill(picker: &mut Picker, skill: InstalledSkill) -> Result<ActionOutcome> {
    let target = RemovalTarget::from(&skill);
    let result = target.remove_skill(&picker.connection, report_lock_wait).await?;
    let name = skill.name.clone();
    if Row::Installed(skill).is_loaded(&picker.catalog) {
        picker.catalog.set_loaded_source(&name, None)?;
    }
    Ok(ActionOutcome::from_result(&name, result))
}

/// Opens the repository at `url` and asks which skill to install, unless it has only one.
async fn choose_repository_skill(url: &str) -> Result<ActionOutcome> {
    let repository = Arc::new(Repository::open(url, None).await?);
    let select_skill = |directory: &str| RepositorySkill {
        repository: Arc::clone(&repository),
        directory: directory.to_owned(),
    };
    let first_skill = repository.skills.first().context("the repository has no skills")?;
    if repository.skills.len() == 1 {
        return Ok(choose_scope(&select_skill(&first_skill.directory)));
    }
    let items = repository.skills.iter().map(|skill| {
        MenuItem::new(
            skill.to_api_candidate().name,
            Action::ChooseScope(select_skill(&skill.directory)),
        )
    });
    Ok(ActionOutcome::Prompt(Menu::new("Which skill?", items.collect())))
}

fn choose_scope(skill: &RepositorySkill) -> ActionOutcome {
    let items = create_scope_items(|scope| Action::ConfirmRepositoryInstall(skill.clone(), scope));
    ActionOutcome::Prompt(Menu::new("Where to?", items))
}

fn confirm_install(summary: &str, skill: DownloadedSkill, scope: Scope) -> Result<ActionOutcome> {
    let root = InstallRoot::resolve(scope)?;
    let lines = skill.format_consent_lines(summary, &root);
    let action = Action::Install(skill, root);
    Ok(ActionOutcome::Prompt(Menu::for_confirmation("Install", lines, action)))
}

/// Downloads the newest version of `skill`, and asks whether to install it if it differs.
async fn confirm_fast_forward(skill: InstalledSkill, installed: Upstream) -> Result<ActionOutcome> {
    let Some(update) = download_update(&skill.name, &installed).await? else {
        return Ok(ActionOutcome::Message(format!("{} is up to date.", skill.name)));
    };
    let lines = update.format_consent_lines(&update.format_summary(), &skill.root);
    let action = Action::FastForward { root: skill.root, installed, update: Box::new(update) };
    Ok(ActionOutcome::Prompt(Menu::for_confirmation("Fast-forward", lines, action)))
}
