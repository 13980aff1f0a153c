//! Converts directories, files and git repositories to archives that can be imported.

mod archive;
mod checkout;
mod references;
mod source;

pub(crate) use self::checkout::{Checkout, strip_url_credentials};
pub use self::source::{ImportSource, SourceArchive};
