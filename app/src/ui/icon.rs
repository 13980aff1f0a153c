//! Inline SVG icons.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Alert,
    Check,
    Chevron,
    Commit,
    Copy,
    Cross,
    Download,
    Exit,
    File,
    Info,
    Key,
    List,
    Lock,
    Logo,
    Pencil,
    Plus,
    Search,
    Spinner,
    Stop,
    Trash,
    Upload,
    Users,
}

impl Icon {
    /// Returns the icon, hidden from screen readers. The element that contains it needs a label.
    pub fn to_view(self) -> impl IntoView {
        view! {
            <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
                <path d=self.get_path_data() />
            </svg>
        }
    }

    fn get_path_data(self) -> &'static str {
        match self {
            Self::Alert => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01",
            Self::Check => "m3 8.5 3.5 3.5L13 4.5",
            Self::Chevron => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Self::Commit => "M1.5 8h4M10.5 8h4M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
            Self::Copy => "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
            Self::Cross => {
                "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4"
            }
            Self::Download => "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
            Self::Exit => "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
            Self::File => "M3.5 1.5H9L12.5 5v9.5h-9zM9 1.5V5h3.5",
            Self::Info => "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M8 7.5V11M8 5v.01",
            Self::Key => "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6M7.2 8.8l6.3-6.3M11 5l2 2",
            Self::List => "M6 4h7.5M6 8h7.5M6 12h7.5M2.8 4v.01M2.8 8v.01M2.8 12v.01",
            Self::Lock => "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
            Self::Logo => "M1.5 14h13M3 11.5v-9M6.5 11.5v-7M9.5 4l3.5 7.5",
            Self::Pencil => "m2.5 13.5.7-3.2L11 2.5 13.5 5l-7.8 7.8zM9.5 4 12 6.5",
            Self::Users => {
                "M6 3a2.3 2.3 0 1 0 0 4.6A2.3 2.3 0 0 0 6 3M1.5 13.5a4.5 4 0 0 1 9 0M11 3.3a2.2 2.2 0 0 1 0 4M12.5 10a4 4 0 0 1 2 3.5"
            }
            Self::Plus => "M8 3v10M3 8h10",
            Self::Search => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3 14 14",
            Self::Spinner => "M8 2a6 6 0 1 1-6 6",
            Self::Stop => "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M3.5 12.5l9-9",
            Self::Trash => "M2.5 4h11M6 4V2h4v2M4 4l.7 10h6.6L12 4",
            Self::Upload => "M8 10.5v-8M4.5 5.5 8 2l3.5 3.5M2.5 13.5h11",
        }
    }
}
