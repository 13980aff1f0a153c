//! Shows which skills an agent would be offered for a task, and why.

use std::time::Duration;

use leptos::prelude::*;
use skillshelf_api_types::{Hint, HintQuery, Hints, SemanticStatus, pages};

use crate::{
    data::{API, Result, use_debounced_task},
    routing::use_workspace,
    ui::{Alert, TextArea, Tone},
};

const DEBOUNCE_DELAY: Duration = Duration::from_millis(150);
/// The maximum number of matched words that are shown for one skill.
const MAX_WORD_COUNT: usize = 10;

#[component]
pub fn TryTask() -> impl IntoView {
    let workspace = use_workspace();
    let task_text = RwSignal::new(String::new());
    let response = RwSignal::new(None::<Result<Hints>>);
    use_debounced_task(DEBOUNCE_DELAY, move || {
        let query = HintQuery { text: task_text.get(), explain: true, excluded_names: Vec::new() };
        if query.text.trim().is_empty() {
            response.set(None);
            return None;
        }
        let request = API.get_hints(&workspace.get(), &query);
        Some(async move { response.set(Some(request.await)) })
    });
    let results = move || {
        response.get().map(|response| match response {
            Ok(hints) => render_hints(hints),
            Err(problem) => view! { <Alert tone=Tone::Danger>{problem.detail}</Alert> }.into_any(),
        })
    };
    view! {
        <details class="box try-task">
            <summary class="box-header">"Try a task"</summary>
            <div class="box-body stack">
                <TextArea
                    value=task_text
                    label="Task"
                    on_input=Callback::new(move |text| task_text.set(text))
                    attr:placeholder="Type what you would ask an agent, to see which skills it would be offered."
                />
                {results}
            </div>
        </details>
    }
    .into_any()
}

fn render_hints(Hints { hints, others, semantic }: Hints) -> AnyView {
    let semantic_warning = semantic.and_then(SemanticStatus::format_warning);
    let heading = if hints.is_empty() {
        "Nothing fits well enough to be offered unasked."
    } else {
        "Offered unasked"
    };
    view! {
        {semantic_warning.map(|warning| view! { <Alert tone=Tone::Info>{warning}</Alert> })}
        <h2 role="status">{heading}</h2>
        {render_hint_list(hints, "Offered")}
        {(!others.is_empty()).then(|| view! { <h2>"Found only if the agent searches"</h2> })}
        {render_hint_list(others, "Found by a search")}
    }
    .into_any()
}

fn render_hint_list(hints: Vec<Hint>, label: &'static str) -> Option<AnyView> {
    (!hints.is_empty()).then(|| {
        let rows = hints.into_iter().map(render_hint_row).collect_view();
        view! {
            <ul class="box rows compact" aria-label=label>
                {rows}
            </ul>
        }
        .into_any()
    })
}

fn render_hint_row(Hint { skill, matched_words }: Hint) -> impl IntoView {
    let url = pages::build_skill_path(&use_workspace().get(), &skill.name);
    let semantic_note =
        matched_words.is_empty().then(|| view! { <span class="hint">"By meaning"</span> });
    let words = matched_words.into_iter().take(MAX_WORD_COUNT);
    view! {
        <li class="row wrap">
            <a class="skill-name grow" href=url title=skill.description>
                {skill.name.to_string()}
            </a>
            {words.map(|word| view! { <span class="badge">{word}</span> }).collect_view()}
            {semantic_note}
        </li>
    }
}
