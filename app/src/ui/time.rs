//! Timestamps.

use jiff::Timestamp;
use leptos::prelude::*;

use crate::model::text::format_age;

/// Shows `time` in the form "3 hours ago", with the exact time as a tooltip.
#[component]
pub fn RelativeTime(time: Timestamp) -> impl IntoView {
    view! {
        <time datetime=time.to_string() title=time.strftime("%F %H:%M UTC").to_string()>
            {format_age(Timestamp::now().duration_since(time).as_secs())}
        </time>
    }
}
