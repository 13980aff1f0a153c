//! Whether the page is hydrated. Controls are disabled until then, because they have no handlers.

use leptos::prelude::*;

#[derive(Clone, Copy)]
struct IsHydrated(Signal<bool>);

/// Provides the signal of [`use_is_hydrated`], and sets `data-ready` on the body after hydration.
pub fn provide_is_hydrated() {
    let is_hydrated = RwSignal::new(false);
    provide_context(IsHydrated(is_hydrated.into()));
    Effect::new(move || {
        is_hydrated.set(true);
        if let Some(body) = document().body() {
            body.set_attribute("data-ready", "").ok();
        }
    });
}

pub fn use_is_hydrated() -> Signal<bool> {
    expect_context::<IsHydrated>().0
}
