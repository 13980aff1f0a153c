use app::model::source_links::SourceLinks;
use skillshelf_api_types::{FileFilter, SourceLocation, Upstream, pages};

use crate::parse_name;

#[test]
fn paths_in_repository_links_are_percent_encoded() {
    let links =
        SourceLinks { repository_url: "https://host/a/b".to_owned(), commit: "c0".to_owned() };
    assert_eq!(links.build_directory_url(""), "https://host/a/b/tree/c0");
    assert_eq!(links.build_directory_url("x y/é#?"), "https://host/a/b/tree/c0/x%20y/%C3%A9%23%3F");
    let location = SourceLocation { file: "100%/SKILL.md".to_owned(), line: Some(7) };
    assert_eq!(
        links.build_file_url(&location),
        "https://host/a/b/blob/c0/100%25/SKILL.md?plain=1#L7"
    );
}

#[test]
fn a_source_path_has_only_the_options_that_are_not_defaults() {
    let build_path = |upstream: &Upstream| pages::build_source_path(&parse_name("ops"), upstream);
    let mut upstream = Upstream {
        repository: "acme/kit".to_owned(),
        reference: None,
        base: String::new(),
        keep: FileFilter::All,
    };
    assert_eq!(build_path(&upstream), "/w/ops/settings/imports/sources/acme/kit");
    upstream.reference = Some("a/b&c".to_owned());
    upstream.keep = FileFilter::Referenced;
    assert_eq!(
        build_path(&upstream),
        "/w/ops/settings/imports/sources/acme/kit?ref=a%2Fb%26c&keep=referenced"
    );
}
