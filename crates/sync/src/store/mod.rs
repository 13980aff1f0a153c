//! The install roots, and the files that record where their skills came from.
//!
//! | File | Contents | In git |
//! |---|---|---|
//! | `.agents/skillshelf.lock` | A [`LockEntry`] for each skill that the project requires | Yes |
//! | `.agents/.skillshelf/<name>.json` | The [`InstallState`] of one directory on this machine | No |
//! | `<state directory>/folders/<hash>/` | The [`state`] files of any one directory | No |
//!
//! The first two differ when git updates the lock file but not the skill directories. That must
//! not be mistaken for a local edit.

pub mod claude;
mod install_root;
mod journal;
mod lock_entry;
mod lock_file;
mod locked_store;
mod skill_store;
pub mod state;

pub use self::{
    install_root::{InstallRoot, Scope},
    journal::Journal,
    lock_entry::LockEntry,
    locked_store::{LockWaitCallback, LockedStore},
    skill_store::{InstallState, Store},
};
