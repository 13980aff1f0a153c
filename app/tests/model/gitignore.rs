use app::model::gitignore::IgnoreRules;

#[test]
fn the_outermost_ignored_directory_is_returned() {
    let mut rules = IgnoreRules::default();
    rules.add_file("repo", "\u{feff}build/\n*.log\n");
    assert_eq!(rules.find_ignored_prefix("repo/build/deep/a.log"), Some("repo/build"));
    assert_eq!(rules.find_ignored_prefix("repo/a.log"), Some("repo/a.log"));
    // The rule `build/` matches only a directory.
    assert_eq!(rules.find_ignored_prefix("repo/build"), None);
    assert_eq!(rules.find_ignored_prefix("other/a.log"), None);
}

#[test]
fn the_innermost_matching_rule_takes_precedence() {
    let mut rules = IgnoreRules::default();
    rules.add_file("repo", "*.log\n");
    rules.add_file("repo/skill", "!keep.log\n");
    assert_eq!(rules.find_ignored_prefix("repo/skill/keep.log"), None);
    assert_eq!(rules.find_ignored_prefix("repo/skill/a.log"), Some("repo/skill/a.log"));
}
