//! The URL paths of the web app's pages.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use skillshelf_format::{FilePath, Name};

use crate::{Breadcrumbs, FileFilter, FileLocation, Upstream, rest::append_query, string_enum};

string_enum! {
    /// The tabs of a workspace's page, in order.
    pub enum Tab { Skills, Imports, Sharing, Review, Setup, Activity, Members }
}

string_enum! {
    /// The tabs of a skill's page, in order.
    pub enum SkillTab { Files, History, Sharing }
}

pub const NEW_WORKSPACE: &str = "/workspaces/new";
pub const ACCOUNT: &str = "/account";
pub const SHARED_WITH_ME: &str = "/shared";
const DEVICE_AUTHORIZATION: &str = "/login";
pub const SIGN_IN: &str = "/sign-in";
/// The redirect URI path for the OpenID Connect provider.
pub const OIDC_CALLBACK: &str = "/oidc/callback";

/// Returns `next` if it is a page of this app, and "/" otherwise. This prevents an open redirect
/// after sign-in.
pub fn sanitize_redirect_path(next: &str) -> &str {
    let path = next.split('?').next().unwrap_or_default();
    if needs_sign_in(path) && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { "/" }
}

/// Returns whether the page at `path` requires a signed-in user.
pub fn needs_sign_in(path: &str) -> bool {
    ["/", NEW_WORKSPACE, ACCOUNT, SHARED_WITH_ME, DEVICE_AUTHORIZATION].contains(&path)
        || path.starts_with("/w/")
}

pub fn build_first_run_path(code: &str) -> String {
    append_query("/first-run", &[("code", code)])
}

pub fn build_join_path(code: &str) -> String {
    append_query("/join", &[("code", code)])
}

pub fn build_reset_path(code: &str) -> String {
    append_query("/reset", &[("code", code)])
}

pub fn build_device_authorization_path(code: &str) -> String {
    append_query(DEVICE_AUTHORIZATION, &[("code", code)])
}

/// Returns the path of the one-time sign-in link for `code`. A GET shows a form, and only the
/// form's POST consumes the code.
pub fn build_sign_in_link_path(code: &str) -> String {
    format!("{SIGN_IN}/{code}")
}

pub fn build_tab_path(workspace: &Name, tab: Tab) -> String {
    format!("/w/{workspace}/settings/{tab}")
}

pub fn build_import_path(workspace: &Name, id: &str) -> String {
    format!("{}/{id}", build_tab_path(workspace, Tab::Imports))
}

pub fn build_updates_path(workspace: &Name) -> String {
    build_import_path(workspace, "updates")
}

/// Returns the path of the page of the source `upstream`. Options with default values are omitted.
pub fn build_source_path(workspace: &Name, upstream: &Upstream) -> String {
    let page =
        build_import_path(workspace, &format!("sources/{}", encode_path(&upstream.repository)));
    let query = [
        ("ref", upstream.reference.clone()),
        ("base", Some(upstream.base.clone()).filter(|base| !base.is_empty())),
        ("keep", (upstream.keep != FileFilter::All).then(|| upstream.keep.to_string())),
    ];
    append_query(&page, &query)
}

/// Percent-encodes each `/`-separated segment of `path`.
pub fn encode_path(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}

pub fn build_proposal_path(workspace: &Name, id: &str) -> String {
    format!("{}/{id}", build_tab_path(workspace, Tab::Review))
}

pub fn build_deleted_skills_path(workspace: &Name) -> String {
    format!("{}/deleted", build_tab_path(workspace, Tab::Skills))
}

pub fn build_new_skill_path(workspace: &Name) -> String {
    format!("/w/{workspace}/new")
}

pub fn build_skill_path(workspace: &Name, name: &Name) -> String {
    format!("/w/{workspace}/skills/{name}")
}

pub fn build_skill_tab_path(workspace: &Name, name: &Name, tab: SkillTab) -> String {
    match tab {
        SkillTab::Files => build_skill_path(workspace, name),
        tab => format!("{}/{tab}", build_skill_path(workspace, name)),
    }
}

pub fn build_edit_path(workspace: &Name, name: &Name, file: &FilePath) -> String {
    let file = (!file.is_skill_md()).then_some(file);
    append_query(&format!("{}/edit", build_skill_path(workspace, name)), &[("file", file)])
}

/// Returns the path of the page for `location`, with `breadcrumbs` in the `via` parameter.
pub fn build_file_path(
    workspace: &Name,
    location: &FileLocation,
    breadcrumbs: &Breadcrumbs,
) -> String {
    let mut page = build_skill_path(workspace, &location.skill);
    if !location.path.is_skill_md() {
        page = format!("{page}/files/{}", location.path.to_url_encoded());
    }
    let via = Some(breadcrumbs.truncate_at(location).to_string()).filter(|via| !via.is_empty());
    append_query(&page, &[("via", via)]).replace("%2F", "/")
}

/// Returns the location that the page at `path` shows, if it is the page of a skill or a file.
pub fn parse_file_page_path(path: &str) -> Option<FileLocation> {
    let (_, rest) = path.strip_prefix("/w/")?.split_once('/')?;
    let rest = rest.strip_prefix("skills/")?.trim_end_matches('/');
    Some(match rest.split_once("/files/") {
        Some((skill, file)) => FileLocation {
            skill: skill.parse().ok()?,
            path: percent_decode_str(file).decode_utf8().ok()?.parse().ok()?,
        },
        None => FileLocation::skill_md(rest.parse().ok()?),
    })
}
