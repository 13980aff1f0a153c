//! The list of every statement in the program, so that a test can check all of them on each engine.

use sqlx::{AssertSqlSafe, Executor, SqlSafeStr};

use crate::{
    database::{Database, Engine},
    script::{ScriptPart, split_script},
};

/// The text of one `sql!` invocation.
pub struct RegisteredStatement(pub &'static str);

inventory::collect!(RegisteredStatement);

/// Returns the highest `N` of the `$N` placeholders in `text`, or 0 if it has none.
pub const fn find_max_placeholder(text: &str) -> usize {
    let mut remaining = text.as_bytes();
    let mut max_number = 0;
    let mut current_number = None;
    while let [byte, rest @ ..] = remaining {
        current_number = match (*byte, current_number) {
            (b'$', _) => Some(0),
            (b'0'..=b'9', Some(number)) => Some(number * 10 + (*byte - b'0') as usize),
            _ => None,
        };
        if let Some(number) = current_number
            && number > max_number
        {
            max_number = number;
        }
        remaining = rest;
    }
    max_number
}

/// Prepares each registered statement on `database`, without executing it. Returns each statement's
/// text with the result.
pub async fn prepare_registered_statements(database: &Database) -> Vec<(String, sqlx::Result<()>)> {
    let mut results = Vec::new();
    for RegisteredStatement(text) in inventory::iter::<RegisteredStatement> {
        for ScriptPart { text, .. } in split_script(&complete_statement(text)).collect::<Vec<_>>() {
            let sql = AssertSqlSafe(text.clone()).into_sql_str();
            let result = match &*database.engine {
                Engine::Sqlite(pools) => pools.writer.prepare(sql).await.map(drop),
                Engine::Postgres(pools) => pools.writers.get_pool().prepare(sql).await.map(drop),
            };
            results.push((text, result));
        }
    }
    results
}

/// Appends a tuple of NULLs to `text` if the program completes it at run time.
fn complete_statement(text: &str) -> String {
    let value_count = match text.rsplit(char::is_whitespace).next() {
        Some("IN") => 1,
        Some("VALUES") => text.split(',').count(),
        _ => return text.to_owned(),
    };
    format!("{text} ({})", vec!["NULL"; value_count].join(", "))
}
