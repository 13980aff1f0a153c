//! Redraws the picker after each key press, background fetch and action.

use std::collections::VecDeque;

use anyhow::Result;
use ratatui::{
    DefaultTerminal,
    crossterm::event::{self, Event, KeyEvent},
};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::{
    executor::execute_action,
    keys::{KeyOutcome, handle_key, is_interrupt},
    picker::{FetchEvent, Picker},
    screen::draw_picker,
};

/// Runs `picker` on `terminal` until the user quits.
pub async fn run_event_loop(
    mut terminal: DefaultTerminal,
    mut picker: Picker,
    mut fetch_events: UnboundedReceiver<FetchEvent>,
) -> Result<()> {
    let mut terminal_events = spawn_event_reader();
    // Keys that are pressed during an action are handled after it.
    let mut buffered_keys = VecDeque::new();
    loop {
        terminal.draw(|frame| draw_picker(frame, &mut picker))?;
        let key = match buffered_keys.pop_front() {
            Some(key) => Some(key),
            None => tokio::select! {
                event = terminal_events.recv() => match event {
                    Some(event) => event.as_key_press_event(),
                    None => return Ok(()),
                },
                Some(event) = fetch_events.recv() => {
                    picker.handle_fetch_event(event);
                    None
                }
            },
        };
        let Some(key) = key else { continue };
        let action = match handle_key(&mut picker, key) {
            KeyOutcome::Continue => continue,
            KeyOutcome::Quit => return Ok(()),
            KeyOutcome::Execute(action) => action,
        };

        picker.status = Some(Ok("Working… Ctrl-C stops.".to_owned()));
        terminal.draw(|frame| draw_picker(frame, &mut picker))?;
        // An action is cancelled only at an await point, and no disk change spans one.
        let is_completed = tokio::select! {
            () = execute_action(&mut picker, *action) => true,
            () = buffer_keys_until_interrupt(&mut terminal_events, &mut buffered_keys) => false,
        };
        if !is_completed {
            buffered_keys.clear();
            picker.status = Some(Ok("Stopped.".to_owned()));
        }
    }
}

/// Starts a thread that reads terminal events, and returns the channel to which it sends them.
fn spawn_event_reader() -> UnboundedReceiver<Event> {
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        while let Ok(event) = event::read() {
            if sender.send(event).is_err() {
                break;
            }
        }
    });
    receiver
}

/// Appends the key presses in `events` to `buffer`. Returns on Ctrl-C, or when `events` closes.
async fn buffer_keys_until_interrupt(
    events: &mut UnboundedReceiver<Event>,
    buffer: &mut VecDeque<KeyEvent>,
) {
    while let Some(event) = events.recv().await {
        match event.as_key_press_event() {
            Some(key) if is_interrupt(key) => return,
            Some(key) => buffer.push_back(key),
            None => {}
        }
    }
}
