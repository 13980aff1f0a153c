//! Records a reference into another skill's directory as a skill link, instead of copying the file.

use bytes::Bytes;
use skillshelf_format::{ExternalPath, FilePath, Name, Resolver, Target};

use super::{ExternalCollector, OutsideReference};
use crate::{
    Error,
    listing::strip_directory,
    plan::{collect::SkillFile, nesting::SkillStatus},
};

impl ExternalCollector<'_> {
    /// Records a link to the skill that contains `resolved_path`, because a copy of the file would
    /// not get that skill's updates. Returns false if the file must be copied instead.
    pub(super) async fn try_link_containing_skill(
        &mut self,
        reference: &OutsideReference,
        resolved_path: &str,
    ) -> Result<bool, Error> {
        let Some(skill_directory) = self.plan.find_owning_skill(resolved_path, None, true).await?
        else {
            return Ok(false);
        };
        let SkillStatus::Skill(Some(name)) = self.plan.get_skill_status(skill_directory).await?
        else {
            return Ok(false);
        };
        let inner_path = strip_directory(skill_directory, resolved_path).unwrap_or_default();
        // A skill in the source's root directory contains every other path and is often too large
        // to import, so only a reference to its SKILL.md becomes a link.
        if skill_directory == self.plan.get_root_directory()
            && resolved_path != self.plan.skills[skill_directory].skill_md
        {
            return Ok(false);
        }
        let Some(directory) = reference.target.path.strip_suffix(inner_path) else {
            return Ok(false);
        };
        let directory =
            ExternalPath { path: directory.trim_end_matches('/').to_owned(), ..reference.target };
        let source_file = self.files[reference.file_index].0.path.clone();
        self.link_skill(&directory, skill_directory, name, &source_file, &reference.text);
        Ok(true)
    }

    /// Records that the relative path `directory` refers to the skill `name`, which is at
    /// `source_directory` in the source. Adds a `.skill-link` file, unless the reference `text` in
    /// `source_file` resolves to that skill without one.
    pub(super) fn link_skill(
        &mut self,
        directory: &ExternalPath,
        source_directory: &str,
        name: Name,
        source_file: &FilePath,
        text: &str,
    ) {
        // A link from this skill to itself keeps `name`, because the package is renamed to its
        // target name only after its files are collected.
        let target_name = self
            .plan
            .target_names
            .get(source_directory)
            .filter(|_| source_directory != self.directory);
        let name = target_name.cloned().unwrap_or(name);
        let has_file = |skill: &Name, _: &FilePath| *skill == name;
        let is_resolved = match Resolver::new(self.name, self.iter_own_paths(), &has_file)
            .resolve_link(source_file, text)
        {
            Some(Target::File { skill, .. }) => skill == name,
            Some(Target::Directory(_)) => *self.name == name,
            Some(Target::Missing { .. }) | None => false,
        };
        if let Some(path) = directory.to_skill_link_path(&name).filter(|_| !is_resolved) {
            let bytes = Bytes::from(format!(
                "The directory {directory} is the skill {name}: skill://{name}\n"
            ));
            let source_path = self.plan.skills[source_directory].skill_md.clone();
            let file = SkillFile {
                path,
                resolved_path: source_path.clone(),
                source_path,
                size: bytes.len() as u64,
                id: [0; 20],
                executable: false,
            };
            if self.check_new_file(&file).is_ok() {
                self.push_file(file, bytes);
            }
        }
        self.directory_by_skill.insert(name, source_directory.to_owned());
    }
}
