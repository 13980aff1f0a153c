//! Writes the server's repair of a SKILL.md to the local directory, so that the two stay equal.

use std::fs;

use anyhow::{Result, ensure};
use skillshelf_api_types::SkillDetail;
use skillshelf_format::{Content, Digest, DraftFile, FilePath, SKILL_MD};

use crate::{
    connection::Server,
    disk::{
        SkillDirectory, backup,
        file::{self, FileMode},
    },
    skill_ref::SkillRef,
};

/// Replaces the SKILL.md in `directory` if the one in `saved` differs from the one in `sent_files`.
/// Returns notes with the server's repairs and warnings.
pub async fn apply_server_repair(
    server: &Server,
    skill_ref: &SkillRef,
    directory: &SkillDirectory,
    sent_files: &[DraftFile],
    saved: &SkillDetail,
) -> Result<Vec<String>> {
    let Some(stored) = saved.files.iter().find(|file| file.path.is_skill_md()) else {
        return Ok(Vec::new());
    };
    // The exact name is preferred to one in another letter case.
    let sent = sent_files
        .iter()
        .find(|file| file.path.is_skill_md())
        .or(sent_files.iter().find(|file| file.is_skill_md()));
    let Some(DraftFile { path, content: Content::Bytes(sent_bytes), .. }) = sent else {
        return Ok(Vec::new());
    };
    let is_repaired = Digest::sha256(sent_bytes) != stored.sha256 || !path.is_skill_md();
    let mut notes: Vec<_> = saved
        .warnings
        .iter()
        .filter(|notice| is_repaired || !notice.is_repair())
        .map(|notice| notice.message.clone())
        .collect();
    if !is_repaired {
        return Ok(notes);
    }

    let SkillRef { workspace, name } = skill_ref;
    let repaired_bytes = server.api.download_file(workspace, name, &FilePath::skill_md()).await?;
    let local_path = directory.path.join(&directory.files[path].relative_path);
    ensure!(
        Digest::sha256(&repaired_bytes) == stored.sha256 && fs::read(&local_path)? == *sent_bytes,
        "it was pushed, but {SKILL_MD} has changed again since, so the server's repair was not written back"
    );
    let backup_note = backup::back_up_file(&local_path, name.as_str())?;
    file::write_atomically(&local_path, &repaired_bytes, FileMode::Preserve)?;
    fs::rename(local_path, directory.path.join(SKILL_MD))?;
    notes.push(format!("the repair is written back to {SKILL_MD}, and {backup_note}"));
    Ok(notes)
}
