//! The origin filter, which keeps its value in the URL's query.

use leptos::prelude::*;
use skillshelf_api_types::Origin;
use strum::VariantArray;

use crate::{
    model::text::capitalize,
    routing::{use_navigator, use_query_builder},
    ui::Select,
};

#[component]
pub fn OriginFilter(origin: Memo<Option<Origin>>) -> impl IntoView {
    let navigator = use_navigator();
    let query_builder = use_query_builder();
    let value = RwSignal::new(origin.get_untracked());
    Effect::new(move || value.set(origin.get()));
    let mut options = vec![(None, "Any origin".to_owned())];
    options.extend(Origin::VARIANTS.iter().map(|origin| (Some(*origin), capitalize(origin))));
    let on_change = move |origin: Option<Origin>| {
        let param = origin.map(|origin| origin.to_string()).unwrap_or_default();
        navigator.replace_url(query_builder.build_url(&[("origin", &param), ("page", "")]));
    };
    view! { <Select value options on_change attr:aria-label="Origin" /> }
}
