//! Merges a skill's upstream version with its local edits, file by file.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use bytes::Bytes;
use skillshelf_api_types::{MergeConflict, MergeSide};
use skillshelf_concurrency::run_blocking;
use skillshelf_diff::Merge;
use skillshelf_format::{
    Content, Digest, DraftFile, FileEntry, FilePath, Manifest, Name, NamePolicy, Package, as_text,
};
use skillshelf_import::{FetchedSkill, Plan};

use super::commits::CommitCache;
use crate::{
    auth::{Access, permission::Save},
    catalog::Skill,
    error::Result,
    imports::runner::ImportRunner,
};

const DIFF_TIMEOUT: Duration = Duration::from_secs(5);
/// The limits on the number of conflicts reported for one skill, and on the size of each side's
/// text.
const MAX_REPORTED_CONFLICTS: usize = 100;
const MAX_CONFLICT_BYTES: usize = 8 << 10;

/// The three inputs of a merge, all renamed to `upstream.name`. A package's `contents` may omit files
/// that are already in the skill's blob store.
pub struct Versions {
    /// The version that was imported last. `None` if neither the history nor GitHub has it.
    pub base: Option<Package>,
    /// The skill name of `base` before it was renamed to `upstream.name`.
    pub base_name: Option<Name>,
    pub local: Package,
    pub upstream: Package,
}

pub struct MergedSkill {
    pub package: Package,
    pub conflicts: Vec<MergeConflict>,
}

pub struct UpdateMerger<'a> {
    pub runner: &'a ImportRunner,
    pub access: &'a Access<Save>,
    pub commits: &'a CommitCache<'a>,
}

impl UpdateMerger<'_> {
    /// Loads the versions of `skill` that merging `upstream` into it needs. The base is its revision
    /// `base_hash`, or by default the version that was imported last.
    pub async fn load_versions(
        &self,
        skill: &Skill,
        upstream: Package,
        base_hash: Option<Digest>,
    ) -> Result<Versions> {
        let limits = &self.runner.writer.limits;
        let base = self.find_base(skill, base_hash).await?;
        Ok(Versions {
            base_name: base.as_ref().map(|base| base.name.clone()),
            base: base.map(|base| base.rename(&upstream.name, limits)).transpose()?,
            local: self
                .load_revision(skill, &skill.manifest)
                .await?
                .rename(&upstream.name, limits)?,
            upstream,
        })
    }

    /// Merges `versions` of `skill`. Conflicts are resolved in favour of `preferred_side`.
    pub async fn merge(
        &self,
        skill: &Skill,
        versions: &Versions,
        preferred_side: MergeSide,
    ) -> Result<MergedSkill> {
        let Versions { base, local, upstream, .. } = versions;
        let paths: BTreeSet<_> = local.manifest.paths().chain(upstream.manifest.paths()).collect();
        let mut files = Vec::new();
        let mut conflicts = Vec::new();
        for path in paths {
            let [base, local, upstream] = [base.as_ref(), Some(local), Some(upstream)]
                .map(|package| FileVersion::find(package?, path));
            let file = match select_merge_side(
                [base, local, upstream].map(|file| file.map(|file| file.entry)),
            ) {
                Some(MergeSide::Local) => local.map(FileVersion::to_draft_file),
                Some(MergeSide::Upstream) => upstream.map(FileVersion::to_draft_file),
                None => {
                    self.merge_file(
                        skill,
                        path,
                        [base, local, upstream],
                        preferred_side,
                        &mut conflicts,
                    )
                    .await?
                }
            };
            files.extend(file);
            conflicts.truncate(MAX_REPORTED_CONFLICTS);
        }
        let name_policy = NamePolicy::Exact(upstream.name.clone());
        let mut package = self.runner.writer.validate_package(skill.id, name_policy, files).await?;
        if package.manifest.get_skill_md() == upstream.manifest.get_skill_md() {
            package.notices.clone_from(&upstream.notices);
        }
        Ok(MergedSkill { package, conflicts })
    }

    /// Merges the base, local and upstream `versions` of the file at `path`, which both sides changed.
    /// Returns `None` if the result is a deletion.
    async fn merge_file(
        &self,
        skill: &Skill,
        path: &FilePath,
        versions: [Option<FileVersion<'_>>; 3],
        preferred_side: MergeSide,
        conflicts: &mut Vec<MergeConflict>,
    ) -> Result<Option<DraftFile>> {
        let [base, local, upstream] = versions;
        if let (Some(local), Some(upstream)) = (local, upstream) {
            let select_file = |side| if side == MergeSide::Local { local } else { upstream };
            let modes = versions.map(|file| file.map(|file| file.entry.executable));
            let executable =
                select_file(select_merge_side(modes).unwrap_or(preferred_side)).entry.executable;
            if let Some(side) =
                select_merge_side(versions.map(|file| file.map(|file| file.entry.sha256)))
            {
                return Ok(Some(DraftFile { executable, ..select_file(side).to_draft_file() }));
            }

            let mut contents = [const { Bytes::new() }; 3];
            for (content, file) in contents.iter_mut().zip(versions) {
                if let Some(file) = file {
                    *content = self.read_content(skill, file).await?;
                }
            }
            let merge = run_blocking(move || {
                let [base, local, upstream] = contents.each_ref().map(|content| as_text(content));
                Some(Merge::new(base?, local?, upstream?, Instant::now() + DIFF_TIMEOUT))
            });
            if let Some(merge) = merge.await {
                let truncate =
                    |text: &str| text[..text.floor_char_boundary(MAX_CONFLICT_BYTES)].to_owned();
                conflicts.extend(merge.iter_conflicts().take(MAX_REPORTED_CONFLICTS).map(
                    |conflict| MergeConflict {
                        path: path.clone(),
                        line: Some(conflict.line),
                        local: truncate(&conflict.local),
                        upstream: truncate(&conflict.upstream),
                    },
                ));
                return Ok(Some(DraftFile {
                    executable,
                    ..DraftFile::new(path.clone(), merge.to_text(preferred_side))
                }));
            }
        }

        let describe_change = |file: Option<FileVersion>| match (base, file) {
            (_, None) => "Deleted the file".to_owned(),
            (None, Some(_)) => "Added the file".to_owned(),
            (Some(_), Some(_)) => "Changed the file".to_owned(),
        };
        conflicts.push(MergeConflict {
            path: path.clone(),
            line: None,
            local: describe_change(local),
            upstream: describe_change(upstream),
        });
        Ok(if preferred_side == MergeSide::Local { local } else { upstream }
            .map(FileVersion::to_draft_file))
    }

    /// Returns the revision `base_hash` of `skill`, or the version that it was last imported with.
    /// If that import was merged with local edits, no revision matches it, so it is fetched from
    /// GitHub.
    async fn find_base(&self, skill: &Skill, base_hash: Option<Digest>) -> Result<Option<Package>> {
        let access = self.access.to_skill(skill.name().clone());
        let source = skill.metadata.source.as_ref();
        if let Some(hash) = base_hash.or(source.map(|source| source.hash))
            && let Some(manifest) = self.runner.skills.find_manifest(&access, skill, hash).await?
        {
            return self.load_revision(skill, &manifest).await.map(Some);
        }
        let Some(source) = source else { return Ok(None) };
        let Some(plan) = self.commits.get_plan(source).await? else { return Ok(None) };
        Ok(fetch_directory(&plan, &source.path)
            .await?
            .and_then(Result::ok)
            .map(|fetched| fetched.package))
    }

    async fn load_revision(&self, skill: &Skill, manifest: &Manifest) -> Result<Package> {
        self.runner.writer.validate_revision(skill.id, NamePolicy::Fallback(None), manifest).await
    }

    async fn read_content(&self, skill: &Skill, file: FileVersion<'_>) -> Result<Bytes> {
        match file.content {
            Some(content) => Ok(content.clone()),
            None => Ok(self.runner.writer.blobs.read(skill.id, file.entry).await?),
        }
    }
}

/// One version of a file, with its content if that is in memory.
#[derive(Clone, Copy)]
struct FileVersion<'a> {
    entry: &'a FileEntry,
    content: Option<&'a Bytes>,
}

impl<'a> FileVersion<'a> {
    fn find(package: &'a Package, path: &FilePath) -> Option<Self> {
        let entry = package.manifest.get(path.as_str())?;
        Some(Self { entry, content: package.contents.get(&entry.sha256) })
    }

    fn to_draft_file(self) -> DraftFile {
        let stored = DraftFile::from(self.entry);
        DraftFile {
            content: self.content.cloned().map_or(stored.content, Content::Bytes),
            ..stored
        }
    }
}

/// Returns the side whose value a three-way merge takes, or `None` if the sides changed `base` differently.
fn select_merge_side<T: PartialEq>([base, local, upstream]: [T; 3]) -> Option<MergeSide> {
    if local == base || local == upstream {
        Some(MergeSide::Upstream)
    } else {
        (upstream == base).then_some(MergeSide::Local)
    }
}

/// Returns the skill in `directory` of `plan` or the reason that it cannot be imported, and `None`
/// if there is no skill.
pub async fn fetch_directory(
    plan: &Plan,
    directory: &str,
) -> Result<Option<Result<FetchedSkill, String>>> {
    let (candidates, _) = plan.load_selected_candidates(&[directory.to_owned()]).await?;
    let Some(candidate) = candidates.first() else { return Ok(None) };
    Ok(Some(plan.fetch_skill(candidate).await?.map_err(|entry| entry.reason)))
}
