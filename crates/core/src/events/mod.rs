//! The audit log. An event is recorded in the transaction of the change that it describes.

mod event;
mod queries;

pub use self::{
    event::Event,
    queries::{insert_account_event, insert_workspace_event},
};
