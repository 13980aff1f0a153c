//! Renders code as HTML, with a CSS class on each token and a link on each reference.

use std::{ops::Range, sync::LazyLock};

use syntect::{
    easy::ScopeRangeIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::links::{LinkRenderer, TagPair, escape_text};

/// Highlighting is slow, so code beyond this many bytes of a page is not highlighted.
const MAX_HIGHLIGHTED_BYTES: usize = 128 << 10;
const MAX_LINE_BYTES: usize = 2000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// Maps scope prefixes to CSS classes. The first match for the innermost matching scope is used.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "comment"),
        ("entity.name.tag", "name"),
        ("meta.mapping.key", "name"),
        ("string", "string"),
        ("constant", "constant"),
        ("keyword.operator", "plain"),
        ("keyword", "keyword"),
        ("storage", "keyword"),
        ("entity", "name"),
        ("support", "constant"),
        ("variable.function", "name"),
        ("markup.heading", "constant"),
        ("markup.inserted", "string"),
        ("markup.deleted", "keyword"),
    ];
    classes
        .into_iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class)))
        .collect()
});

/// A byte range of code, and its CSS class.
type Token = (Range<usize>, &'static str);

#[derive(Default)]
pub struct Highlighter {
    highlighted_bytes: usize,
}

impl Highlighter {
    /// Renders `code` as a `<pre>` element. `language` is a language name or a file extension.
    pub fn render_block(&mut self, code: &str, language: &str, links: &LinkRenderer) -> String {
        let tokens = self.tokenize(code, language);
        let mut html = String::from(r#"<pre tabindex="0"><code>"#);
        let mut offset = 0;
        for mention in links.find_mentions(code) {
            let TagPair(open, close) = links.create_reference_tags(&mention.target, "");
            write_highlighted(&mut html, code, offset..mention.span.start, &tokens);
            html.extend([&open, &escape_text(&code[mention.span.clone()]), close]);
            offset = mention.span.end;
        }
        write_highlighted(&mut html, code, offset..code.len(), &tokens);
        html + "</code></pre>"
    }

    /// Returns the tokens of `code` that have a class, in source order.
    fn tokenize(&mut self, code: &str, language: &str) -> Vec<Token> {
        let by_name = Some(language)
            .filter(|name| !name.is_empty())
            .and_then(|name| SYNTAXES.find_syntax_by_token(name));
        let find_by_shebang = || {
            SYNTAXES.find_syntax_by_first_line(
                code.lines().next().filter(|line| line.starts_with("#!"))?,
            )
        };
        let Some(syntax) = by_name.or_else(find_by_shebang) else { return Vec::new() };

        let mut parser = ParseState::new(syntax);
        let mut scopes = ScopeStack::new();
        let mut tokens = Vec::<Token>::new();
        let mut line_start = 0;
        for line in code.split_inclusive('\n').take_while(|line| line.len() <= MAX_LINE_BYTES) {
            self.highlighted_bytes += line.len();
            let is_within_limit = self.highlighted_bytes <= MAX_HIGHLIGHTED_BYTES;
            let Some(Ok(operations)) = is_within_limit.then(|| parser.parse_line(line, &SYNTAXES))
            else {
                break;
            };
            for (span, operation) in ScopeRangeIterator::new(&operations, line) {
                let class = scopes.apply(operation).ok().and_then(|()| find_class(&scopes));
                let span = line_start + span.start..line_start + span.end;
                match (tokens.last_mut(), class) {
                    (Some(last), Some(class)) if last.0.end == span.start && last.1 == class => {
                        last.0.end = span.end
                    }
                    (_, Some(class)) if !span.is_empty() => tokens.push((span, class)),
                    _ => {}
                }
            }
            line_start += line.len();
        }
        tokens
    }
}

fn find_class(scopes: &ScopeStack) -> Option<&'static str> {
    let find_entry = |scope: &Scope| CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    scopes
        .as_slice()
        .iter()
        .rev()
        .find_map(find_entry)
        .map(|(_, class)| *class)
        .filter(|class| *class != "plain")
}

/// Appends `range` of `code` to `html`, with a `<span>` around each of `tokens` in that range.
fn write_highlighted(html: &mut String, code: &str, range: Range<usize>, tokens: &[Token]) {
    let first_index = tokens.partition_point(|(span, _)| span.end <= range.start);
    let mut offset = range.start;
    for (span, class) in tokens[first_index..].iter().take_while(|(span, _)| span.start < range.end)
    {
        let start = span.start.max(range.start);
        let end = span.end.min(range.end);
        let before = escape_text(&code[offset..start]);
        let token = escape_text(&code[start..end]);
        html.extend([&before, r#"<span class="hl-"#, class, r#"">"#, &token, "</span>"]);
        offset = end;
    }
    html.push_str(&escape_text(&code[offset..range.end]));
}
