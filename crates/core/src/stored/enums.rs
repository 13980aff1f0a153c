//! The stored names of enum variants. SQL text may contain these names as literals.

use skillshelf_api_types::{
    AccessLevel, AccountRole, AgentWrites, Channel, FileFilter, ImportOutcome, MergeSide, NoteKind,
    Origin, ProposalKind, ProposalState, Role, SelectionReason, SkipCode, SkippedKind,
};

use super::mapping::store_enums;

store_enums! {
    AccessLevel { Read = "read", Write = "write" }
    AccountRole { Member = "member", Admin = "admin", Owner = "owner" }
    AgentWrites { Review = "review", Direct = "direct" }
    Channel { Browser = "browser", Api = "api", Mcp = "mcp", Import = "import" }
    FileFilter { All = "all", Referenced = "referenced" }
    ImportOutcome {
        Running = "running",
        Choose = "choose",
        Succeeded = "succeeded",
        Incomplete = "incomplete",
        Failed = "failed",
        Cancelled = "cancelled",
        Interrupted = "interrupted",
    }
    MergeSide { Local = "local", Upstream = "upstream" }
    Origin { Custom = "custom", Imported = "imported", Generated = "generated" }
    ProposalKind { Create = "create", Change = "change", Delete = "delete" }
    ProposalState { Open = "open", Approved = "approved", Rejected = "rejected" }
    Role { Viewer = "viewer", Editor = "editor", Manager = "manager" }
    SelectionReason { Requested = "requested", LargeRepository = "large_repository" }
    SkippedKind { Skill = "skill", File = "file" }
    NoteKind {
        Finding = "finding",
        Source = "source",
        MissingSibling = "missing_sibling",
        BrokenReference = "broken_reference",
        Repair = "repair",
        Warning = "warning",
        Permissions = "permissions",
        ExternalFile = "external_file",
    }
    SkipCode {
        NameTaken = "name_taken",
        MergeConflict = "merge_conflict",
        OverLimit = "over_limit",
        Invalid = "invalid",
        ContainsCredential = "contains_credential",
        DownloadFailed = "download_failed",
        NotFound = "not_found",
        Duplicate = "duplicate",
        IdenticalCopy = "identical_copy",
        Fixture = "fixture",
        NotInManifest = "not_in_manifest",
        InnerSkill = "inner_skill",
        UnsafePath = "unsafe_path",
        LfsPointer = "lfs_pointer",
        Submodule = "submodule",
        ExportIgnore = "export_ignore",
        Symlink = "symlink",
        Credential = "credential",
        GitIgnored = "git_ignored",
        Binary = "binary",
        Hidden = "hidden",
        Unreferenced = "unreferenced",
        Ignored = "litter",
    }
}
