use std::fmt;

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{AccessLevel, AccountRole, AgentWrites, ProposalKind, Role};
use skillshelf_format::{Count, Name};

use crate::stored::{Enum, store_unchanged};

/// A change that the audit log records. Variant and field names are the storage format.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    UserJoined {
        role: Enum<AccountRole>,
    },
    UserRemoved {
        handle: Name,
    },
    AccountRoleChanged {
        handle: Name,
        role: Enum<AccountRole>,
    },
    PasswordReset {
        handle: Name,
        revoked_token_count: usize,
    },
    InviteCreated {
        role: Enum<AccountRole>,
    },
    InviteWithdrawn,
    IdentityConnected,
    IdentityDisconnected,
    PersonalTokenCreated {
        name: String,
    },
    PersonalTokenRevoked {
        name: String,
    },
    AgentTokenCreated {
        name: String,
    },
    AgentTokenRevoked {
        name: String,
    },
    #[serde(rename = "mcp_server_listed")]
    McpServerSaved {
        name: Name,
    },
    McpServerRemoved {
        name: Name,
    },

    WorkspaceCreated {
        agent_writes: Enum<AgentWrites>,
    },
    WorkspaceRenamed {
        old_slug: Name,
        new_slug: Name,
    },
    WorkspaceDeleted {
        slug: Name,
    },
    AgentWritesChanged {
        agent_writes: Enum<AgentWrites>,
    },
    MemberRoleChanged {
        handle: Name,
        role: Enum<Role>,
    },
    MemberRemoved {
        handle: Name,
    },
    FeedsAllowed,
    FeedsForbidden,
    FeedEnabled,
    FeedDisabled,
    FeedUrlRotated,

    SkillCreated {
        skill: Name,
    },
    SkillChanged {
        skill: Name,
    },
    SkillImported {
        skill: Name,
    },
    SourceRemoved {
        skill: Name,
        repository: String,
    },
    SkillRenamed {
        old_name: Name,
        new_name: Name,
    },
    SkillTransferred {
        skill: Name,
        old_owner: Name,
        new_owner: Name,
    },
    SkillEnabledChanged {
        skill: Name,
        enabled: bool,
        is_global: bool,
    },
    SkillDeleted {
        skill: Name,
    },
    SkillRestored {
        skill: Name,
    },
    SkillPurged {
        skill: Name,
    },
    RevisionRestored {
        skill: Name,
        number: i64,
    },
    RevisionPurged {
        skill: Name,
        number: i64,
    },

    ShareCreated {
        owner: Name,
        skill: Name,
        target: Name,
    },
    ShareRemoved {
        owner: Name,
        skill: Name,
        target: Name,
    },
    ShareRestoreFailed {
        skill: Name,
        target: Name,
    },
    GrantCreated {
        skill: Name,
        handle: Name,
        access: Enum<AccessLevel>,
    },
    GrantRestored {
        skill: Name,
        handle: Name,
        access: Enum<AccessLevel>,
    },
    GrantRemoved {
        skill: Name,
        handle: Name,
    },

    ProposalCreated {
        skill: Name,
        kind: Enum<ProposalKind>,
    },
    ProposalRevised {
        skill: Name,
    },
    ProposalApproved {
        skill: Name,
        kind: Enum<ProposalKind>,
    },
    ProposalRejected {
        skill: Name,
        kind: Enum<ProposalKind>,
    },

    /// An event migrated from database formats 1 to 3, which stored only the description.
    Text {
        text: String,
    },
}

store_unchanged!(Event);

/// Describes the event as the predicate of a sentence whose subject is the actor.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserJoined { role } => write!(f, "joined the account, in the {role} role"),
            Self::UserRemoved { handle } => write!(f, "removed {handle} from the account"),
            Self::AccountRoleChanged { handle, role } => {
                write!(f, "gave {handle} the account’s {role} role")
            }
            Self::PasswordReset { handle, revoked_token_count: 0 } => {
                write!(f, "reset the password of {handle}")
            }
            Self::PasswordReset { handle, revoked_token_count } => {
                let tokens = Count::pluralize(*revoked_token_count, "agent token");
                write!(f, "reset the password of {handle}, and revoked {tokens}")
            }
            Self::InviteCreated { role } => write!(f, "made an invite for the {role} role"),
            Self::InviteWithdrawn => write!(f, "withdrew an invite"),
            Self::IdentityConnected => write!(f, "connected single sign-on"),
            Self::IdentityDisconnected => write!(f, "disconnected single sign-on"),
            Self::PersonalTokenCreated { name } => write!(f, "created the personal token “{name}”"),
            Self::PersonalTokenRevoked { name } => write!(f, "revoked the personal token “{name}”"),
            Self::AgentTokenCreated { name } => write!(f, "created the agent token “{name}”"),
            Self::AgentTokenRevoked { name } => write!(f, "revoked the agent token “{name}”"),
            Self::McpServerSaved { name } => write!(f, "listed the MCP server {name}"),
            Self::McpServerRemoved { name } => write!(f, "took the MCP server {name} off the list"),

            Self::WorkspaceCreated { agent_writes } => {
                write!(f, "created the workspace, with agents’ writes set to {agent_writes}")
            }
            Self::WorkspaceRenamed { old_slug, new_slug } => {
                write!(f, "renamed the workspace from {old_slug} to {new_slug}")
            }
            Self::WorkspaceDeleted { slug } => write!(f, "deleted the workspace {slug}"),
            Self::AgentWritesChanged { agent_writes } => {
                write!(f, "set agents’ writes to {agent_writes}")
            }
            Self::MemberRoleChanged { handle, role } => write!(f, "gave {handle} the {role} role"),
            Self::MemberRemoved { handle } => write!(f, "removed {handle} from the workspace"),
            Self::FeedsAllowed => write!(f, "allowed feeds"),
            Self::FeedsForbidden => write!(f, "forbade feeds, and ended them all"),
            Self::FeedEnabled => write!(f, "switched the feed on"),
            Self::FeedDisabled => write!(f, "switched the feed off"),
            Self::FeedUrlRotated => write!(f, "replaced the feed’s URL"),

            Self::SkillCreated { skill } => write!(f, "created {skill}"),
            Self::SkillChanged { skill } => write!(f, "changed {skill}"),
            Self::SkillImported { skill } => write!(f, "imported {skill}"),
            Self::SourceRemoved { skill, repository } => {
                write!(f, "stopped updating {skill} from {repository}")
            }
            Self::SkillRenamed { old_name, new_name } => {
                write!(f, "renamed {old_name} to {new_name}")
            }
            Self::SkillTransferred { skill, old_owner, new_owner } => {
                write!(f, "handed {skill} from {old_owner} to {new_owner}")
            }
            Self::SkillEnabledChanged { skill, enabled, is_global } => {
                let state = if *enabled { "on" } else { "off" };
                let scope = if *is_global { "everywhere" } else { "here" };
                write!(f, "switched {skill} {state} {scope}")
            }
            Self::SkillDeleted { skill } => write!(f, "deleted {skill}"),
            Self::SkillRestored { skill } => write!(f, "restored {skill}"),
            Self::SkillPurged { skill } => write!(f, "purged the deleted skill {skill}"),
            Self::RevisionRestored { skill, number } => {
                write!(f, "restored revision {number} of {skill}")
            }
            Self::RevisionPurged { skill, number } => {
                write!(f, "purged revision {number} of {skill}")
            }

            Self::ShareCreated { owner, skill, target } => {
                write!(f, "shared {owner}:{skill} with {target}")
            }
            Self::ShareRemoved { owner, skill, target } => {
                write!(f, "stopped sharing {owner}:{skill} with {target}")
            }
            Self::ShareRestoreFailed { skill, target } => {
                write!(f, "could not share {skill} with {target} again")
            }
            Self::GrantCreated { skill, handle, access } => {
                write!(f, "let {handle} {access} {skill}")
            }
            Self::GrantRestored { skill, handle, access } => {
                write!(f, "let {handle} {access} {skill} again")
            }
            Self::GrantRemoved { skill, handle } => write!(f, "ended {handle}’s grant on {skill}"),

            Self::ProposalCreated { skill, kind } => write!(f, "proposed to {kind} {skill}"),
            Self::ProposalRevised { skill } => write!(f, "revised the proposal for {skill}"),
            Self::ProposalApproved { skill, kind } => {
                write!(f, "approved a proposal to {kind} {skill}")
            }
            Self::ProposalRejected { skill, kind } => {
                write!(f, "rejected a proposal to {kind} {skill}")
            }

            Self::Text { text } => f.write_str(text),
        }
    }
}
