//! The future that every endpoint method returns.

use std::{
    marker::PhantomData,
    pin::Pin,
    task::{Context, Poll, ready},
};

use serde::de::DeserializeOwned;

use crate::{Response, ResponseFuture, Transport};

/// A request that is sent when awaited, and whose response the decoder `D` converts to `R`.
///
/// With an `async fn` for each endpoint, each would add a state machine to the WebAssembly module.
/// The decoder is a type, so that its code is linked only if the call is awaited.
#[must_use = "the request is not sent until the call is awaited"]
pub struct Call<T: Transport, R, D = JsonDecoder> {
    response: ResponseFuture<T::Error>,
    decoder: PhantomData<fn(D) -> R>,
}

impl<T: Transport, R, D> Call<T, R, D> {
    pub(crate) fn new(response: ResponseFuture<T::Error>) -> Self {
        Self { response, decoder: PhantomData }
    }

    /// Returns a call that sends the same request and does not decode the response body.
    pub fn discard_body(self) -> Call<T, ()> {
        Call::new(clear_body(self.response))
    }
}

impl<T: Transport, R, D: Decoder<R>> Future for Call<T, R, D> {
    type Output = Result<R, T::Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let response = ready!(self.response.as_mut().poll(context))?;
        Poll::Ready(D::decode(response).map_err(T::convert_decode_error))
    }
}

fn clear_body<E: 'static>(response: ResponseFuture<E>) -> ResponseFuture<E> {
    Box::pin(async { response.await.map(|response| Response { body: Vec::new(), ..response }) })
}

/// Converts a successful response to an endpoint's result `R`.
pub trait Decoder<R> {
    fn decode(response: Response) -> serde_json::Result<R>;
}

/// Parses the body as JSON. An empty body is parsed as `null`.
pub struct JsonDecoder;

impl<R: DeserializeOwned> Decoder<R> for JsonDecoder {
    fn decode(response: Response) -> serde_json::Result<R> {
        decode_json(response)
    }
}

pub(crate) fn decode_json<R: DeserializeOwned>(response: Response) -> serde_json::Result<R> {
    serde_json::from_slice(if response.body.is_empty() { b"null" } else { &response.body })
}

/// Returns the body unchanged.
pub struct BytesDecoder;

impl Decoder<Vec<u8>> for BytesDecoder {
    fn decode(response: Response) -> serde_json::Result<Vec<u8>> {
        Ok(response.body)
    }
}
