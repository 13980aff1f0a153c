//! Async primitives that keep one caller's work from delaying another's.

mod blocking;
mod coalescer;
mod keyed_semaphore;

pub use self::{
    blocking::{run_blocking, run_blocking_if_large},
    coalescer::Coalescer,
    keyed_semaphore::KeyedSemaphore,
};
