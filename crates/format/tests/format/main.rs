#![allow(clippy::unwrap_used)]

mod line_endings;
mod manifest;
mod names_and_paths;
mod package;
mod references;
mod scan;
mod skill_md;

use proptest::test_runner::{Config, RngSeed};

/// Returns a configuration with a fixed seed, so that every run tests the same cases.
fn create_proptest_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(7450), failure_persistence: None, ..Config::default() }
}
