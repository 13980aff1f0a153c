//! Checks every SQL statement in the program against the schema, on the engine under test.

use skillshelf_db::{Database, prepare_registered_statements};
use skillshelf_testkit::Stores;

use crate::support::get_database_location;

#[tokio::test]
async fn every_statement_can_be_prepared() {
    let stores = Stores::new().await;
    let database = Database::open(&get_database_location(&stores)).await.unwrap();

    let results = prepare_registered_statements(&database).await;

    // One statement from `storage` and one from `core` show that the registry covers both crates.
    for expected_text in ["INSERT INTO objects", "INSERT INTO revisions"] {
        assert!(results.iter().any(|(text, _)| text.contains(expected_text)), "{expected_text}");
    }
    let failures: Vec<_> = results.iter().filter(|(_, result)| result.is_err()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}
