//! Checks that repair is idempotent, and that a file without repairs is preserved byte for byte.

#![no_main]

use skillshelf_format::{Limits, NamePolicy, Notice, SkillMd};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let check_bytes = |bytes| {
        SkillMd::validate(bytes, &NamePolicy::Fallback("demo".parse().ok()), &Limits::STANDARD)
    };
    let Ok(first) = check_bytes(bytes) else { return };
    assert_eq!(first.text.as_bytes() != bytes, first.notices.iter().any(Notice::is_repair));
    assert!(!first.description.trim().is_empty());

    let second = check_bytes(first.text.as_bytes()).unwrap();
    assert_eq!((&second.text, &second.name), (&first.text, &first.name));
    assert_eq!(second.description, first.description);

    let renamed = NamePolicy::Renamed("other".parse().unwrap());
    if let Ok(renamed) = SkillMd::validate(first.text.as_bytes(), &renamed, &Limits::STANDARD) {
        assert_eq!(renamed.description, first.description);
        assert_eq!(
            renamed.text[renamed.frontmatter.body_start..],
            first.text[first.frontmatter.body_start..]
        );
    }
});
