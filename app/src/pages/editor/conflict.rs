//! A save that failed because someone else had changed the skill.

use leptos::prelude::*;
use skillshelf_api_types::{Diff, DiffQuery, SkillDetail};
use skillshelf_client::urls;
use skillshelf_format::{Digest, Name};

use crate::{
    data::{API, Result},
    model::draft::Draft,
    ui::{Alert, Button, DiffView, RelativeTime, Tone},
};

#[derive(Clone)]
pub struct Conflict {
    /// The skill as it is on the server.
    pub current: SkillDetail,
    /// The changes from the draft's base to `current`.
    diff: Diff,
    full_diff_url: String,
}

/// Fetches the changes since the revision `base_hash` to the skill that had it, whatever its name
/// is now. Returns `None` if the skill was deleted.
pub async fn fetch_conflict(workspace: &Name, base_hash: Digest) -> Result<Option<Conflict>> {
    let Some(current) = find_skill_by_revision(workspace, base_hash).await? else {
        return Ok(None);
    };
    let query = DiffQuery { from: base_hash, to: Some(current.skill.hash) };
    let diff = API.diff_revisions(workspace, &current.skill.name, &query).await?;
    let full_diff_url = urls::patch_url(workspace, &current.skill.name, &query);
    Ok(Some(Conflict { current, diff, full_diff_url }))
}

/// Returns the skill that has the revision `hash` in its history, unless it was deleted.
pub async fn find_skill_by_revision(workspace: &Name, hash: Digest) -> Result<Option<SkillDetail>> {
    match API.find_skill_by_revision(workspace, &hash).await {
        Err(problem) if problem.status == 404 => Ok(None),
        result => result.map(Some),
    }
}

#[component]
pub fn ConflictView(
    conflict: Conflict,
    draft: RwSignal<Draft>,
    #[prop(into)] on_save: Callback<()>,
) -> impl IntoView {
    let Conflict { current: SkillDetail { skill, .. }, diff, full_diff_url } = conflict;
    let change_text = if draft.read_untracked().name == skill.name.as_str() {
        "This skill was changed ".to_owned()
    } else {
        format!("This skill was renamed to {} ", skill.name)
    };
    let author_text =
        format!(" by {}, while you were editing. Your text is still below.", skill.updated_by);
    let changed_paths: Vec<String> = diff.files.iter().map(|file| file.path.to_string()).collect();
    let overlap_text = move || describe_overlap(&draft.read(), &changed_paths);
    view! {
        <section class="stack" aria-label="The other change">
            <Alert tone=Tone::Warning>
                <p>
                    <strong>"Not saved. "</strong>
                    {change_text}
                    <RelativeTime time=skill.updated_at />
                    {author_text}
                </p>
                <p>{overlap_text}</p>
                <Button class="small" on_click=on_save>
                    "Save on top of this change"
                </Button>
            </Alert>
            <DiffView diff full_diff_url />
        </section>
    }
    .into_any()
}

/// Tells the user which of `changed_paths` the `draft` also modifies.
fn describe_overlap(draft: &Draft, changed_paths: &[String]) -> String {
    let overlap: Vec<&str> = changed_paths
        .iter()
        .map(String::as_str)
        .filter(|path| draft.is_path_modified(path))
        .collect();
    if overlap.is_empty() {
        return "You changed different files, so saving keeps both changes.".to_owned();
    }
    format!(
        "You both changed {}. Copy what you want to keep into your text, since saving replaces theirs there.",
        overlap.join(", ")
    )
}
