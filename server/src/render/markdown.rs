//! Renders untrusted Markdown as HTML.

use std::collections::HashMap;

use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
    html,
};

use super::{
    highlight::Highlighter,
    links::{LinkRenderer, TagPair, escape_text, format_anchor_id},
};

/// Beyond this many cells in one document, its tables are shown as text.
const MAX_TABLE_CELLS: usize = 100_000;
/// The limit on Markdown parser events. A document that exceeds it is shown as source.
const MAX_EVENTS: usize = 300_000;

/// Returns `markdown` as sanitized HTML, with its references resolved by `links`.
pub fn render_markdown(markdown: &str, links: &LinkRenderer) -> String {
    let mut options = Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    options.set(Options::ENABLE_TABLES, estimate_table_cells(markdown) <= MAX_TABLE_CELLS);
    let mut events = TextMergeStream::new(Parser::new_ext(markdown, options));
    let mut rewriter = Rewriter {
        links,
        highlighter: Highlighter::default(),
        output: Vec::new(),
        open_links: Vec::new(),
        heading: None,
        anchor_counts: HashMap::new(),
    };
    while let Some(event) = events.next() {
        if rewriter.output.len() > MAX_EVENTS {
            return Highlighter::default().render_block(markdown, "", links);
        }
        rewriter.rewrite_event(event, &mut events);
    }
    let mut document = String::with_capacity(markdown.len() * 2);
    html::push_html(&mut document, rewriter.output.into_iter());
    document
}

/// Returns an upper bound on the table cells in `markdown`. The parser pads each row to the width of
/// its table, so a short document can have very many.
fn estimate_table_cells(markdown: &str) -> usize {
    let mut cell_count = 0;
    let mut column_count = 0;
    for line in markdown.lines().flat_map(|line| line.split('\r')) {
        let is_delimiter_row =
            line.contains('-') && line.chars().all(|c| "|-:> \t\x0b\x0c".contains(c));
        if line.trim_matches([' ', '\t']).is_empty() {
            column_count = 0;
        } else if is_delimiter_row {
            column_count =
                column_count.max(line.split('|').filter(|cell| cell.contains('-')).count());
        }
        cell_count += column_count;
    }
    cell_count
}

/// Replaces every event that would put the author's own URL, class or markup on the page.
struct Rewriter<'a> {
    links: &'a LinkRenderer<'a>,
    highlighter: Highlighter,
    output: Vec<Event<'a>>,
    /// The closing tag of each open link.
    open_links: Vec<&'static str>,
    /// The index in `output` at which the open heading starts, and its text so far.
    heading: Option<(usize, String)>,
    /// The number of times that each heading ID has been repeated.
    anchor_counts: HashMap<String, usize>,
}

impl<'a> Rewriter<'a> {
    fn rewrite_event(
        &mut self,
        event: Event<'a>,
        remaining_events: &mut impl Iterator<Item = Event<'a>>,
    ) {
        if let (Event::Text(text) | Event::Code(text), Some((_, heading))) =
            (&event, &mut self.heading)
        {
            heading.push_str(text);
        }
        let links = self.links;
        let is_in_link = !self.open_links.is_empty();
        let html = match event {
            Event::Text(text) if !is_in_link => {
                links.render_text(&text, &links.find_mentions(&text))
            }
            Event::Code(code) if !is_in_link => {
                format!(
                    "<code>{}</code>",
                    links.render_text(&code, &links.find_mentions_in_code_span(&code))
                )
            }
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                "<br>".to_owned()
            }
            Event::InlineHtml(tag) | Event::Html(tag) => escape_text(&tag),
            Event::Start(Tag::HtmlBlock) => {
                let text = collect_text_until(TagEnd::HtmlBlock, remaining_events);
                format!(
                    r#"<p class="literal">{}</p>"#,
                    links.render_text(&text, &links.find_mentions(&text))
                )
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                let language = info.split([' ', ',', '{', ':']).next().unwrap_or_default();
                self.highlighter.render_block(
                    &collect_text_until(TagEnd::CodeBlock, remaining_events),
                    language,
                    links,
                )
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                let TagPair(open, close) = links.create_link_tags(&format!("{scheme}{dest_url}"));
                self.open_links.push(close);
                open
            }
            Event::End(TagEnd::Link) => self.open_links.pop().unwrap_or_default().to_owned(),
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.render_image(&dest_url, &collect_text_until(TagEnd::Image, remaining_events))
            }
            Event::Start(Tag::Heading { .. }) => {
                self.heading = Some((self.output.len(), String::new()));
                String::new()
            }
            Event::End(TagEnd::Heading(level)) => self.close_heading(level),
            Event::FootnoteReference(label) => {
                format!(
                    r##"<sup><a href="#note-{}">{}</a></sup>"##,
                    format_anchor_id(&label),
                    escape_text(&label)
                )
            }
            Event::Start(Tag::FootnoteDefinition(label)) => {
                format!(
                    r#"<div class="footnote" id="note-{}"><sup>{}</sup><div>"#,
                    format_anchor_id(&label),
                    escape_text(&label)
                )
            }
            Event::End(TagEnd::FootnoteDefinition) => "</div></div>".to_owned(),
            Event::TaskListMarker(is_checked) => {
                let (state, label) = if is_checked { (" checked", "Done") } else { ("", "To do") };
                format!(r#"<input type="checkbox" disabled{state} aria-label="{label}"> "#)
            }
            other => return self.output.push(other),
        };
        self.output.push(Event::InlineHtml(html.into()));
    }

    fn render_image(&self, destination: &str, alt: &str) -> String {
        let label = escape_text(if alt.is_empty() { destination } else { alt });
        match self.links.resolve_image_url(destination) {
            Some(source) => {
                format!(
                    r#"<img src="{}" alt="{}" loading="lazy">"#,
                    escape_text(&source),
                    escape_text(alt)
                )
            }
            None if self.open_links.is_empty() => {
                let TagPair(open, close) = self.links.create_link_tags(destination);
                format!("{open}{label}{close}")
            }
            None => label,
        }
    }

    /// Writes the opening tag of the open heading, and returns its closing tag. `level` is increased
    /// by one, because the page has its own `h1`.
    fn close_heading(&mut self, level: HeadingLevel) -> String {
        let Some((start_index, text)) = self.heading.take() else { return String::new() };
        let level = (level as usize + 1).min(6);
        let mut id = format_anchor_id(&text);
        let repeat_count =
            *self.anchor_counts.entry(id.clone()).and_modify(|count| *count += 1).or_default();
        if repeat_count > 0 {
            id = format!("{id}-{repeat_count}");
        }
        self.output[start_index] = Event::InlineHtml(format!(r#"<h{level} id="{id}">"#).into());
        format!(
            r##"<a class="anchor" href="#{id}" aria-label="Link to this section"></a></h{level}>"##
        )
    }
}

/// Consumes `events` up to the tag `end`, and returns their text.
fn collect_text_until<'a>(end: TagEnd, events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let inner_events = events.take_while(|event| *event != Event::End(end));
    inner_events.fold(String::new(), |collected_text, event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
            collected_text + &text
        }
        _ => collected_text,
    })
}
