//! The components that pages share.

mod alert;
mod button;
mod dialog;
mod diff;
mod form;
mod hydration;
mod icon;
mod input;
mod keyed_rows;
mod menu;
mod pager;
mod rendered;
mod resource_view;
mod search_box;
mod select;
mod snippet;
mod time;

pub use self::{
    alert::{Alert, Notices, ProblemAlert, Tone},
    button::Button,
    dialog::{ConfirmDialog, DialogButton, DialogHost, Dialogs, Modal, ModalHandle, use_dialogs},
    diff::DiffView,
    form::{Form, SubmitButton},
    hydration::{provide_is_hydrated, use_is_hydrated},
    icon::Icon,
    input::{Checkbox, Field, NewPasswordField, Switch, TextArea, TextInput},
    keyed_rows::KeyedRows,
    menu::Menu,
    pager::Pager,
    rendered::{FileList, RenderedView},
    resource_view::{EmptyState, ReactiveResourceView, ResourceView, Skeleton},
    search_box::SearchBox,
    select::{Select, TargetSelect},
    snippet::Snippet,
    time::RelativeTime,
};
