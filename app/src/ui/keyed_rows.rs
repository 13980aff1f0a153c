//! Lists in which a refetch touches only the rows that have changed.

use std::sync::Arc;

use leptos::prelude::*;

use crate::model::row_index::{Row, RowIndex};

#[derive(PartialEq)]
struct IndexedItems<T> {
    items: Vec<T>,
    index: RowIndex,
}

impl<T> IndexedItems<T> {
    fn get_item(&self, key: &str) -> Option<&T> {
        self.items.get(self.index.find_index(key)?)
    }
}

/// Renders `children` for each item that `each` returns. `key` must be unique within the list.
///
/// A row keeps its DOM nodes until it is removed or reordered. Unlike in a plain `<For>`, it is
/// updated in place when its item changes.
#[component]
pub fn KeyedRows<T, E, C, V>(each: E, key: fn(&T) -> String, children: C) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    E: Fn() -> Vec<T> + Send + Sync + 'static,
    C: Fn(T) -> V + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let list = ArcMemo::new(move |previous: Option<&IndexedItems<T>>| {
        let items = each();
        let keys = items.iter().map(key).collect();
        IndexedItems { items, index: RowIndex::new(keys, previous.map(|list| &list.index)) }
    });
    let get_rows = {
        let list = list.clone();
        move || list.read().index.rows().to_vec()
    };
    let children = Arc::new(children);
    let create_row = move |Row { key, .. }| {
        let list = list.clone();
        let children = children.clone();
        // A removed row keeps its last item, so that it is not re-rendered before it is unmounted.
        let item = ArcMemo::new(move |previous: Option<&Option<T>>| {
            list.read().get_item(&key).or(previous.and_then(Option::as_ref)).cloned()
        });
        create_row_view(Box::new(move || {
            item.get().map(|item| untrack(|| children(item)).into_any())
        }))
    };
    create_list_view(Box::new(get_rows), Arc::new(create_row))
}

// These two functions are not generic, so that each view type is monomorphized only once, which
// keeps the WebAssembly module small.

fn create_row_view(render_row: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    render_row.into_any()
}

fn create_list_view(
    get_rows: Box<dyn Fn() -> Vec<Row> + Send + Sync>,
    create_row: Arc<dyn Fn(Row) -> AnyView + Send + Sync>,
) -> AnyView {
    view! { <For each=get_rows key=|row| row.id children=move |row| create_row(row) /> }.into_any()
}
