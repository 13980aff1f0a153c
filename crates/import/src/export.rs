//! Writes skills as a zip that imports with the same revision hashes and enabled states.

use std::{
    io::{self, Cursor, Write},
    sync::Arc,
};

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::json;
use skillshelf_format::{FileEntry, Name, SKILL_MD};
use zip::{
    DateTime, PreparedZipFile, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::{ExportedSkill, export_field, plan::AUTHORITATIVE_MANIFESTS};

/// A writer of a zip with one directory for each skill. It returns the zip in consecutive chunks,
/// which are deterministic.
pub struct Export {
    zip: ZipWriter<StreamWriter<ChunkBuffer>>,
    buffer: ChunkBuffer,
    skills: Vec<Name>,
    /// Whether an import of the unpacked zip would mistake some file for a separate skill or for a
    /// plugin manifest.
    is_ambiguous: bool,
}

impl Default for Export {
    fn default() -> Self {
        let buffer = ChunkBuffer::default();
        // Entries are compressed before they are added, so the writer never seeks. Unlike
        // `new_stream`, this keeps their sizes in the local headers, which some readers require.
        let zip = ZipWriter::new(StreamWriter::new(buffer.clone()));
        Self { zip, buffer, skills: Vec::new(), is_ambiguous: false }
    }
}

impl Export {
    /// Returns a zip with one skill's `files` at its root, and nothing else.
    pub fn zip_skill<'a>(
        files: impl Iterator<Item = (&'a FileEntry, Bytes)>,
    ) -> io::Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (file, bytes) in files {
            zip.start_file(file.path.as_str(), create_options(file.executable))?;
            zip.write_all(&bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    /// Adds the skill `name`, which has `state` and `files`. Returns the next chunk.
    pub fn add_skill<'a>(
        &mut self,
        name: &Name,
        state: ExportedSkill,
        files: impl Iterator<Item = (&'a FileEntry, Bytes)>,
    ) -> io::Result<Bytes> {
        self.skills.push(name.clone());
        for (file, bytes) in files {
            let state = file.path.is_skill_md().then_some(state);
            self.is_ambiguous |= state.is_none()
                && file.path.file_name().eq_ignore_ascii_case(SKILL_MD)
                || AUTHORITATIVE_MANIFESTS.contains(&file.path.as_str());
            self.write_entry(&format!("{name}/{}", file.path), file.executable, state, &bytes)?;
        }
        Ok(self.buffer.take_chunk())
    }

    /// Returns the last chunk. If the zip is ambiguous, adds a manifest that lists the skills.
    pub fn finish(mut self) -> io::Result<Bytes> {
        if self.is_ambiguous {
            let skills: Vec<_> =
                self.skills.iter().map(|name| json!({ "id": name, "path": name })).collect();
            let manifest = json!({ "capabilities": { "skills": skills } }).to_string();
            self.write_entry(AUTHORITATIVE_MANIFESTS[0], false, None, manifest.as_bytes())?;
        }
        self.zip.finish()?;
        Ok(self.buffer.take_chunk())
    }

    fn write_entry(
        &mut self,
        path: &str,
        is_executable: bool,
        state: Option<ExportedSkill>,
        bytes: &[u8],
    ) -> io::Result<()> {
        let mut options = create_options(is_executable).into_full_options();
        options.add_extra_field(
            export_field::HEADER_ID,
            export_field::encode_field(state),
            false,
        )?;
        Ok(self.zip.add_prepared_file(PreparedZipFile::from_data(path, options, bytes)?)?)
    }
}

fn create_options(is_executable: bool) -> SimpleFileOptions {
    let mode = if is_executable { 0o755 } else { 0o644 };
    SimpleFileOptions::default().last_modified_time(DateTime::default()).unix_permissions(mode)
}

/// The bytes that have been written but not yet returned. Clones share them.
#[derive(Clone, Default)]
struct ChunkBuffer(Arc<Mutex<Vec<u8>>>);

impl ChunkBuffer {
    fn take_chunk(&self) -> Bytes {
        std::mem::take(&mut *self.0.lock()).into()
    }
}

impl Write for ChunkBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use skillshelf_format::Digest;

    use super::*;
    use crate::{MAX_UPLOAD_BYTES, Source, UPLOAD_PREFIX_BYTES, get_upload_limit};

    #[tokio::test]
    async fn export_whose_entry_count_needs_zip64_is_listed() {
        let state = ExportedSkill { hash: Digest::sha256(b""), is_enabled: false };
        let paths = (0..u16::MAX).map(|index| index.to_string());
        let to_file = |path: String| FileEntry {
            path: path.parse().unwrap(),
            size: 0,
            sha256: state.hash,
            executable: false,
        };
        let files: Vec<_> = paths.chain([SKILL_MD.to_owned()]).map(to_file).collect();
        let mut export = Export::default();
        let contents = files.iter().map(|file| (file, Bytes::new()));
        let first_chunk = export.add_skill(&"demo".parse().unwrap(), state, contents).unwrap();
        assert!(get_upload_limit(&first_chunk[..UPLOAD_PREFIX_BYTES]) > MAX_UPLOAD_BYTES);

        let zip = [first_chunk, export.finish().unwrap()].concat();
        let source = Source::from_upload("ana.zip", Cursor::new(zip)).await.unwrap();
        assert_eq!((source.listing.0.len(), source.exported_skills["demo"]), (files.len(), state));
    }
}
