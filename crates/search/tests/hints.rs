use skillshelf_search::{Document, Index, SemanticScorer, is_near_duplicate, is_vague};

const SKILLS: [(&str, &str); 6] = [
    ("release-notes", "Write release notes from the commits since the last tag."),
    ("flaky-test", "Track down a test that fails only sometimes, and make it reliable."),
    ("code-review", "Review a pull request for defects before it is merged."),
    ("rotate-keys", "Rotate database credentials and API keys without downtime."),
    ("invoices", "Reconcile supplier invoices with the bank statement."),
    ("rollback", "Roll a bad Kubernetes deployment back to the previous version."),
];

fn build_index() -> Index {
    let mut index = Index::default();
    for (name, description) in SKILLS {
        index.insert(&Document {
            name,
            description,
            body: "Go on step by step, and say what you did.",
            ..Document::default()
        });
    }
    index
}

#[test]
fn a_hint_lists_its_matched_words_and_can_be_excluded() {
    let index = build_index();
    let mut scores = index.score("The deployment is broken, please rollback Kubernetes");
    let hints = scores.select_hints();
    assert_eq!(Vec::from_iter(hints.iter().map(|hint| hint.name)), ["rollback"]);
    assert_eq!(hints[0].words, ["rollback", "deployment", "kubernetes"]);
    scores.exclude(["rollback"]);
    assert_eq!(scores.select_hints(), []);
}

#[test]
fn nine_in_ten_off_topic_prompts_get_no_hint() {
    let index = build_index();
    let prompts = [include_str!("data/off-topic.txt"), include_str!("data/off-topic-held-out.txt")]
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('#'));
    let (without_hints, with_hints): (Vec<_>, Vec<_>) =
        prompts.partition(|prompt| index.score(prompt).select_hints().is_empty());
    assert!(
        without_hints.len() >= 9 * with_hints.len() && without_hints.contains(&"thanks, go on"),
        "{with_hints:?}"
    );
}

#[test]
fn a_short_task_gets_a_hint_even_if_every_skill_contains_its_words() {
    let mut index = Index::default();
    for (name, description) in [
        ("deploy", "Ship a service."),
        ("code-review", "Read a change."),
        ("commit", "Record a change."),
    ] {
        index.insert(&Document {
            name,
            description,
            body: "Review the code, commit it, then deploy.",
            ..Document::default()
        });
    }
    for (task, name) in [
        ("deploy this", "deploy"),
        ("review my code", "code-review"),
        ("commit and push", "commit"),
    ] {
        assert_eq!(index.score(task).select_hints().first().map(|hint| hint.name), Some(name));
    }
}

/// A scorer that gives the named skill the given similarity, and every other skill 0.
struct FixedScorer(&'static str, f32);

impl SemanticScorer for FixedScorer {
    fn find_nearest(&self) -> Vec<&str> {
        vec![self.0]
    }

    fn get_normalized_similarity(&self, name: &str) -> Option<f32> {
        Some(if name == self.0 { self.1 } else { 0.0 })
    }
}

#[test]
fn high_similarity_overrides_only_incidental_lexical_matches() {
    let index = build_index();
    let get_top_result = |query, similarity| {
        let mut scores = index.score(query);
        scores.fuse(&FixedScorer("invoices", similarity));
        scores.get_page(0..1).names.pop()
    };
    assert_eq!(get_top_result("청구서를 은행 내역과 맞춰 줘 step", 0.6), Some("invoices"));
    assert_eq!(get_top_result("청구서를 은행 내역과 맞춰 줘", 0.1), None);
    assert_eq!(get_top_result("rotate database credentials", 0.6), Some("rotate-keys"));
    assert_eq!(get_top_result("rollback", 1.0), Some("rollback"));
}

#[test]
fn vague_and_near_duplicate_descriptions_are_detected() {
    assert!(is_vague("pdf-tools", "A helpful skill for various PDF tasks."));
    assert!(SKILLS.iter().all(|(name, description)| !is_vague(name, description)));
    assert!(is_near_duplicate(SKILLS[2].1, "Reviews pull requests for defects, before merging"));
    assert!(!is_near_duplicate(SKILLS[2].1, "Review a design document for gaps."));
}
