//! The zip extra field that marks each entry of an export. Other tools ignore it.
//!
//! Its content is [`MARKER`]. On a skill's SKILL.md, `:enabled:HASH` or `:disabled:HASH` follows.

use skillshelf_format::Digest;

pub(crate) const HEADER_ID: u16 = 0x6b53;
const MARKER: &str = "skillshelf/1";
/// The size of a local file header without its name and extra fields.
const LOCAL_HEADER_BYTES: usize = 30;

/// The state of a skill at the time of its export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExportedSkill {
    pub hash: Digest,
    pub is_enabled: bool,
}

pub(crate) fn encode_field(state: Option<ExportedSkill>) -> String {
    match state {
        Some(ExportedSkill { hash, is_enabled: true }) => format!("{MARKER}:enabled:{hash}"),
        Some(ExportedSkill { hash, is_enabled: false }) => format!("{MARKER}:disabled:{hash}"),
        None => MARKER.to_owned(),
    }
}

/// Returns the text after the marker, if `extra_fields` has the field of an export.
pub(crate) fn find_field(mut extra_fields: &[u8]) -> Option<&str> {
    loop {
        let length = usize::from(read_u16(extra_fields, 2)?);
        let (content, rest) = extra_fields.get(4..)?.split_at_checked(length)?;
        if read_u16(extra_fields, 0)? == HEADER_ID {
            return str::from_utf8(content).ok()?.strip_prefix(MARKER);
        }
        extra_fields = rest;
    }
}

/// Parses the `text` that [`find_field`] returns for a SKILL.md.
pub(crate) fn parse_state(text: &str) -> Option<ExportedSkill> {
    let (state, hash) = text.strip_prefix(':')?.split_once(':')?;
    Some(ExportedSkill { hash: hash.parse().ok()?, is_enabled: state == "enabled" })
}

/// Returns whether `prefix` is the start of a zip whose first entry has the field of an export.
pub(crate) fn is_export_prefix(prefix: &[u8]) -> bool {
    let get_extra_fields = || {
        let start = LOCAL_HEADER_BYTES + usize::from(read_u16(prefix, 26)?);
        prefix.get(start..start + usize::from(read_u16(prefix, 28)?))
    };
    prefix.starts_with(b"PK\x03\x04") && get_extra_fields().and_then(find_field).is_some()
}

pub(crate) fn read_u16(bytes: &[u8], offset: usize) -> Option<u16> {
    bytes.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes)
}
