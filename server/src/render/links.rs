//! Resolves references and Markdown links, and renders their HTML tags.

use std::cell::Cell;

use pulldown_cmark_escape::{FmtWriter, escape_html};
use skillshelf_api_types::{Breadcrumbs, FileLocation, pages};
use skillshelf_format::{Mention, Resolver, Target};
use url::Url;

use super::{RenderContext, get_image_type};

/// A short mention can expand to a long URL. Beyond this total, references are rendered as text.
const MAX_URL_BYTES_PER_PAGE: usize = 2 << 20;

/// Renders the links of one file.
pub struct LinkRenderer<'a> {
    /// The total size of the URLs rendered so far.
    url_bytes: Cell<usize>,
    context: &'a RenderContext,
    resolver: Resolver<'a>,
    /// The breadcrumbs that each link passes to its target page.
    target_breadcrumbs: Breadcrumbs,
}

/// An opening tag and its closing one.
pub struct TagPair(pub String, pub &'static str);

impl<'a> LinkRenderer<'a> {
    pub fn new(context: &'a RenderContext, resolver: Resolver<'a>) -> Self {
        Self {
            url_bytes: Cell::new(0),
            context,
            resolver,
            target_breadcrumbs: context
                .breadcrumbs
                .truncate_at(&context.location)
                .with_location(context.location.clone()),
        }
    }

    pub fn find_mentions(&self, text: &str) -> Vec<Mention> {
        self.resolver.find_mentions(&self.context.location.path, text)
    }

    pub fn find_mentions_in_code_span(&self, code: &str) -> Vec<Mention> {
        self.resolver.find_mentions_in_code_span(&self.context.location.path, code)
    }

    /// Returns `text` as HTML, with a link around each of `mentions`.
    pub fn render_text(&self, text: &str, mentions: &[Mention]) -> String {
        let mut html = String::new();
        let mut offset = 0;
        for Mention { span, target } in mentions {
            let TagPair(open, close) = self.create_reference_tags(target, "");
            html.extend([
                &escape_text(&text[offset..span.start]),
                &open,
                &escape_text(&text[span.clone()]),
                close,
            ]);
            offset = span.end;
        }
        html + &escape_text(&text[offset..])
    }

    /// Returns the tags for a reference to `target`. `fragment` is empty or starts with `#`.
    pub fn create_reference_tags(&self, target: &Target, fragment: &str) -> TagPair {
        if self.is_over_limit() {
            return TagPair(String::new(), "");
        }
        let location = match target {
            Target::File { skill, path } => {
                FileLocation { skill: skill.clone(), path: path.clone() }
            }
            Target::Directory(path) => {
                FileLocation { skill: self.context.location.skill.clone(), path: path.clone() }
            }
            Target::Missing { sibling } => {
                self.url_bytes.update(|bytes| bytes + 128);
                let title = match sibling {
                    Some(skill) => {
                        format!("Leads nowhere: the skill {skill} is not here, or lacks this file")
                    }
                    None => "Leads nowhere: the skill has no such file".to_owned(),
                };
                return TagPair(
                    format!(r#"<span class="ref-missing" title="{title}">"#),
                    "</span>",
                );
            }
        };
        let href =
            pages::build_file_path(&self.context.workspace, &location, &self.target_breadcrumbs)
                + fragment;
        self.url_bytes.update(|bytes| bytes + href.len());
        let rel = location.get_link_rel().map(|rel| format!(r#" rel="{rel}""#)).unwrap_or_default();
        TagPair(format!(r#"<a class="ref" href="{}"{rel}>"#, escape_text(&href)), "</a>")
    }

    /// Returns the tags for a Markdown link to `destination`. A link with an unsafe scheme, such as
    /// `javascript:`, is rendered as plain text.
    pub fn create_link_tags(&self, destination: &str) -> TagPair {
        let fragment = destination
            .split_once('#')
            .map(|(_, heading)| format!("#{}", format_anchor_id(heading)));
        if let Some(url) = Url::parse(destination)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
        {
            return TagPair(
                format!(
                    r#"<a href="{}" rel="external nofollow noreferrer">"#,
                    escape_text(url.as_str())
                ),
                "</a>",
            );
        }
        match (self.resolver.resolve_link(&self.context.location.path, destination), fragment) {
            (Some(target), fragment) => {
                self.create_reference_tags(&target, &fragment.unwrap_or_default())
            }
            (None, Some(fragment)) if destination.starts_with('#') => {
                TagPair(format!(r#"<a href="{}">"#, escape_text(&fragment)), "</a>")
            }
            (None, _) => TagPair("<span>".to_owned(), "</span>"),
        }
    }

    fn is_over_limit(&self) -> bool {
        self.url_bytes.get() > MAX_URL_BYTES_PER_PAGE
    }

    /// Returns the URL for `destination` if it is an image in a skill. External images are never loaded.
    pub fn resolve_image_url(&self, destination: &str) -> Option<String> {
        match self
            .resolver
            .resolve_link(&self.context.location.path, destination)
            .filter(|_| !self.is_over_limit())?
        {
            Target::File { skill, path } => {
                let url = get_image_type(&path).map(|_| {
                    skillshelf_client::urls::file_url(&self.context.workspace, &skill, &path)
                });
                url.inspect(|url| self.url_bytes.update(|bytes| bytes + url.len()))
            }
            _ => None,
        }
    }
}

/// Returns the element ID for `heading`, by GitHub's rules. The prefix prevents a collision with the
/// web app's own IDs.
pub fn format_anchor_id(heading: &str) -> String {
    let heading =
        percent_encoding::percent_decode_str(heading.trim()).decode_utf8_lossy().to_lowercase();
    let allowed_chars =
        heading.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    format!("md-{}", allowed_chars.collect::<String>().replace(' ', "-"))
}

/// Escapes `text` for use as element content or as a quoted attribute value.
pub fn escape_text(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    escape_html(FmtWriter(&mut html), text).expect("writing to a string cannot fail");
    html
}
