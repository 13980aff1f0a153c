//! Pages whose WebAssembly is downloaded on first use. `server/build.rs` splits their modules off
//! the main one, which keeps the layout, the Skills tab and the reader.
//!
//! The router's own lazy routes are not used: they panic when a download fails, and they need
//! asynchronous hydration.

use futures::FutureExt;
use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_split::{SplitLoaderError, wasm_split},
};
use leptos_meta::{Meta, Title};
use strum::{EnumString, IntoStaticStr};

use crate::{
    ssr::preload_module,
    ui::{Button, EmptyState, Icon, Skeleton},
};

/// The message for a module that did not download. An upgrade of the server replaces every module.
pub const LOAD_ERROR: &str = "The server cannot be reached, or has been updated. Reload the page.";

/// The name of the `<meta>` element that identifies the [`LazyPage`] that the server rendered.
const META_NAME: &str = "lazy-page";

type ViewFunction = fn() -> AnyView;

/// Defines [`LazyPage`] from lists of `module: [components in crate::pages]`.
macro_rules! define_lazy_pages {
    ($($module:ident: [$($page:ident),+],)+) => {
        #[derive(Clone, Copy, EnumString, IntoStaticStr)]
        pub enum LazyPage {
            $($($page,)+)+
        }

        impl LazyPage {
            fn module_name(self) -> &'static str {
                match self {
                    $($(Self::$page)|+ => stringify!($module),)+
                }
            }

            /// Downloads the page's module, and returns its view function. The future is ready
            /// immediately on the server, and after the first successful download.
            #[allow(non_snake_case)]
            async fn load_view(self) -> Result<ViewFunction, SplitLoaderError> {
                $($(
                    #[wasm_split($module, wasm_split_path = ::leptos::wasm_split, fallible)]
                    fn $page() -> Result<ViewFunction, SplitLoaderError> {
                        Ok(|| crate::pages::$page().into_any())
                    }
                )+)+
                match self {
                    $($(Self::$page => $page().await,)+)+
                }
            }
        }
    };
}

define_lazy_pages! {
    account: [
        AccountPage, DeviceApproval, FirstRun, Join, NewWorkspace, ResetPassword, SignIn, SignInLink
    ],
    editor: [EditSkill, NewSkill],
    imports: [ImportReport, ImportsTab, SourcePage, SourcesPage, StartedImports],
    settings: [
        ActivityTab, DeletedSkillsPage, MembersTab, ProposalPage, ReviewTab, SetupTab,
        SharedWithMe, SharingTab, SkillHistory, SkillSharing
    ],
}

/// Returns a route view that shows `page`, with a skeleton while its module downloads.
pub fn create_lazy_view(page: LazyPage) -> impl Fn() -> AnyView + Copy + Send + Sync {
    move || {
        preload_module(page.module_name());
        // It is `None` during the download, and `Some(None)` if that has failed.
        let state = RwSignal::new(page.load_view().now_or_never().map(Result::ok));
        if state.get_untracked().is_none() {
            spawn_local(async move { _ = state.try_set(Some(page.load_view().await.ok())) });
        }
        let content = move || match state.get() {
            None => view! {
                <Title text="Loading" />
                <Skeleton />
            }
            .into_any(),
            Some(None) => LoadFailure().into_any(),
            Some(Some(view)) => untrack(view),
        };
        let page_name: &str = page.into();
        view! {
            <Meta name=META_NAME content=page_name />
            {content}
        }
        .into_any()
    }
}

/// Downloads the module of the page that the server rendered, if it is a lazy one, so that
/// hydration finds the same view as the server did. If two attempts fail, it shows [`LOAD_ERROR`]
/// above the page and returns false.
#[cfg(feature = "hydrate")]
pub async fn load_rendered_page() -> bool {
    let meta = document().query_selector(&format!("meta[name={META_NAME}]")).ok().flatten();
    let page = meta.and_then(|meta| meta.get_attribute("content")?.parse::<LazyPage>().ok());
    let Some(page) = page else { return true };
    let is_loaded = page.load_view().await.is_ok() || page.load_view().await.is_ok();
    if !is_loaded && let Some(body) = document().body() {
        let banner = format!(r#"<aside class="banner" role="alert">{LOAD_ERROR}</aside>"#);
        body.insert_adjacent_html("afterbegin", &banner).ok();
    }
    is_loaded
}

#[component]
fn LoadFailure() -> impl IntoView {
    view! {
        <Title text="Page not loaded" />
        <EmptyState icon=Icon::Alert title="This page did not load">
            <p>{LOAD_ERROR}</p>
            <Button on_click=|| _ = window().location().reload()>"Reload"</Button>
        </EmptyState>
    }
}
