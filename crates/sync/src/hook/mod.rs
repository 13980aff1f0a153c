//! Builds the text that a harness's prompt hook adds to the model's context.

mod context;
mod mentions;

pub use self::context::build_prompt_context;
