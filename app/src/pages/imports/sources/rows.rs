//! The rows of the skills that were changed or added in a source's repository.

use leptos::prelude::*;
use skillshelf_api_types::{
    AddedSkill, Diff, MergeConflict, MergeSide, Note, SkippedEntry, Update,
};
use skillshelf_format::{Count, Name};

use crate::{
    model::{
        import_report::{Entry, SourcePath},
        source_links::{SourceLinks, format_directory},
        update_choices::{UpdateChoice, UpdateChoices},
    },
    pages::imports::links::render_source_path,
    ui::{DiffView, Icon},
};

/// The state that the rows of one update check share.
#[derive(Clone, Copy)]
pub struct ChangeContext {
    pub choices: RwSignal<UpdateChoices>,
    /// The links to the commit that was checked.
    pub links: StoredValue<SourceLinks>,
    pub full_diff_url: StoredValue<String>,
}

impl ChangeContext {
    fn get_choice(self, name: StoredValue<Name>) -> UpdateChoice {
        let choice = self.choices.try_with(|choices| choices.get_choice(&name.read_value()));
        choice.unwrap_or_default()
    }

    fn update_choice(self, name: StoredValue<Name>, update: impl FnOnce(&mut UpdateChoice)) {
        update(self.choices.write().updates.entry(name.get_value()).or_default());
    }

    fn render_directory(self, directory: String) -> AnyView {
        render_source_path(&SourcePath::Directory(directory), Some(&self.links.read_value()))
    }
}

#[component]
pub fn UpdateRow(update: Update, context: ChangeContext) -> impl IntoView {
    let Update {
        skill,
        path,
        old_path,
        new_name,
        edited,
        diff,
        upstream_diff,
        local_diff,
        conflicts,
        notes,
        skipped,
    } = update;
    let name = StoredValue::new(skill.name.clone());
    let has_conflicts = !conflicts.is_empty();
    let has_changed_files = !upstream_diff.as_ref().unwrap_or(&diff).files.is_empty();
    let badges = [
        (has_changed_files, "accent", "Changed"),
        (new_name.is_some(), "accent", "Renamed"),
        (old_path.is_some(), "accent", "Moved"),
        (edited, "", "Edited here"),
        (has_conflicts, "danger", "Conflict"),
    ];
    let badges = badges.into_iter().filter(|(is_shown, ..)| *is_shown);
    let badges =
        badges.map(|(_, class, text)| view! { <span class=format!("badge {class}")>{text}</span> });
    let move_notice = old_path.map(|old_path| {
        view! { <p class="hint">{format!("It was moved from {}.", format_directory(&old_path))}</p> }
    });
    let rename_field = new_name.map(|new_name| {
        let handle_change = move |event| {
            context
                .update_choice(name, |choice| choice.accepts_rename = event_target_checked(&event));
        };
        view! {
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=move || context.get_choice(name).accepts_rename
                    on:change=handle_change
                />
                {format!("Also rename it here to {new_name}")}
            </label>
        }
    });
    let merge_notice = (edited && !has_conflicts)
        .then(|| view! { <p class="hint">"The edits made here are kept."</p> });
    let result_label = match (upstream_diff.is_some(), has_conflicts) {
        (true, true) => "Result if upstream’s lines are used",
        (true, false) => "Merged result",
        (false, _) => "Changes",
    };
    view! {
        <li class="change">
            <div class="entry-text">
                <label class="check">
                    <input
                        type="checkbox"
                        prop:checked=move || context.get_choice(name).is_selected
                        disabled=move || {
                            has_conflicts && context.get_choice(name).on_conflict.is_none()
                        }
                        on:change=move |event| {
                            context
                                .update_choice(
                                    name,
                                    |choice| choice.is_selected = event_target_checked(&event),
                                )
                        }
                    />
                    <strong>{skill.name.to_string()}</strong>
                </label>
                {badges.collect_view()}
                {context.render_directory(path)}
            </div>
            {move_notice}
            {rename_field}
            {merge_notice}
            <ChangeWarnings notes skipped context />
            {has_conflicts.then(|| view! { <ConflictFields conflicts name context /> })}
            {upstream_diff
                .map(|diff| view! { <DiffDetails label="Upstream’s changes" diff context /> })}
            {local_diff
                .map(|diff| view! { <DiffDetails label="Changes made here" diff context /> })}
            <DiffDetails label=result_label diff context />
        </li>
    }
    .into_any()
}

/// Shows both sides of `conflicts`. Choosing a side also selects the update of the skill `name`.
#[component]
fn ConflictFields(
    conflicts: Vec<MergeConflict>,
    name: StoredValue<Name>,
    context: ChangeContext,
) -> impl IntoView {
    let render_conflict = |MergeConflict { path, line, local, upstream }| {
        let location = line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}"));
        view! {
            <div class="box merge-conflict">
                <code class="path">{location}</code>
                <div>
                    <span class="hint">"Here"</span>
                    <pre>{local}</pre>
                </div>
                <div>
                    <span class="hint">"Upstream"</span>
                    <pre>{upstream}</pre>
                </div>
            </div>
        }
    };
    let render_option = move |label: &'static str, side: MergeSide| {
        let choose_side = move |_| {
            context.update_choice(name, |choice| {
                choice.on_conflict = Some(side);
                choice.is_selected = true;
            });
        };
        view! {
            <label class="check">
                <input
                    type="radio"
                    name=format!("side:{}", name.get_value())
                    prop:checked=move || context.get_choice(name).on_conflict == Some(side)
                    on:change=choose_side
                />
                {label}
            </label>
        }
    };
    view! {
        {conflicts.into_iter().map(render_conflict).collect_view()}
        <div
            class="row wrap conflict-fields"
            role="radiogroup"
            aria-label=format!("Conflicts in {}", name.get_value())
        >
            <span class="hint">"Where the changes overlap:"</span>
            {render_option("Keep the lines here", MergeSide::Local)}
            {render_option("Use upstream’s lines", MergeSide::Upstream)}
        </div>
    }
    .into_any()
}

#[component]
pub fn AddedRow(skill: AddedSkill, context: ChangeContext) -> impl IntoView {
    let AddedSkill { name, path, in_use, blocked_reason, diff, notes, skipped } = skill;
    let is_blocked = blocked_reason.is_some();
    let conflict_notice = in_use.then(|| {
        "Its name is in use. If you add it, the report offers to replace that skill or to use another name.".to_owned()
    });
    view! {
        <li class="change">
            <div class="entry-text">
                <label class="check">
                    <AddCheckbox path=path.clone() is_blocked context />
                    <strong>{name}</strong>
                </label>
                <span class="badge success">"Added"</span>
                {context.render_directory(path)}
            </div>
            {blocked_reason.or(conflict_notice).map(|text| view! { <p class="hint">{text}</p> })}
            <ChangeWarnings notes skipped context />
            {diff.map(|diff| view! { <DiffDetails label="Contents" diff context /> })}
        </li>
    }
    .into_any()
}

#[component]
pub fn NotImportedRow(path: String, context: ChangeContext) -> impl IntoView {
    let url = context.links.read_value().build_directory_url(&path);
    let label = format_directory(&path);
    view! {
        <li class="row">
            <label class="check grow">
                <AddCheckbox path is_blocked=false context />
                <code class="path">{label}</code>
            </label>
            <a class="hint" href=url rel="external noreferrer">
                "View"
            </a>
        </li>
    }
    .into_any()
}

/// Selects the skill in the directory `path` for import.
#[component]
fn AddCheckbox(path: String, is_blocked: bool, context: ChangeContext) -> impl IntoView {
    let is_selected = context.choices.read_untracked().added_paths.contains(&path);
    let handle_change = move |event| {
        let mut choices = context.choices.write();
        if event_target_checked(&event) {
            choices.added_paths.insert(path.clone());
        } else {
            choices.added_paths.remove(&path);
        }
    };
    view! {
        <input type="checkbox" disabled=is_blocked checked=is_selected on:change=handle_change />
    }
}

/// Shows the scan findings and other `notes` of a change, and the files that it leaves out.
#[component]
fn ChangeWarnings(
    notes: Vec<Note>,
    skipped: Vec<SkippedEntry>,
    context: ChangeContext,
) -> impl IntoView {
    const MAX_EXPANDED_COUNT: usize = 5;
    let to_skipped_entry = |skipped: &SkippedEntry| Entry {
        message: format!("Left out. {}", skipped.reason),
        ..Entry::from_skipped(skipped)
    };
    let entries = notes.iter().map(Entry::from_note).chain(skipped.iter().map(to_skipped_entry));
    let render_entry = |entry: Entry| {
        let link = entry
            .source_path
            .map(|path| render_source_path(&path, Some(&context.links.read_value())));
        view! {
            <p class="change-warning">
                {Icon::Alert.to_view()} <span class="entry-text">
                    <span>{entry.message}</span>
                    {link}
                </span>
            </p>
        }
    };
    let mut rows: Vec<_> = entries.map(render_entry).collect();
    let overflow = (rows.len() > MAX_EXPANDED_COUNT).then(|| {
        let rows = rows.split_off(MAX_EXPANDED_COUNT);
        let summary = Count::pluralize(rows.len(), "more warning");
        view! {
            <details>
                <summary class="hint">{summary}</summary>
                {rows}
            </details>
        }
    });
    (rows, overflow).into_any()
}

/// A collapsed `diff`, which is rendered when it is first opened. An empty diff shows nothing.
#[component]
pub fn DiffDetails(label: &'static str, diff: Diff, context: ChangeContext) -> impl IntoView {
    let file_count = diff.files.len();
    let was_opened = RwSignal::new(false);
    let render_diff = move || {
        let full_diff_url = context.full_diff_url.try_get_value()?;
        was_opened.try_get()?.then(|| view! { <DiffView diff=diff.clone() full_diff_url /> })
    };
    let handle_toggle = move |_| {
        if !was_opened.get_untracked() {
            was_opened.set(true);
        }
    };
    (file_count > 0).then(|| {
        view! {
            <details on:toggle=handle_toggle>
                <summary class="hint">
                    {format!("{label} · {}", Count::pluralize(file_count, "file"))}
                </summary>
                {render_diff}
            </details>
        }
        .into_any()
    })
}
