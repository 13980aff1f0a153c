//! Modal dialogs.
//!
//! The page's [`DialogHost`] renders a dialog once, from the values at the time of the click, and
//! outside the view that opened it. A refetch can therefore update or remove that view without
//! closing the dialog, changing its target or clearing its inputs. A dialog may use signals of the
//! page, but not signals that a list row owns, because a refetch can remove the row and dispose them.

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{context::Provider, html, prelude::*};
use leptos_router::hooks::use_location;

use super::{Button, Icon, ProblemAlert};
use crate::data::{Mutation, Result};

/// A handle to the page's [`DialogHost`]. The signal holds the view of the open dialog.
#[derive(Clone, Copy)]
pub struct Dialogs(RwSignal<Option<ViewFn>>);

impl Dialogs {
    /// Shows `dialog`, which must render a [`Modal`] or a [`ConfirmDialog`].
    pub fn open_dialog(self, dialog: impl Into<ViewFn>) {
        self.0.try_set(Some(dialog.into()));
    }

    fn remove_dialog(self) {
        self.0.try_set(None);
    }
}

pub fn use_dialogs() -> Dialogs {
    expect_context()
}

/// Renders `children`, followed by the dialog that they have opened, if any.
#[component]
pub fn DialogHost(children: Children) -> impl IntoView {
    let dialogs = Dialogs(RwSignal::new(None));
    let path = use_location().pathname;
    Effect::watch(move || path.track(), move |_, _, _| dialogs.remove_dialog(), false);
    let render_dialog = move || dialogs.0.get().map(|dialog| untrack(|| dialog.run()));
    view! { <Provider value=dialogs>{children()} {render_dialog}</Provider> }.into_any()
}

/// A button with the text `text` that opens `children` as a dialog.
#[component]
pub fn DialogButton(
    text: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] icon: Option<Icon>,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    let dialogs = use_dialogs();
    let open_dialog = move || {
        let children = children.clone();
        dialogs.open_dialog(move || children());
    };
    view! {
        <Button class disabled on_click=open_dialog>
            {icon.map(Icon::to_view)}
            {text}
        </Button>
    }
    .into_any()
}

/// A handle that closes a [`Modal`].
#[derive(Clone, Copy, Default)]
pub struct ModalHandle(NodeRef<html::Dialog>);

impl ModalHandle {
    /// Does nothing if the user has already closed the dialog, which disposes of the handle.
    pub fn close(self) {
        if let Some(Some(dialog)) = self.0.try_get_untracked() {
            dialog.close();
        }
    }
}

/// A dialog with the heading `title`, which opens when it is mounted.
#[component]
pub fn Modal(
    handle: ModalHandle,
    #[prop(into)] title: String,
    /// Whether the dialog is wide enough for a diff or a document.
    #[prop(optional)]
    is_wide: bool,
    children: Children,
) -> impl IntoView {
    let dialogs = use_dialogs();
    let dialog_ref = handle.0;
    Effect::new(move || {
        if let Some(dialog) = dialog_ref.get() {
            dialog.show_modal().ok();
        }
    });
    view! {
        <dialog
            node_ref=dialog_ref
            class="dialog"
            class:wide=is_wide
            aria-label=title.clone()
            on:close=move |_| dialogs.remove_dialog()
        >
            <h2>{title.clone()}</h2>
            {children()}
        </dialog>
    }
    .into_any()
}

/// A closure that creates the task of a [`ConfirmDialog`].
pub struct TaskFn(Box<dyn Fn() -> LocalBoxFuture<'static, Result<()>> + Send + Sync>);

impl<C, F> From<C> for TaskFn
where
    C: Fn() -> F + Send + Sync + 'static,
    F: Future<Output = Result<()>> + 'static,
{
    fn from(create_task: C) -> Self {
        Self(Box::new(move || create_task().boxed_local()))
    }
}

/// Asks `question`, and runs `on_confirm` through `mutation` if the user confirms. It closes when
/// the task succeeds, and otherwise shows the error.
#[component]
pub fn ConfirmDialog(
    #[prop(into)] question: String,
    /// The text of the button that confirms.
    action: &'static str,
    #[prop(default = Mutation::new(&[]))] mutation: Mutation,
    #[prop(into)] on_confirm: TaskFn,
    /// The consequences of the action.
    children: Children,
) -> impl IntoView {
    let handle = ModalHandle::default();
    mutation.clear_problem();
    let confirm = move || {
        let task = (on_confirm.0)();
        mutation.dispatch(async move { task.await.map(|()| handle.close()) });
    };
    view! {
        <Modal handle title=question>
            <div class="stack">{children()}</div>
            <ProblemAlert mutation />
            <div class="row end">
                <Button on_click=move || handle.close()>"Cancel"</Button>
                <Button class="primary danger" on_click=confirm>
                    {action}
                </Button>
            </div>
        </Modal>
    }
    .into_any()
}
