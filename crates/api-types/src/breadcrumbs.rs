//! The sequence of files that a user followed by reference to reach a page.

use std::fmt;

use skillshelf_format::{FilePath, Name};

/// The maximum length of the breadcrumbs, which keeps URLs short. The first location and the most
/// recent ones are retained.
const MAX_LOCATIONS: usize = 8;
/// No path has an empty component, so this separator cannot occur within a location.
const SEPARATOR: &str = "//";

/// A file or directory of a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileLocation {
    pub skill: Name,
    pub path: FilePath,
}

impl FileLocation {
    /// Returns the `rel` attribute for a link to this location. The app's router percent-decodes
    /// the links that it handles, so a path that contains `%` must bypass the router.
    pub fn get_link_rel(&self) -> Option<&'static str> {
        self.path.as_str().contains('%').then_some("external")
    }

    pub fn skill_md(skill: Name) -> Self {
        Self { skill, path: FilePath::skill_md() }
    }
}

/// The locations that a user navigated through. They are stored in the URL, so they survive reload
/// and Back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breadcrumbs(Vec<FileLocation>);

impl Breadcrumbs {
    /// Parses `text` in the `Display` format, skipping invalid locations.
    pub fn parse(text: &str) -> Self {
        let parse_location = |text: &str| {
            let (skill, path) = text.split_once('/')?;
            Some(FileLocation { skill: skill.parse().ok()?, path: path.parse().ok()? })
        };
        Self(text.split(SEPARATOR).filter_map(parse_location).take(MAX_LOCATIONS).collect())
    }

    pub fn locations(&self) -> &[FileLocation] {
        &self.0
    }

    /// Returns the breadcrumbs with `current` appended.
    pub fn with_location(mut self, current: FileLocation) -> Self {
        if self.0.len() == MAX_LOCATIONS {
            self.0.remove(1);
        }
        self.0.push(current);
        self
    }

    /// Returns the locations before the first occurrence of `location`, which removes any cycle.
    pub fn truncate_at(&self, location: &FileLocation) -> Self {
        Self(self.0.iter().take_while(|other| *other != location).cloned().collect())
    }
}

impl fmt::Display for Breadcrumbs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let locations: Vec<_> =
            self.0.iter().map(|location| format!("{}/{}", location.skill, location.path)).collect();
        f.write_str(&locations.join(SEPARATOR))
    }
}
