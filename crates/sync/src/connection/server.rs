//! A server's origin, with an API client for it.

use anyhow::Result;
use skillshelf_api_types::SkillDetail;
use skillshelf_client::Client;

use super::transport::HttpTransport;
use crate::{error::ignore_not_found, skill_ref::SkillRef};

pub struct Server {
    /// The normalized scheme, host and port.
    pub origin: String,
    pub api: Client<HttpTransport>,
}

impl Server {
    /// Returns a client for `origin` that authenticates with `token`. It sends no request.
    pub fn new(origin: &str, token: Option<&str>) -> Result<Self> {
        let api = Client::new(HttpTransport::new(origin, token)?);
        Ok(Self { origin: origin.to_owned(), api })
    }

    /// Returns the absolute URL of `path` on the server.
    pub fn to_absolute_url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Returns the skill `skill_ref`, or `None` if it does not exist or is hidden from the token.
    pub async fn get_optional_skill(&self, skill_ref: &SkillRef) -> Result<Option<SkillDetail>> {
        ignore_not_found(self.api.get_skill(&skill_ref.workspace, &skill_ref.name).await)
    }
}
