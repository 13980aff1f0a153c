use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};

use crate::{
    script::renumber_placeholders,
    value::{ToValue, Value},
};

/// Creates a [`Statement`]: `sql!("SELECT … WHERE a = $1 AND b = $2", a, b)`.
///
/// The text is a constant, so user input can only be an argument. A wrong number of arguments is a
/// compile error. Inside a transaction, the text may be several statements separated by `;`, which
/// share the arguments and take one round trip to SQLite's worker thread.
#[macro_export]
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => {{
        const TEXT: &str = $text;
        const _: () = assert!(
            $crate::macro_support::find_max_placeholder(TEXT)
                == <[&str]>::len(&[$(stringify!($argument)),*]),
            "the number of arguments differs from the number of placeholders"
        );
        $crate::macro_support::submit!($crate::macro_support::RegisteredStatement(TEXT));
        $crate::Statement::new(TEXT, vec![$($crate::ToValue::to_value(&$argument)),*])
    }};
}

/// SQL text with its arguments.
#[must_use]
pub struct Statement {
    pub(crate) text: SqlStr,
    pub(crate) arguments: Vec<Value>,
}

impl Statement {
    /// Creates a statement without the checks of [`sql!`], for SQL that only one engine accepts.
    pub fn new(text: &'static str, arguments: Vec<Value>) -> Self {
        Self { text: SqlStr::from_static(text), arguments }
    }

    /// Joins `statements`, of which there must be at least one, into a script for a transaction.
    pub fn join(statements: impl IntoIterator<Item = Self>) -> Self {
        let mut texts = Vec::new();
        let mut arguments = Vec::new();
        for statement in statements {
            texts.push(renumber_placeholders(statement.text.as_str(), |number| {
                number + arguments.len()
            }));
            arguments.extend(statement.arguments);
        }
        Self { text: AssertSqlSafe(texts.join(";")).into_sql_str(), arguments }
    }

    /// Completes a statement that ends in `IN` with `values`, which must not be empty.
    pub fn append_list(self, values: impl IntoIterator<Item = impl ToValue>) -> Self {
        self.append_rows([values.into_iter().map(|value| value.to_value()).collect()])
    }

    /// Completes a statement that ends in `VALUES` with `rows`, which must not be empty.
    pub fn append_rows(mut self, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let mut tuples = Vec::new();
        for row in rows {
            let first_number = self.arguments.len() + 1;
            self.arguments.extend(row);
            let numbers = first_number..=self.arguments.len();
            let placeholders: Vec<_> = numbers.map(|number| format!("${number}")).collect();
            tuples.push(format!("({})", placeholders.join(", ")));
        }
        let text = format!("{} {}", self.text.as_str(), tuples.join(", "));
        Self { text: AssertSqlSafe(text).into_sql_str(), ..self }
    }
}
