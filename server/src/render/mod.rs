//! Turns a skill's files into HTML for the web app.
//!
//! Skill content is untrusted. Every tag and attribute in the output is written by this module, and
//! all that comes from a file is escaped, its own HTML included. A reader therefore also sees the
//! comments and tags that an agent reads.

mod highlight;
mod links;
mod markdown;

use std::sync::Arc;

use serde_json::Value;
use skillshelf_api_types::{
    Breadcrumbs, Document, Field, FileLocation, MAX_RENDERED_BYTES, RenderedFile,
};
use skillshelf_core::Catalog;
use skillshelf_format::{
    FilePath, Frontmatter, Name, Permissions, Resolver, as_text, estimate_token_count, strip_bom,
};

use self::{highlight::Highlighter, links::LinkRenderer};

const MAX_NESTED_KEY_BYTES: usize = 100;

/// Returns an estimate of the peak memory of rendering a file of `size` bytes.
pub fn estimate_memory(size: u64) -> u64 {
    4 * size + 128 * size.min(MAX_RENDERED_BYTES as u64)
}

/// The location of the file being rendered, against which its references are resolved.
pub struct RenderContext {
    pub workspace: Name,
    pub location: FileLocation,
    /// The files that the user navigated through to reach this one.
    pub breadcrumbs: Breadcrumbs,
    /// The paths of all files in the skill.
    pub paths: Vec<FilePath>,
    /// The other skills that a reference may name.
    pub siblings: Arc<Catalog>,
}

impl RenderContext {
    /// Returns the exact text of `bytes`, up to `max_bytes`.
    pub fn render_plain(&self, bytes: &[u8], max_bytes: Option<usize>) -> RenderedFile {
        let Some(text) = as_text(bytes) else { return self.render_file(bytes) };
        let (prefix, truncated) = truncate_text(text, max_bytes.unwrap_or(usize::MAX));
        RenderedFile::Plain {
            text: prefix.to_owned(),
            tokens: estimate_token_count(text),
            truncated,
        }
    }

    /// Renders the first [`MAX_RENDERED_BYTES`] of `bytes`.
    pub fn render_file(&self, bytes: &[u8]) -> RenderedFile {
        let path = &self.location.path;
        let (text, truncated) = match as_text(bytes) {
            _ if get_image_type(path).is_some() => return RenderedFile::Image,
            Some(text) => truncate_text(text, MAX_RENDERED_BYTES),
            None => return RenderedFile::Binary,
        };
        let text = strip_bom(text);
        let sibling_has_path = |name: &Name, path: &FilePath| self.siblings.has_path(name, path);
        let links = LinkRenderer::new(
            self,
            Resolver::new(&self.location.skill, &self.paths, &sibling_has_path),
        );
        if !path.is_markdown() {
            let language = path.extension().unwrap_or_else(|| path.file_name().to_owned());
            return RenderedFile::Code {
                html: Highlighter::default().render_block(text, &language, &links),
                truncated,
            };
        }

        let mut fields = Vec::new();
        let mut body = text;
        if let Ok(frontmatter) = Frontmatter::parse(text)
            && !frontmatter.fields.is_empty()
        {
            frontmatter
                .fields
                .iter()
                .for_each(|(key, value)| flatten_field(key, value, &mut fields));
            let comments =
                text[..frontmatter.body_start].lines().filter_map(|line| line.strip_prefix('#'));
            fields.extend(
                comments
                    .map(|comment| Field { key: "#".to_owned(), value: comment.trim().to_owned() }),
            );
            body = &text[frontmatter.body_start..];
        }
        let permissions = path
            .is_skill_md()
            .then(|| Permissions::parse(text.as_bytes()).format_description())
            .flatten()
            .map(str::to_owned);
        RenderedFile::Markdown(Document {
            fields,
            permissions,
            html: markdown::render_markdown(body, &links),
            truncated,
        })
    }
}

/// Returns at most `max_bytes` of `text`, and whether that is less than all of it.
fn truncate_text(text: &str, max_bytes: usize) -> (&str, bool) {
    (&text[..text.floor_char_boundary(max_bytes)], text.len() > max_bytes)
}

/// Returns the media type of `path` if it is an image format that browsers display.
pub fn get_image_type(path: &FilePath) -> Option<&'static str> {
    let media_type = mime_guess::from_path(path.as_str()).first_raw()?;
    let is_supported = ["png", "jpeg", "gif", "webp", "avif", "svg+xml", "x-icon"]
        .contains(&media_type.strip_prefix("image/")?);
    is_supported.then_some(media_type)
}

/// Appends the frontmatter `value` to `fields`, with a dotted `key` for each nested member.
fn flatten_field(key: &str, value: &Value, fields: &mut Vec<Field>) {
    let format_value = |value: &Value| {
        value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
    };
    let value = match value {
        // Each member repeats `key`, so expanding a long key would multiply the output size.
        Value::Object(members) if key.len() <= MAX_NESTED_KEY_BYTES => {
            return members
                .iter()
                .for_each(|(name, value)| flatten_field(&format!("{key}.{name}"), value, fields));
        }
        Value::Array(items) => items.iter().map(format_value).collect::<Vec<_>>().join(", "),
        Value::Null => String::new(),
        other => format_value(other),
    };
    fields.push(Field { key: key.to_owned(), value });
}
