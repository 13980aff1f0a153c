//! What a page needs from the server during server-side rendering.

use std::sync::Arc;

use futures::future::BoxFuture;
use http::StatusCode;
use leptos::prelude::use_context;

/// The request that is being rendered. The server provides it as an `Arc<dyn SsrContext>` context.
pub trait SsrContext: Send + Sync {
    /// Sends a GET request for `url` to the API, with the credentials of the page's request.
    /// Returns the status and the body of the response.
    fn get(&self, url: &str) -> BoxFuture<'static, Option<(StatusCode, Vec<u8>)>>;

    /// Sets the status of the page's response.
    fn set_status(&self, status: StatusCode);

    /// Tells the browser to download the lazy WebAssembly module `module_name` with the main one.
    fn preload_module(&self, module_name: &str);
}

/// Calls [`SsrContext::set_status`] on the server, and does nothing in the browser.
pub fn set_page_status(status: u16) {
    if let Some(context) = use_context::<Arc<dyn SsrContext>>()
        && let Ok(status) = status.try_into()
    {
        context.set_status(status);
    }
}

/// Calls [`SsrContext::preload_module`] on the server, and does nothing in the browser.
pub fn preload_module(module_name: &str) {
    if let Some(context) = use_context::<Arc<dyn SsrContext>>() {
        context.preload_module(module_name);
    }
}
