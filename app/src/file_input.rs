//! Reading files that the user selects in a file input.

use leptos::{ev::Event, html, prelude::*};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement, js_sys::Uint8Array};

use crate::data::{Result, create_problem};

/// Opens the browser's file picker for the hidden file input `input`.
pub fn open_file_picker(input: NodeRef<html::Input>) {
    if let Some(input) = input.get_untracked() {
        input.click();
    }
}

/// Returns the files selected in the target of `event`, and clears that input so that selecting
/// the same files fires another event.
pub fn take_selected_files(event: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(event);
    let files = input
        .files()
        .map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect())
        .unwrap_or_default();
    input.set_value("");
    files
}

pub async fn read_file(file: &File) -> Result<Vec<u8>> {
    let buffer = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| create_problem(format!("The browser could not read {}.", file.name())))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
