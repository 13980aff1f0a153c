//! Maps key presses to changes of the picker's state, and to actions.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{
    action::Action,
    picker::Picker,
    popup::{Menu, Popup},
};

const SCROLL_LINES: u16 = 10;

pub enum KeyOutcome {
    Continue,
    Execute(Box<Action>),
    Quit,
}

/// Applies `key` to the open popup of `picker`, or else to its list.
pub fn handle_key(picker: &mut Picker, key: KeyEvent) -> KeyOutcome {
    if is_interrupt(key) {
        return KeyOutcome::Quit;
    }
    picker.status = None;
    if let Some(popup) = picker.popup.take() {
        return handle_popup_key(picker, popup, key);
    }
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    let row_index = picker.get_selected_index();
    match key.code {
        KeyCode::Esc if picker.query.is_empty() => return KeyOutcome::Quit,
        KeyCode::Char('r') if has_control => return KeyOutcome::Execute(Action::Rescan.into()),
        KeyCode::Char('g') if has_control => picker.popup = Some(Popup::GitUrlInput(String::new())),
        KeyCode::Enter => {
            let row = picker.get_selected_row();
            picker.popup = row.and_then(|row| Menu::for_row(row, &picker.catalog)).map(Popup::Menu);
        }
        KeyCode::Right | KeyCode::Tab => picker.select_tab(picker.tab.get_next()),
        KeyCode::Left | KeyCode::BackTab => picker.select_tab(picker.tab.get_previous()),
        KeyCode::Up => picker.select_row(row_index.saturating_sub(1)),
        KeyCode::Down => picker.select_row(row_index + 1),
        KeyCode::Home => picker.select_row(0),
        KeyCode::End => picker.select_row(usize::MAX),
        KeyCode::PageUp => {
            picker.preview_scroll = picker.preview_scroll.saturating_sub(SCROLL_LINES);
        }
        KeyCode::PageDown => {
            picker.preview_scroll = picker.preview_scroll.saturating_add(SCROLL_LINES);
        }
        _ if edit_text(&mut picker.query, key) => picker.reset_rows(),
        _ => {}
    }
    KeyOutcome::Continue
}

/// Returns whether `key` is Ctrl-C.
pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL
}

/// Applies `key` to `popup`, and puts the popup back in `picker` unless the key closes it.
fn handle_popup_key(picker: &mut Picker, mut popup: Popup, key: KeyEvent) -> KeyOutcome {
    match (&mut popup, key.code) {
        (_, KeyCode::Esc) => return KeyOutcome::Continue,
        (Popup::GitUrlInput(text), KeyCode::Enter) if !text.trim().is_empty() => {
            let url = text.trim().to_owned();
            return KeyOutcome::Execute(Action::ChooseRepositorySkill { url }.into());
        }
        (Popup::GitUrlInput(text), _) => {
            edit_text(text, key);
        }
        (Popup::Menu(Menu { items, cursor, .. }), KeyCode::Enter) => {
            let item = items.swap_remove(cursor.selected().unwrap_or(0));
            return KeyOutcome::Execute(item.action.into());
        }
        (Popup::Menu(Menu { items, cursor, .. }), KeyCode::Up | KeyCode::Down) => {
            let step = if key.code == KeyCode::Down { 1 } else { items.len() - 1 };
            cursor.select(Some((cursor.selected().unwrap_or(0) + step) % items.len()));
        }
        _ => {}
    }
    picker.popup = Some(popup);
    KeyOutcome::Continue
}

/// Applies `key` to `text`, and returns whether it is an editing key.
fn edit_text(text: &mut String, key: KeyEvent) -> bool {
    let has_control = key.modifiers == KeyModifiers::CONTROL;
    match (key.code, has_control) {
        (KeyCode::Char('u'), true) | (KeyCode::Esc, _) => text.clear(),
        (KeyCode::Char('h'), true) | (KeyCode::Backspace, _) => drop(text.pop()),
        (KeyCode::Char(character), false) => text.push(character),
        _ => return false,
    }
    true
}
