//! The diff between two revisions of a skill.

use leptos::prelude::*;
use skillshelf_api_types::{Change, Diff, DiffLine, FileDiff};
use skillshelf_format::{FilePath, Finding};

use super::Icon;
use crate::model::text::capitalize;

/// Shows `diff`, with each of `findings` under its line. A truncated file links to `full_diff_url`,
/// unless that is empty.
#[component]
pub fn DiffView(
    diff: Diff,
    full_diff_url: String,
    #[prop(optional)] findings: Vec<Finding>,
) -> impl IntoView {
    let files = diff.files.into_iter().map(|file| render_file(file, &full_diff_url, &findings));
    view! { <div class="stack">{files.collect_view()}</div> }.into_any()
}

fn render_file(file: FileDiff, full_diff_url: &str, findings: &[Finding]) -> impl IntoView + use<> {
    let mode_badge = file.executable.map(|is_executable| {
        let text = if is_executable { "Executable" } else { "No longer executable" };
        view! { <span class="badge">{text}</span> }
    });
    let binary_notice = file.binary.then(|| {
        view! { <p class="box-body hint">"A binary file, which has no lines to show."</p> }
    });
    let render_hunk = |lines: Vec<DiffLine>| {
        let lines = lines.into_iter().map(|line| render_line(line, &file.path, findings));
        view! { <div class="hunk">{lines.collect_view()}</div> }
    };
    let hunks = file.hunks.into_iter().map(render_hunk).collect_view();
    let truncation_notice = file.truncated.then(|| {
        let link = (!full_diff_url.is_empty()).then(|| {
            view! {
                <a href=full_diff_url.to_owned() rel="external noreferrer" target="_blank">
                    "Open the full diff"
                </a>
            }
        });
        view! { <p class="box-body hint">"This change is too long to show whole. " {link}</p> }
    });
    view! {
        <details class="box diff" open>
            <summary class="box-header">
                <code class="path">{file.path.to_string()}</code>
                <span class=format!("badge {}", file.change)>{capitalize(file.change)}</span>
                {mode_badge}
            </summary>
            {binary_notice}
            {hunks}
            {truncation_notice}
        </details>
    }
}

/// Renders `line` of the file `path`, followed by each of `findings` that refers to it.
fn render_line(line: DiffLine, path: &FilePath, findings: &[Finding]) -> impl IntoView + use<> {
    let sign = match line.change {
        Change::Added => "+",
        Change::Removed => "−",
        Change::Changed | Change::Same => " ",
    };
    let is_on_line = |finding: &&Finding| {
        finding.file == *path && finding.line == line.number && line.change != Change::Removed
    };
    let render_finding = |finding: &Finding| {
        view! { <div class="diff-finding">{Icon::Alert.to_view()} {finding.rule.describe()}</div> }
    };
    let findings = findings.iter().filter(is_on_line).map(render_finding).collect_view();
    view! {
        <div class=format!("diff-line {}", line.change)>
            <span class="diff-number">{line.number}</span>
            <span class="diff-sign">{sign}</span>
            <span>{line.text}</span>
        </div>
        {findings}
    }
}
