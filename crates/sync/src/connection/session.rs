//! An authenticated connection with a default workspace, and the resolution of skill names in it.

use std::ops::Deref;

use anyhow::Result;
use skillshelf_api_types::{ErrorCode, Skill, SkillDetail, SkillQuery, Skills};
use skillshelf_format::Name;
use tokio::sync::OnceCell;

use super::server::Server;
use crate::{
    error::{error_with_hint, get_error_code},
    skill_ref::{SkillRef, SkillSpec},
    text::format_list,
};

pub struct Session {
    pub server: Server,
    /// The workspace to which a name without a workspace refers.
    pub workspace: Name,
}

/// The skills on which the user has a grant. They are fetched on first use.
#[derive(Default)]
pub struct GrantCache(OnceCell<Vec<Skill>>);

/// The result of looking up a name that has no workspace prefix, for a command that reads a skill.
pub enum NameResolution {
    /// The default workspace owns or borrows a skill with the name.
    InWorkspace(Box<SkillDetail>),
    /// The workspace has no such skill, and exactly one granted skill has the name.
    Granted(Box<Skill>),
    /// The workspace has no such skill, and several granted skills have the name.
    Ambiguous(Vec<SkillRef>),
    /// No skill has the name. The error is the server's response for the default workspace.
    NotFound(anyhow::Error),
}

impl Session {
    /// Looks up `name` in the default workspace, and then among the granted skills.
    pub async fn resolve_name(&self, name: &Name, grants: &GrantCache) -> Result<NameResolution> {
        let not_found = match self.api.get_skill(&self.workspace, name).await {
            Err(error) if get_error_code(&error) == Some(ErrorCode::NotFound) => error,
            result => return Ok(NameResolution::InWorkspace(Box::new(result?))),
        };
        let granted_skills = grants.0.get_or_init(|| self.list_granted_skills()).await;
        let matches: Vec<_> = granted_skills.iter().filter(|skill| skill.name == *name).collect();
        Ok(match matches[..] {
            [] => NameResolution::NotFound(not_found),
            [skill] => NameResolution::Granted(Box::new(skill.clone())),
            _ => NameResolution::Ambiguous(
                matches.iter().map(|skill| SkillRef::new(&skill.owner, name)).collect(),
            ),
        })
    }

    /// Returns the full reference and the details of the skill `spec`, for a command that reads it.
    pub async fn resolve_skill(&self, spec: &SkillSpec) -> Result<(SkillRef, SkillDetail)> {
        let name = &spec.name;
        let workspace = match &spec.workspace {
            Some(workspace) => workspace.clone(),
            None => match self.resolve_name(name, &GrantCache::default()).await? {
                NameResolution::InWorkspace(detail) => {
                    return Ok((SkillRef::new(&self.workspace, name), *detail));
                }
                NameResolution::Granted(skill) => skill.owner,
                NameResolution::Ambiguous(candidates) => {
                    return Err(error_with_hint(
                        format!("several skills named {name} are shared with you"),
                        format!("name one of {}", format_list(&candidates)),
                    ));
                }
                NameResolution::NotFound(error) => {
                    return Err(error_with_hint(
                        error,
                        "`skillshelf list` shows what is there, and WORKSPACE:NAME names a skill elsewhere",
                    ));
                }
            },
        };
        let detail = self.api.get_skill(&workspace, name).await?;
        Ok((SkillRef::new(&workspace, name), detail))
    }

    /// Returns up to `limit` skills of the default workspace, from as many pages as that needs.
    /// With `search_text`, returns only the matches, best first.
    pub async fn list_skills(&self, search_text: Option<&str>, limit: usize) -> Result<Skills> {
        let mut skills = Vec::new();
        loop {
            let query = SkillQuery {
                q: search_text.map(str::to_owned),
                limit: Some(SkillQuery::MAX_LIMIT.min(limit - skills.len())),
                offset: Some(skills.len()),
                ..SkillQuery::default()
            };
            let mut page = self.api.list_skills(&self.workspace, &query).await?;
            let is_empty_page = page.skills.is_empty();
            skills.append(&mut page.skills);
            if is_empty_page || skills.len() >= limit.min(page.total) {
                return Ok(Skills { skills, ..page });
            }
        }
    }

    async fn list_granted_skills(&self) -> Vec<Skill> {
        // An agent token has no grants, and the server rejects its request.
        self.api.list_granted_skills().await.map(|granted| granted.skills).unwrap_or_default()
    }
}

impl Deref for Session {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
