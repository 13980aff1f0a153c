//! Checks that a parsed link names exactly one repository, and displays as text that parses back
//! to it, without control characters.

#![no_main]

use skillshelf_import::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(link) = text.parse::<Link>() else { return };
    let segments: Vec<_> = link.repository.split('/').collect();
    assert_eq!(segments.len(), 2);
    for segment in segments {
        assert!(!["", ".", ".."].contains(&segment));
        assert!(segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)));
    }
    assert!(!link.to_string().contains(char::is_control));
    assert_eq!(link.to_string().parse(), Ok(link));
});
