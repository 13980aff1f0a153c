use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use skillshelf_search::{Document, Index};

fn build_index(skills: &[(&str, &str, &str)]) -> Index {
    let mut index = Index::default();
    for (name, description, body) in skills {
        index.insert(&Document { name, description, body, ..Document::default() });
    }
    index
}

fn search_names<'a>(index: &'a Index, query: &str) -> Vec<&'a str> {
    index.score(query).get_page(0..10).names
}

#[test]
fn a_term_weighs_most_in_the_name_and_least_in_code() {
    let mut index = build_index(&[
        ("a", "x", "```sh\n# rollback\n```"),
        ("b", "x", "rollback"),
        ("c", "x", "# rollback"),
        ("e", "rollback", ""),
        ("rollback-f", "x", ""),
        ("unrelated", "x", "nothing"),
    ]);
    index.insert(&Document {
        name: "d",
        description: "x",
        tags: &["rollback".to_owned()],
        ..Document::default()
    });
    assert_eq!(search_names(&index, "rollbacks"), ["rollback-f", "e", "d", "c", "b", "a"]);
}

#[test]
fn an_exact_name_ranks_first_regardless_of_case_and_separators() {
    let index = build_index(&[
        ("ci-cd-ci-cd", "ci cd ci cd", "ci cd"),
        ("ci-cd", "x", ""),
        ("how-to", "x", ""),
    ]);
    for query in ["ci-cd", "CI/CD", " ci cd "] {
        assert_eq!(search_names(&index, query), ["ci-cd", "ci-cd-ci-cd"]);
    }
    assert_eq!(search_names(&index, "how to"), ["how-to"]);
}

#[test]
fn a_bigram_match_outranks_separate_terms() {
    let index = build_index(&[("a", "cause tree root", ""), ("b", "tree root cause", "")]);
    assert_eq!(search_names(&index, "find the root cause"), ["b", "a"]);
}

#[test]
fn accents_and_cjk_are_found_from_any_length_of_query() {
    let index = build_index(&[
        ("menu", "Café crème, Straße, Łódź, cœur, đường", ""),
        ("invoices", "整理会议发票并提交", ""),
    ]);
    for query in ["cafe", "CRE\u{300}ME", "STRASSE", "lodz", "coeur", "duong"] {
        assert_eq!(search_names(&index, query), ["menu"]);
    }
    for query in ["发票", "票", "交", "提交发票"] {
        assert_eq!(search_names(&index, query), ["invoices"], "{query}");
    }
}

#[test]
fn thai_single_characters_and_language_names_are_tokenized() {
    let index = build_index(&[
        ("a", "จัดการใบแจ้งหนี้และส่งให้ฝ่ายบัญชี", ""),
        ("b", "整理发票并提交", ""),
        ("x", "C++", ""),
        ("y", "C#", ""),
    ]);
    for (query, name) in [("ใบแจ้งหนี้", "a"), ("票 pdf", "b"), ("c++", "x"), ("C#", "y")]
    {
        assert_eq!(search_names(&index, query), [name]);
    }
}

#[test]
fn the_last_word_matches_as_a_prefix() {
    let index = build_index(&[("debugging", "x", ""), ("tokens", "x", "")]);
    assert_eq!(search_names(&index, "debu"), ["debugging"]);
    assert_eq!(search_names(&index, "to"), ["tokens"]);
    assert_eq!(index.score("debu ").get_page(0..10).total, 0);
}

#[test]
fn pages_are_contiguous() {
    let index = build_index(&[("c", "same", ""), ("a", "same", ""), ("b", "same", "")]);
    let pages = [0..2, 2..4, 4..6].map(|ranks| index.score("same").get_page(ranks));
    assert_eq!(pages.each_ref().map(|page| page.names.join(" ")), ["a b", "c", ""]);
    assert_eq!(pages.map(|page| page.total), [3; 3]);
}

#[test]
fn one_typo_is_corrected_except_in_words_with_digits() {
    let index = build_index(&[("a", "Kubernetes rollout", ""), ("b", "Use sha256", "")]);
    for query in ["kubernets ", "kuberentes ", "kubernetis ", "kubernettes "] {
        assert_eq!(search_names(&index, query), ["a"], "{query}");
    }
    assert_eq!(search_names(&index, "sha255 "), [""; 0]);
    assert_eq!(search_names(&build_index(&[("ci-cd", "x", "")]), "cicd"), ["ci-cd"]);
}

#[test]
fn batch_insertion_ranks_like_incremental_insertion_in_any_order() {
    let texts = Vec::from_iter(
        (0..600).map(|n| (format!("s{n}"), format!("w{} deploy w{}", n % 7, n % 11))),
    );
    let create_document =
        |n: usize| Document { name: &texts[n].0, body: &texts[n].1, ..Document::default() };
    let mut batched = Index::default();
    let mut incremental = Index::default();
    batched.extend(&Vec::from_iter((0..600).chain(100..300).map(create_document)));
    (0..600).rev().for_each(|n| incremental.insert(&create_document(n)));

    for (name, body) in &texts[..77] {
        let [actual, expected] =
            [&batched, &incremental].map(|index| index.score(body).get_page(0..600));
        assert_eq!(actual, expected);
        assert!(actual.names[..8].contains(&name.as_str()));
    }
}

const TEXT: &str = "((test|tests|root|cause|deploy|the|発票|```|#)[ \n]){0,12}";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_edited_index_ranks_like_a_rebuilt_one(
        edits in prop::collection::vec(("[a-e]", prop::option::of((TEXT, TEXT))), 0..20),
        query in TEXT,
    ) {
        let mut edited = Index::default();
        let mut live_documents = BTreeMap::new();
        for (name, text) in &edits {
            if let Some((description, body)) = text {
                edited.insert(&Document { name, description, body, ..Document::default() });
                live_documents.insert(name, (name.as_str(), description.as_str(), body.as_str()));
            } else {
                edited.remove(name);
                live_documents.remove(name);
            }
        }
        let rebuilt = build_index(&live_documents.into_values().collect::<Vec<_>>());
        prop_assert_eq!(edited.score(query.trim()).get_page(0..10), rebuilt.score(query.trim()).get_page(0..10));
    }
}

#[test]
fn an_index_needs_a_rebuild_once_unused_terms_dominate_it() {
    let mut index = Index::default();
    let mut save_unique_words = |round: usize| {
        let body = String::from_iter((0..10_000).map(|number| format!("w{round}x{number} ")));
        index.insert(&Document { name: "demo", body: &body, ..Document::default() });
        assert_eq!(search_names(&index, &format!("w{round}x999")), ["demo"]);
        index.needs_rebuild()
    };
    assert!(!save_unique_words(0));
    assert!((1..4).any(save_unique_words));
}
