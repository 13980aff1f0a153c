//! The labels of the reader's breadcrumbs.

use skillshelf_api_types::{Breadcrumbs, FileLocation};

/// Returns each step of `breadcrumbs`, followed by `location`, with its label. The first step is
/// always a SKILL.md, even after a direct link to another file.
pub fn build_labeled_steps(
    breadcrumbs: &Breadcrumbs,
    location: &FileLocation,
) -> Vec<(String, FileLocation)> {
    let mut steps = breadcrumbs.locations().to_vec();
    steps.push(location.clone());
    if !steps[0].path.is_skill_md() {
        steps.insert(0, FileLocation::skill_md(steps[0].skill.clone()));
    }
    let format_label = |index: usize| match &steps[index] {
        step if step.path.is_skill_md() => step.skill.to_string(),
        step if step.skill == steps[index - 1].skill => step.path.file_name().to_owned(),
        step => format!("{}/{}", step.skill, step.path.file_name()),
    };
    (0..steps.len()).map(|index| (format_label(index), steps[index].clone())).collect()
}
