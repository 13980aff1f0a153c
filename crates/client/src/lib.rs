//! A typed client for the REST API, with one method on [`Client`] for each endpoint.
//!
//! The crate builds requests and decodes responses. A [`Transport`] does the I/O, and owns
//! credentials, timeouts, retries and the error type. [`urls`] has the URLs that are used as links.

pub mod archive;
mod call;
mod endpoints;
mod outcome;
mod transport;
pub mod urls;

use http::Method;
use serde::Serialize;

pub use self::{
    call::{BytesDecoder, Call, Decoder, JsonDecoder},
    outcome::{Conditional, WriteOutcome},
    transport::{Body, Request, Response, ResponseFuture, Transport},
};

/// A client that sends its requests through the transport `T`.
///
/// Each endpoint method returns a [`Call`], which borrows neither the client nor the arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Client<T> {
    transport: T,
}

impl<T: Transport> Client<T> {
    /// Returns a client that sends its requests through `transport`.
    pub const fn new(transport: T) -> Self {
        Self { transport }
    }

    /// Returns the transport that the client was created with.
    pub fn transport(&self) -> &T {
        &self.transport
    }

    fn get<R>(&self, url: String) -> Call<T, R> {
        self.send(Method::GET, url, Body::Empty)
    }

    fn get_bytes(&self, url: String) -> Call<T, Vec<u8>, BytesDecoder> {
        self.send(Method::GET, url, Body::Empty)
    }

    fn delete<R>(&self, url: String) -> Call<T, R> {
        self.send(Method::DELETE, url, Body::Empty)
    }

    fn post<R>(&self, url: String, body: &impl Serialize) -> Call<T, R> {
        self.send(Method::POST, url, Body::from_json(body))
    }

    fn put<R>(&self, url: String, body: &impl Serialize) -> Call<T, R> {
        self.send(Method::PUT, url, Body::from_json(body))
    }

    fn patch<R>(&self, url: String, body: &impl Serialize) -> Call<T, R> {
        self.send(Method::PATCH, url, Body::from_json(body))
    }

    fn send<R, D>(&self, method: Method, url: String, body: Body<T::Upload>) -> Call<T, R, D> {
        Call::new(self.transport.send(Request::new(method, url, body)))
    }
}
