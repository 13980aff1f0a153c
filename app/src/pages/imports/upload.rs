//! Converts the files that the user dropped or selected to archives for the server.

use leptos::ev::DragEvent;
use skillshelf_format::{ExclusionReason, SKILL_MD};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
    js_sys::{Array, Function, Promise, Reflect, Uint8Array},
};

use super::archive::pack_entries;
use crate::{
    data::{Result, create_problem},
    model::upload_plan::{PlannedUpload, plan_uploads},
};

type JsResult<T> = std::result::Result<T, JsValue>;

/// What the user dropped or selected.
pub enum Upload {
    Files(Vec<File>),
    /// Files and directories. The directories have not been traversed yet.
    FileSystemEntries(Vec<FileSystemEntry>),
}

pub struct UploadEntry {
    pub path: String,
    /// It is `None` for an excluded directory, which is reported but not traversed.
    pub file: Option<File>,
}

pub struct UploadArchive {
    /// The name of the uploaded file or top directory, if there is a single one.
    pub name: Option<String>,
    pub body: JsValue,
}

impl Upload {
    /// Returns the files of the drop `event`. Call it in the event's handler, because the browser
    /// revokes access to them afterwards.
    pub fn from_drop_event(event: &DragEvent) -> Option<Self> {
        let list = event.data_transfer()?.items();
        let items: Vec<_> = (0..list.length()).filter_map(|index| list.get(index)).collect();
        let entries: Vec<_> =
            items.iter().filter_map(|item| item.webkit_get_as_entry().ok()?).collect();
        if entries.iter().any(FileSystemEntry::is_directory) {
            return Some(Self::FileSystemEntries(entries));
        }
        let files: Vec<_> = items.iter().filter_map(|item| item.get_as_file().ok()?).collect();
        (!files.is_empty()).then_some(Self::Files(files))
    }

    /// Returns one archive for each import that [`plan_uploads`] finds in the files.
    pub async fn into_archives(self) -> Result<Vec<UploadArchive>> {
        let entries: Vec<_> = match self {
            Self::Files(files) => files
                .into_iter()
                .map(|file| UploadEntry { path: get_relative_path(&file), file: Some(file) })
                .collect(),
            Self::FileSystemEntries(roots) => walk_entries(roots)
                .await
                .map_err(|_| create_problem("The browser could not read that folder."))?,
        };
        if entries.is_empty() {
            return Err(create_problem("That folder has no files. Choose one with a SKILL.md."));
        }
        let paths: Vec<_> = entries.iter().map(|entry| entry.path.as_str()).collect();
        let mut archives = Vec::new();
        for upload in plan_uploads(&paths) {
            archives.push(build_archive(upload, &entries).await?);
        }
        Ok(archives)
    }
}

/// Returns the archive for `upload`, whose indexes refer to `entries`.
async fn build_archive(upload: PlannedUpload, entries: &[UploadEntry]) -> Result<UploadArchive> {
    match upload {
        PlannedUpload::Archive(index) => {
            let UploadEntry { path, file } = &entries[index];
            let file = file
                .as_ref()
                .ok_or_else(|| create_problem(format!("Imports ignore the directory {path}.")))?;
            Ok(UploadArchive { name: Some(path.clone()), body: file.into() })
        }
        PlannedUpload::Files { name, files } => {
            let to_entry = |(index, path): (usize, String)| UploadEntry {
                path,
                file: entries[index].file.clone(),
            };
            let tar = pack_entries(files.into_iter().map(to_entry).collect()).await?;
            Ok(UploadArchive { name, body: Uint8Array::from(tar.as_slice()).into() })
        }
    }
}

/// Returns the path of `file` from the directory that the user selected, or else its name.
fn get_relative_path(file: &File) -> String {
    let property = Reflect::get(file, &"webkitRelativePath".into());
    let path = property.ok().and_then(|path| path.as_string());
    path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name())
}

/// Lists the files in and under `roots`.
async fn walk_entries(roots: Vec<FileSystemEntry>) -> JsResult<Vec<UploadEntry>> {
    let mut stack = roots;
    let mut entries = Vec::new();
    while let Some(entry) = stack.pop() {
        let path = entry.full_path().trim_start_matches('/').to_owned();
        if entry.is_file() {
            entries.push(UploadEntry { path, file: Some(open_file(entry.unchecked_ref()).await?) });
        } else if ExclusionReason::from_path(&format!("{path}/{SKILL_MD}")).is_some() {
            entries.push(UploadEntry { path, file: None });
        } else {
            stack.extend(read_directory(entry.unchecked_ref()).await?);
        }
    }
    Ok(entries)
}

async fn open_file(entry: &FileSystemFileEntry) -> JsResult<File> {
    let file = wrap_callbacks(|resolve, reject| {
        entry.file_with_callback_and_callback(resolve, reject);
    });
    Ok(file.await?.into())
}

async fn read_directory(directory: &FileSystemDirectoryEntry) -> JsResult<Vec<FileSystemEntry>> {
    let reader = directory.create_reader();
    let mut entries = Vec::new();
    // The reader returns one batch for each call, and then an empty one.
    loop {
        let batch = wrap_callbacks(|resolve, reject| {
            reader.read_entries_with_callback_and_callback(resolve, reject).ok();
        });
        let batch: Array = batch.await?.into();
        if batch.length() == 0 {
            return Ok(entries);
        }
        entries.extend(batch.iter().map(JsCast::unchecked_into::<FileSystemEntry>));
    }
}

/// Calls `start` with a success and an error callback, and returns a future of their result.
fn wrap_callbacks(mut start: impl FnMut(&Function, &Function)) -> JsFuture {
    Promise::new(&mut |resolve, reject| start(&resolve, &reject)).into()
}
