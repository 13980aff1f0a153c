//! The usage statistics of a workspace.

use leptos::prelude::*;
use skillshelf_api_types::{AgentActivity, EmptySearch, SkillLoadCounts, USAGE_DAYS, Usage, pages};
use skillshelf_format::{Count, Name};

use super::ListBox;
use crate::{
    routing::use_workspace,
    ui::{KeyedRows, RelativeTime},
};

/// The number of skills that get a chart. The others are listed with only their total.
const MAX_CHART_COUNT: usize = 20;
const CHART_HEIGHT: i64 = 24;
const CHART_DAY_WIDTH: usize = 4;

#[component]
pub fn UsageSections(usage: Memo<Usage>) -> impl IntoView {
    let unused_count = move || Count(usage.read().unused.len() as u64).to_string();
    // Agents have no unique key, so their rows are rebuilt together when one of them changes.
    let agents = Memo::new(move |_| usage.read().agents.clone());
    let agent_rows = move || agents.get().into_iter().map(render_agent_row).collect_view();
    view! {
        <LoadCounts usage />
        <details class="box">
            <summary class="box-header">
                <strong>"Skills that nobody loads"</strong>
                <span class="counter">{unused_count}</span>
            </summary>
            <p class="box-body row wrap names">
                <KeyedRows each=move || usage.read().unused.clone() key=Name::to_string let:name>
                    <SkillLink name />
                </KeyedRows>
            </p>
        </details>
        <div class="columns">
            <ListBox
                title="Agents"
                empty_text="No agent token has been made."
                is_empty=Signal::derive(move || agents.read().is_empty())
            >
                {agent_rows}
            </ListBox>
            <ListBox
                title="Searches that found nothing"
                empty_text="Every search by an agent found something."
                is_empty=Signal::derive(move || usage.read().empty_searches.is_empty())
            >
                <KeyedRows
                    each=move || usage.read().empty_searches.clone()
                    key=|search| search.query.clone()
                    children=render_search_row
                />
            </ListBox>
        </div>
    }
}

#[component]
fn LoadCounts(usage: Memo<Usage>) -> impl IntoView {
    let list_charted_skills = move || {
        let loads = &usage.read().loads;
        let max_count = loads.iter().flat_map(|skill| &skill.daily).copied().max().unwrap_or(1);
        loads.iter().take(MAX_CHART_COUNT).map(|skill| (skill.clone(), max_count)).collect()
    };
    let list_other_skills =
        move || usage.read().loads.iter().skip(MAX_CHART_COUNT).cloned().collect();
    let count_other_skills = move || usage.read().loads.len().saturating_sub(MAX_CHART_COUNT);
    view! {
        <ListBox
            title="Loads in the last 30 days"
            empty_text="No agent has loaded a skill yet."
            is_empty=Signal::derive(move || usage.read().loads.is_empty())
        >
            <KeyedRows
                each=list_charted_skills
                key=|(skill, _)| skill.name.to_string()
                children=render_chart_row
            />
        </ListBox>
        <Show when=move || count_other_skills() != 0>
            <details class="box">
                <summary class="box-header">
                    <strong>"Skills with fewer loads"</strong>
                    <span class="counter">
                        {move || Count(count_other_skills() as u64).to_string()}
                    </span>
                </summary>
                <ul class="rows compact">
                    <KeyedRows
                        each=list_other_skills
                        key=|skill| skill.name.to_string()
                        children=render_total_row
                    />
                </ul>
            </details>
        </Show>
    }
}

fn render_chart_row((skill, max_count): (SkillLoadCounts, i64)) -> impl IntoView {
    let total = format_total(&skill.daily);
    view! {
        <li class="row wrap">
            <span class="grow">
                <SkillLink name=skill.name />
            </span>
            <BarChart daily_counts=skill.daily max_count />
            <span class="hint total">{total}</span>
        </li>
    }
}

fn render_total_row(skill: SkillLoadCounts) -> impl IntoView {
    view! {
        <li class="row">
            <span class="grow">
                <SkillLink name=skill.name />
            </span>
            <span class="hint total">{format_total(&skill.daily)}</span>
        </li>
    }
}

fn format_total(daily_counts: &[i64]) -> String {
    Count::pluralize(daily_counts.iter().sum::<i64>() as usize, "load")
}

fn render_agent_row(agent: AgentActivity) -> impl IntoView {
    let last_call = match agent.last_call {
        Some(time) => view! {
            "Last called "
            <RelativeTime time />
        }
        .into_any(),
        None => "Never called".into_any(),
    };
    view! {
        <li class="row wrap">
            <span class="grow">
                {agent.name} <span class="hint">{format!(" by {}", agent.created_by)}</span>
            </span>
            <span class="hint">{last_call}</span>
        </li>
    }
}

fn render_search_row(search: EmptySearch) -> impl IntoView {
    view! {
        <li class="row">
            <span class="grow">{search.query}</span>
            <span class="hint">{Count::pluralize(search.count as usize, "time")}</span>
        </li>
    }
}

#[component]
fn SkillLink(name: Name) -> impl IntoView {
    view! {
        <a class="skill-name" href=pages::build_skill_path(&use_workspace().get(), &name)>
            {name.to_string()}
        </a>
    }
}

/// Draws a bar for each of `daily_counts`. A count of `max_count` has the full height.
#[component]
fn BarChart(daily_counts: Vec<i64>, max_count: i64) -> impl IntoView {
    let mut zero_path = String::new();
    let mut nonzero_path = String::new();
    for (day, &count) in daily_counts.iter().enumerate() {
        let x = day * CHART_DAY_WIDTH + CHART_DAY_WIDTH / 2;
        // The division rounds up, so that the bar for a nonzero `count` is taller than the bar for
        // 0.
        let height = 1 + (count * (CHART_HEIGHT - 1) + max_count - 1) / max_count.max(1);
        let path = if count > 0 { &mut nonzero_path } else { &mut zero_path };
        path.push_str(&format!("M{x} {CHART_HEIGHT}v-{height}"));
    }
    view! {
        <svg
            class="chart"
            viewBox=format!("0 0 {} {CHART_HEIGHT}", USAGE_DAYS * CHART_DAY_WIDTH)
            role="img"
            aria-label=format!("Loads by day, with {} today", daily_counts.last().unwrap_or(&0))
        >
            <path class="zero" d=zero_path />
            <path d=nonzero_path />
        </svg>
    }
}
