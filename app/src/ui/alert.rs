//! Inline messages.

use leptos::prelude::*;
use skillshelf_format::Notice;

use super::Icon;
use crate::data::Mutation;

/// The severity of an [`Alert`].
#[derive(Clone, Copy)]
pub enum Tone {
    Info,
    Success,
    Warning,
    Danger,
}

#[component]
pub fn Alert(tone: Tone, children: Children) -> impl IntoView {
    let (class, icon, role) = match tone {
        Tone::Info => ("alert info", Icon::Info, "status"),
        Tone::Success => ("alert success", Icon::Check, "status"),
        Tone::Warning => ("alert warning", Icon::Alert, "status"),
        Tone::Danger => ("alert danger", Icon::Alert, "alert"),
    };
    view! {
        <div class=class role=role>
            {icon.to_view()}
            <div>{children()}</div>
        </div>
    }
    .into_any()
}

/// Shows the error of the last task of `mutation`, if it failed.
#[component]
pub fn ProblemAlert(mutation: Mutation) -> impl IntoView {
    move || {
        let problem = mutation.get_problem()?;
        Some(view! { <Alert tone=Tone::Danger>{problem.detail}</Alert> })
    }
}

/// Shows a skill's warnings and repairs. The message of each repair follows `repair_prefix`.
#[component]
pub fn Notices(notices: Vec<Notice>, repair_prefix: &'static str) -> impl IntoView {
    let render_notice = |notice: Notice| {
        let (tone, prefix) =
            if notice.is_repair() { (Tone::Info, repair_prefix) } else { (Tone::Warning, "") };
        view! { <Alert tone>{format!("{prefix}{}", notice.message)}</Alert> }
    };
    notices.into_iter().map(render_notice).collect_view()
}
