//! Measures the release binary through each interface, and compares it with a baseline and a peer.
//!
//! docs/performance.md describes the method. `SKILLS` names a directory of skills, and `SIZES` lists
//! the skill counts to measure.

#![allow(clippy::unwrap_used)]

mod baseline;
mod comparison;
mod corpus;
mod load;
mod skillshelf;
#[allow(dead_code)]
#[path = "../../tests/cli/support.rs"]
mod support;

use std::{collections::HashMap, env, time::Duration};

use skillshelf_format::Count;

use self::{
    corpus::Skill,
    load::{Request, Timing},
};

#[global_allocator]
static ALLOCATOR: skillshelf_allocator::Allocator = skillshelf_allocator::Allocator;

const CONNECTION_COUNT: usize = 16;
/// The only skill count at which the baseline and the peer are measured.
const COMPARISON_SKILL_COUNT: usize = 3000;

fn main() {
    // The benchmark runs itself as a subprocess to serve the baseline.
    match env::var("BASELINE_ADDRESS") {
        Ok(address) => baseline::serve(&address),
        Err(_) => run_benchmark(),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn run_benchmark() {
    let mut table = Table::default();
    for size in env::var("SIZES").as_deref().unwrap_or("30,3000,30000").split(',') {
        let skills = corpus::load_skills(
            size.parse().expect("SIZES must be a comma-separated list of integers"),
        );
        skillshelf::measure(&skills, &mut table).await;
        if skills.len() == COMPARISON_SKILL_COUNT {
            comparison::measure_baseline(&mut table).await;
            comparison::measure_peer(&skills, &mut table).await;
        }
    }
    table.print();
}

/// Calls `build_request` for up to 1,000 of `skills` that have a two-word query.
fn build_requests(skills: &[Skill], build_request: impl Fn(&Skill) -> Request) -> Vec<Request> {
    skills
        .iter()
        .filter(|skill| !skill.get_two_word_query().is_empty())
        .take(1000)
        .map(build_request)
        .collect()
}

/// The results, as a Markdown table. Each value is also logged to stderr when it is set.
#[derive(Default)]
struct Table {
    rows: Vec<&'static str>,
    columns: Vec<(String, HashMap<&'static str, String>)>,
}

impl Table {
    /// Adds the column that later values go into.
    fn start_column(&mut self, column: &str) {
        eprintln!("{column}");
        self.columns.push((column.to_owned(), HashMap::new()));
    }

    fn set_cell(&mut self, row: &'static str, value: impl ToString) {
        eprintln!("  {row}: {}", value.to_string());
        self.rows.extend((!self.rows.contains(&row)).then_some(row));
        self.columns.last_mut().unwrap().1.insert(row, value.to_string());
    }

    fn set_rate(&mut self, row: &'static str, timing: Timing) {
        self.set_cell(row, format!("{}/s", Count(timing.per_second as u64)));
    }

    fn set_duration(&mut self, row: &'static str, duration: Duration) {
        self.set_cell(row, format!("{duration:.1?}"));
    }

    fn print(&self) {
        let print_row = |label: &str, get_cell: &dyn Fn(usize) -> String| {
            println!(
                "| {label} |{}",
                String::from_iter(
                    (0..self.columns.len()).map(|index| format!(" {} |", get_cell(index)))
                )
            )
        };
        print_row("", &|index| self.columns[index].0.clone());
        print_row("---", &|_| "--:".to_owned());
        self.rows.iter().for_each(|row| {
            print_row(row, &|index| self.columns[index].1.get(row).cloned().unwrap_or_default())
        });
    }
}
