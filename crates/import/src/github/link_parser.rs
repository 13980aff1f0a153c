//! Parses GitHub URLs, skills.sh URLs and the shorthand `owner/repo/path#ref@skill`.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use skillshelf_format::{SKILL_MD, sanitize_line};

use super::link::{Link, PAGE_KEYWORDS, RefCandidate, list_ref_candidates};
use crate::Error;

pub(super) const PUBLIC_HOST: &str = "github.com";

/// The kind of a link, which determines what its path means.
#[derive(Clone, Copy, PartialEq)]
enum LinkForm {
    Shorthand,
    /// A URL for `git clone`.
    Clone,
    /// The URL of a page of GitHub's web UI, such as `github.com/owner/repo/tree/main`.
    Page,
    RawFile,
    /// A page of skills.sh.
    Registry,
}

/// The part of a link's path after the repository.
struct Target {
    ref_candidates: Vec<RefCandidate>,
    is_single_skill: bool,
}

/// The `ref@skill` after the `#` of a source.
#[derive(Debug, Default, PartialEq)]
pub struct Fragment {
    pub reference: Option<String>,
    pub skill_names: Vec<String>,
}

impl FromStr for Fragment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (reference, skill_names) = split_skill_names(text)?;
        let reference = decode_segments(&[reference])?.join("/");
        Ok(Self { reference: Some(reference).filter(|name| !name.is_empty()), skill_names })
    }
}

/// Parses a link on github.com.
impl FromStr for Link {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_link(text, PUBLIC_HOST)
    }
}

/// Parses `text` as a link to the GitHub instance whose web UI is at `host`, which may have a port.
pub(super) fn parse_link(text: &str, host: &str) -> Result<Link, Error> {
    let text = text.trim();
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (form, path) = split_origin(text, host)?;
    if !query.is_empty() && matches!(form, LinkForm::Shorthand | LinkForm::Clone) {
        return Err(Error::InvalidLink);
    }

    let mut segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let mut skill_names = take_skill_names(form, &mut segments)?;
    let [owner, name, rest @ ..] = segments.as_slice() else { return Err(Error::InvalidLink) };
    let repository = parse_repository(owner, name)?;
    let mut target = parse_target(form, rest)?;

    let is_anchor = match form {
        LinkForm::Shorthand | LinkForm::Clone => false,
        _ if fragment.contains(['@', '/']) => false,
        // The fragment of a file's page, or of a README tab, may be any heading.
        _ => target.is_single_skill || query.starts_with("tab=") || is_page_anchor(fragment),
    };
    if !is_anchor {
        let fragment: Fragment = fragment.parse()?;
        skill_names.extend(fragment.skill_names);
        if let Some(reference) = fragment.reference {
            target.select_reference(reference)?;
        }
    }
    let Target { ref_candidates, is_single_skill } = target;
    Ok(Link {
        host: Some(host.to_owned()),
        repository,
        ref_candidates,
        is_single_skill,
        skill_names,
    })
}

/// Returns the form of `text`, and its path.
fn split_origin<'a>(text: &'a str, host: &str) -> Result<(LinkForm, &'a str), Error> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let (is_web, (authority, path)) = match rest.strip_prefix("git@") {
        Some(rest) if scheme.is_empty() => (false, rest.split_once(':').ok_or(Error::InvalidLink)?),
        _ => {
            let is_web = ["", "http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
            (is_web, rest.split_once('/').ok_or(Error::InvalidLink)?)
        }
    };
    if is_web && scheme.is_empty() && authority != host && !authority.contains(['.', ':']) {
        return if authority.is_empty() {
            Err(Error::InvalidLink)
        } else {
            Ok((LinkForm::Shorthand, text))
        };
    }

    let link_host = authority.rsplit('@').next().unwrap_or(authority).to_ascii_lowercase();
    let link_host = link_host.strip_suffix(":443").unwrap_or(&link_host);
    let is_host = |expected: &str| {
        [Some(link_host), link_host.strip_prefix("www.")].contains(&Some(expected))
    };
    let form = if is_host(host) {
        let is_clone_path = path.ends_with(".git") && path.matches('/').count() == 1;
        if is_web && !is_clone_path { LinkForm::Page } else { LinkForm::Clone }
    } else if host == PUBLIC_HOST && is_host("raw.githubusercontent.com")
        || is_host(&format!("raw.{host}"))
    {
        LinkForm::RawFile
    } else if host == PUBLIC_HOST && is_host("skills.sh") {
        LinkForm::Registry
    } else if host == PUBLIC_HOST {
        return Err(Error::InvalidLink);
    } else {
        return Err(Error::OtherHost(host.to_owned()));
    };
    Ok((form, path))
}

/// Removes the skill names from the end of `segments`, and returns them.
fn take_skill_names(form: LinkForm, segments: &mut Vec<&str>) -> Result<Vec<String>, Error> {
    if form == LinkForm::Registry {
        return match segments[..] {
            // skills.sh lists the skills that are not on GitHub under `/site/`.
            ["site", ..] | [_, _, _, _, ..] => Err(Error::NotASkillLink),
            [_, _, name] => {
                segments.pop();
                Ok(vec![decode_text(name)?])
            }
            _ => Ok(Vec::new()),
        };
    }
    // In the URL of a page, `@` belongs to a ref such as `kit@1.0`, or to a directory.
    let has_names = segments.len() == 2
        || form == LinkForm::Shorthand && !is_page_path(segments.get(2..).unwrap_or_default());
    match segments.last_mut() {
        Some(last) if has_names && !last.starts_with('@') => {
            let (segment, names) = split_skill_names(last)?;
            *last = segment;
            Ok(names)
        }
        _ => Ok(Vec::new()),
    }
}

/// Splits `text` into the part before its first `@`, and the decoded name after each `@`.
fn split_skill_names(text: &str) -> Result<(&str, Vec<String>), Error> {
    let mut parts = text.split('@');
    let prefix = parts.next().unwrap_or_default();
    let decode_name =
        |name: &str| if name.is_empty() { Err(Error::InvalidLink) } else { decode_text(name) };
    Ok((prefix, parts.map(decode_name).collect::<Result<_, _>>()?))
}

fn parse_repository(owner: &str, name: &str) -> Result<String, Error> {
    let is_github_name = |name: &str| {
        !name.trim_matches('.').is_empty()
            && name.len() <= 100
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let owner = decode_text(owner)?;
    let name = decode_text(name)?;
    let name = name.trim_end_matches(".git");
    (is_github_name(&owner) && is_github_name(name))
        .then(|| format!("{owner}/{name}"))
        .ok_or(Error::InvalidLink)
}

/// Returns whether the `segments` after the repository of a shorthand are those of a page, such as
/// `tree/main`, and not a directory, such as `commit` or `commit/SKILL.md`.
fn is_page_path(segments: &[&str]) -> bool {
    match segments {
        [_, last] if last.split('@').next().is_some_and(is_skill_md) => false,
        [first, _, ..] => PAGE_KEYWORDS.contains(first),
        _ => false,
    }
}

/// Parses the `segments` that follow the repository.
fn parse_target(form: LinkForm, segments: &[&str]) -> Result<Target, Error> {
    let has_ref = form != LinkForm::Shorthand || is_page_path(segments);
    let (segments, is_file) = match segments {
        _ if !has_ref => (segments, false),
        _ if form == LinkForm::RawFile => (segments, true),
        [] => (segments, false),
        ["tree" | "commit", rest @ ..] | ["releases", "tag", rest @ ..] => (rest, false),
        ["blob" | "raw", rest @ ..] => (rest, true),
        _ => return Err(Error::NotASkillLink),
    };
    let segments = decode_segments(segments)?;
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let (segments, is_single_skill) = match segments.as_slice() {
        [directory @ .., file] if is_skill_md(file) => (directory, true),
        [_, .., file] if is_file && file.contains('.') => return Err(Error::NotASkillLink),
        segments => (segments, false),
    };
    let ref_candidates = if has_ref {
        list_ref_candidates(segments)
    } else {
        vec![RefCandidate { directory: segments.join("/"), ..RefCandidate::default() }]
    };
    Ok(Target { ref_candidates, is_single_skill })
}

impl Target {
    /// Applies the `reference` of a fragment, which must agree with any ref in the path.
    fn select_reference(&mut self, reference: String) -> Result<(), Error> {
        self.ref_candidates.retain_mut(|candidate| {
            *candidate.reference.get_or_insert_with(|| reference.clone()) == reference
        });
        if self.ref_candidates.is_empty() {
            return Err(Error::ConflictingRefs(sanitize_line(&reference)));
        }
        Ok(())
    }
}

/// Returns whether `fragment` is an anchor that GitHub generates: of the README, a heading, a diff,
/// or lines such as `L10-L12`.
fn is_page_anchor(fragment: &str) -> bool {
    let is_line_range = fragment.strip_prefix('L').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| c.is_ascii_digit() || "LC-".contains(c))
    });
    let is_diff = fragment.strip_prefix("diff-").is_some_and(|digest| digest.len() >= 64);
    is_line_range || is_diff || fragment == "readme" || fragment.starts_with("user-content-")
}

fn is_skill_md(file_name: &str) -> bool {
    file_name.eq_ignore_ascii_case(SKILL_MD)
}

/// Decodes `segments`, and splits them at encoded slashes. `.` and `..` are errors.
fn decode_segments(segments: &[&str]) -> Result<Vec<String>, Error> {
    let path = decode_text(&segments.join("/"))?;
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    segments
        .map(|segment| {
            if matches!(segment, "." | "..") {
                Err(Error::InvalidLink)
            } else {
                Ok(segment.to_owned())
            }
        })
        .collect()
}

fn decode_text(text: &str) -> Result<String, Error> {
    percent_decode_str(text).decode_utf8().map(Into::into).map_err(|_| Error::InvalidLink)
}

#[cfg(test)]
mod tests;
