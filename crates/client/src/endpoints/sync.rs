//! Versions, bundles and feeds, with which clients keep local copies up to date.

use http::Method;
use skillshelf_api_types::{Bundle, BundleQuery, Feed, Versions};
use skillshelf_format::Name;

use crate::{
    Body, Call, Client, Conditional, Request, Transport,
    urls::{append_query, skill_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the current hash of every skill in `workspace`, unless `etag` is still current.
    pub fn list_versions(
        &self,
        workspace: &Name,
        etag: Option<&str>,
    ) -> Call<T, Conditional<Versions>> {
        let mut request =
            Request::new(Method::GET, workspace_url(workspace, &["versions"]), Body::Empty);
        request.if_none_match = etag.map(str::to_owned);
        Call::new(self.transport.send(request))
    }

    /// Returns the revision of the skill `name` that `query` selects, with its file contents.
    pub fn get_bundle(
        &self,
        workspace: &Name,
        name: &Name,
        query: &BundleQuery,
    ) -> Call<T, Bundle> {
        self.get(append_query(&skill_url(workspace, name, &["bundle"]), query))
    }

    /// Returns the feed URL of `workspace`, if its feed is enabled.
    pub fn get_feed(&self, workspace: &Name) -> Call<T, Feed> {
        self.get(workspace_url(workspace, &["feed"]))
    }

    /// Enables the feed of `workspace`, and returns its URL.
    pub fn enable_feed(&self, workspace: &Name) -> Call<T, Feed> {
        self.put(workspace_url(workspace, &["feed"]), &())
    }

    /// Disables the feed of `workspace`, which revokes its URL permanently.
    pub fn disable_feed(&self, workspace: &Name) -> Call<T, ()> {
        self.delete(workspace_url(workspace, &["feed"]))
    }
}
