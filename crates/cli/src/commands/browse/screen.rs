//! Draws the picker. It is legible without color, and all untrusted text is sanitized.

use ratatui::{
    Frame,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::{Block, Borders, Clear, HighlightSpacing, List, Padding, Paragraph, Wrap},
};
use skillshelf_format::{Count, escape_invisible, sanitize_line};
use skillshelf_sync::{catalog::Catalog, text::truncate_text};
use strum::VariantArray;

use super::{
    picker::{Picker, Tab},
    popup::{Menu, Popup},
    row::{Preview, Row},
};

const LIST_KEY_HELP: &str =
    "←→ tabs  Enter actions  PgDn read  ^G add from git  ^R rediscover  Esc quit";
const POPUP_KEY_HELP: &str = "Enter choose  Esc back";
const POPUP_WIDTH: u16 = 68;
const MAX_POPUP_LINES: usize = 100;
const MAX_STATUS_LINES: usize = 5;
const MAX_LIST_WIDTH: u16 = 48;

pub fn draw_picker(frame: &mut Frame, picker: &mut Picker) {
    let status = create_paragraph(create_status_line(picker).into_iter().collect());
    let status_height = status.line_count(frame.area().width).min(MAX_STATUS_LINES) as u16;
    let [tabs_area, query_area, body_area, status_area, help_area] =
        Layout::vertical([Length(1), Length(1), Fill(1), Length(status_height), Length(1)])
            .areas(frame.area());

    draw_tabs(frame, tabs_area, picker);
    draw_input(frame, query_area, &picker.query, "Type to search");
    frame.render_widget(status, status_area);
    let key_help = if picker.popup.is_some() { POPUP_KEY_HELP } else { LIST_KEY_HELP };
    frame.render_widget(Line::from(key_help).dim(), help_area);

    let body_block =
        Block::new().borders(Borders::TOP | Borders::BOTTOM).border_style(Style::new().dim());
    frame.render_widget(&body_block, body_area);
    draw_body(frame, body_block.inner(body_area), picker);
    match &mut picker.popup {
        Some(Popup::GitUrlInput(url)) => {
            let area = draw_popup_frame(frame, "Add a skill from git", POPUP_WIDTH, 1);
            draw_input(frame, area, url, "A git URL, a GitHub link or owner/repo");
        }
        Some(Popup::Menu(menu)) => draw_menu(frame, menu),
        None => {}
    }
}

/// Returns the message of the last action, or else the error of the last fetch.
fn create_status_line(picker: &Picker) -> Option<Line<'static>> {
    match (&picker.status, &picker.fetch_error) {
        (Some(Ok(text)), _) => Some(Line::from(sanitize_line(text)).green()),
        (Some(Err(text)), _) | (None, Some(text)) => {
            Some(Line::from(format!("Error: {}", sanitize_line(text))).red())
        }
        (None, None) => None,
    }
}

fn draw_tabs(frame: &mut Frame, area: Rect, picker: &Picker) {
    let create_label = |tab: &Tab| {
        if *tab == picker.tab {
            format!("[{tab}]").bold().cyan()
        } else {
            format!(" {tab} ").into()
        }
    };
    let spans = Tab::VARIANTS.iter().flat_map(|tab| [create_label(tab), " ".into()]);
    frame.render_widget(Line::from_iter(spans), area);
    let count_label = if picker.is_fetching() {
        "loading…".to_owned()
    } else {
        Count::pluralize(picker.total_count, "skill")
    };
    frame.render_widget(Line::from(count_label).dim().right_aligned(), area);
}

fn draw_body(frame: &mut Frame, area: Rect, picker: &mut Picker) {
    let Some(selected_row) = picker.get_selected_row().cloned() else {
        let message = Line::from(get_empty_list_message(picker)).dim();
        return frame.render_widget(create_paragraph(vec![message]), area);
    };
    let list_width = (area.width * 2 / 5).min(MAX_LIST_WIDTH);
    let [list_area, preview_area] = Layout::horizontal([Length(list_width), Fill(1)]).areas(area);
    draw_rows(frame, list_area, picker);
    draw_preview(frame, preview_area, &selected_row, picker);
}

fn draw_rows(frame: &mut Frame, area: Rect, picker: &mut Picker) {
    // Computing a badge can read the skill's directory, so rows that cannot be visible stay blank.
    let selected_index = picker.get_selected_index();
    let lines = picker.rows.iter().enumerate().map(|(index, row)| {
        if index.abs_diff(selected_index) <= usize::from(area.height) {
            create_row_line(row, &picker.catalog, area.width)
        } else {
            Line::default()
        }
    });
    frame.render_stateful_widget(create_list(lines.collect()), area, &mut picker.cursor);
}

fn draw_preview(frame: &mut Frame, area: Rect, row: &Row, picker: &mut Picker) {
    let Preview { details, description, body } =
        row.build_preview(&picker.catalog, &picker.remote_texts);
    let mut lines = vec![Line::from(sanitize_line(&row.get_name())).bold()];
    lines.extend(details.iter().map(|detail| Line::from(sanitize_line(detail)).dim()));
    lines.extend([Line::default(), Line::from(sanitize_line(&description)), Line::default()]);
    lines.extend(body.lines().map(|line| Line::from(escape_invisible(&line.replace('\t', "  ")))));
    let paragraph = create_paragraph(lines);
    let block = Block::new()
        .borders(Borders::LEFT)
        .border_style(Style::new().dim())
        .padding(Padding::left(1));
    let max_scroll =
        paragraph.line_count(block.inner(area).width).saturating_sub(area.height.into());
    picker.preview_scroll = usize::from(picker.preview_scroll).min(max_scroll) as u16;
    frame.render_widget(paragraph.block(block).scroll((picker.preview_scroll, 0)), area);
}

fn create_row_line(row: &Row, catalog: &Catalog, width: u16) -> Line<'static> {
    let badge = row.format_badge(catalog);
    let name_width = usize::from(width).saturating_sub(badge.len() + 4);
    let name = truncate_text(&sanitize_line(&row.get_name()), name_width.saturating_sub(1));
    Line::from(vec![format!("{name:name_width$} ").into(), badge.dim()])
}

fn get_empty_list_message(picker: &Picker) -> &'static str {
    match picker.tab {
        _ if picker.is_fetching() || picker.fetch_error.is_some() => "",
        _ if !picker.query.is_empty() => "No skill here matches. ← and → search the other places.",
        Tab::Project => "This project has no skills yet. → leads to some that you can download.",
        Tab::Personal => {
            "Your home folder has no skills yet. → leads to some that you can download."
        }
        Tab::Workspace => "The workspace has no skills yet. Push one from Repo or Personal.",
        Tab::Registry => "Type to search skills.sh.",
    }
}

fn draw_menu(frame: &mut Frame, menu: &mut Menu) {
    let width = if menu.lines.is_empty() { POPUP_WIDTH * 2 / 3 } else { POPUP_WIDTH };
    let mut lines: Vec<_> = menu.lines.iter().map(|line| Line::from(sanitize_line(line))).collect();
    if !lines.is_empty() {
        lines.push(Line::default());
    }
    let paragraph = create_paragraph(lines);
    // The border and the padding take two columns on each side.
    let line_count = paragraph.line_count(width - 4) + menu.items.len();
    let area = draw_popup_frame(frame, &menu.title, width, line_count);
    let [text_area, items_area] =
        Layout::vertical([Fill(1), Length(menu.items.len() as u16)]).areas(area);
    frame.render_widget(paragraph, text_area);
    let labels = menu.items.iter().map(|item| Line::from(sanitize_line(&item.label)));
    frame.render_stateful_widget(create_list(labels.collect()), items_area, &mut menu.cursor);
}

/// Draws a centered box with `title` for `line_count` lines, and returns the area inside it.
fn draw_popup_frame(frame: &mut Frame, title: &str, width: u16, line_count: usize) -> Rect {
    let height = line_count.min(MAX_POPUP_LINES) as u16 + 2;
    let area = frame.area().centered(Length(width), Length(height));
    let block = Block::bordered()
        .title(format!(" {} ", sanitize_line(title)))
        .padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// Draws `text`, or `placeholder` if it is empty. It scrolls so that the cursor stays visible.
fn draw_input(frame: &mut Frame, area: Rect, text: &str, placeholder: &'static str) {
    let input = Line::from(vec!["> ".cyan(), Span::from(escape_invisible(text))]);
    let cursor_column = input.width() as u16;
    let last_column = area.width.saturating_sub(1);
    let line = if text.is_empty() { input + placeholder.dim() } else { input };
    let horizontal_scroll = cursor_column.saturating_sub(last_column);
    frame.render_widget(Paragraph::new(line).scroll((0, horizontal_scroll)), area);
    frame.set_cursor_position((area.x + cursor_column.min(last_column), area.y));
}

fn create_list(lines: Vec<Line<'static>>) -> List<'static> {
    List::new(lines)
        .highlight_symbol("› ")
        .highlight_spacing(HighlightSpacing::Always)
        .highlight_style(Style::new().bold().cyan())
}

fn create_paragraph(lines: Vec<Line<'static>>) -> Paragraph<'static> {
    Paragraph::new(lines).wrap(Wrap { trim: false })
}
