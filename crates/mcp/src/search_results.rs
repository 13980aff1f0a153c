//! The result of `searchSkills`.

use std::fmt::Write;

use skillshelf_format::{Count, Name, SKILL_MD, sanitize_line};

use crate::SearchArguments;

/// One page of the skills that match a search.
pub struct SearchResults<'a> {
    /// The name and description of each skill.
    pub skills: Vec<(&'a Name, &'a str)>,
    /// The number of matches across all pages.
    pub total: usize,
    /// Warnings that the results may be incomplete.
    pub warnings: Vec<String>,
}

impl SearchResults<'_> {
    /// Formats the results of the search with `arguments` for the agent.
    pub fn format_text(&self, arguments: &SearchArguments) -> String {
        let start = arguments.offset.unwrap_or(0);
        let count = Count::pluralize(self.total, "skill");
        let mut text = match (self.total, arguments.get_query_text()) {
            (0, Some(_)) => {
                "0 skills found. Try other words, or carry on without a skill.".to_owned()
            }
            (_, Some(_)) => format!("{count} found, best first."),
            (_, None) => format!("{count} in all."),
        };
        text.reserve(self.skills.iter().map(|(_, description)| description.len() + 160).sum());
        let end = start.saturating_add(self.skills.len());
        if end < self.total {
            _ = write!(text, " These are {} to {end}. For more, pass offset {end}.", start + 1);
        }
        self.warnings.iter().for_each(|warning| text.extend([" ", warning]));
        for (name, description) in &self.skills {
            let name = name.as_str();
            let description = sanitize_line(description);
            text.extend(["\n\n", name, ": ", &description, "\nskill://", name, "/", SKILL_MD]);
        }
        text
    }
}
