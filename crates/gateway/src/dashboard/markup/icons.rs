//! Line drawings on a grid of 20.

use maud::{Markup, Render, html};

#[derive(Clone, Copy)]
pub(crate) struct Icon(&'static str);

pub(crate) const ALERT: Icon = Icon("M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.2v.1");
pub(crate) const CHECK: Icon = Icon("M4.5 10.5l3.5 3.5 7.5-8");
pub(crate) const CLOSE: Icon = Icon("M5.5 5.5l9 9M14.5 5.5l-9 9");
pub(crate) const DOWNLOAD: Icon = Icon("M10 3v9.5M6 9l4 4 4-4M4 16.5h12");
pub(crate) const FILE: Icon = Icon("M5 2.5h6l4 4v11h-10zM11 2.5v4h4");
pub(crate) const FOLDER: Icon = Icon("M2.5 4.5h5l2 2h8v9.5h-15z");
pub(crate) const INFO: Icon = Icon("M10 2.5a7.5 7.5 0 100 15 7.5 7.5 0 000-15zM10 9.5v4M10 6.5v.1");
pub(crate) const LOCK: Icon = Icon("M4.5 9h11v8h-11zM7 9v-2.5a3 3 0 016 0v2.5");
pub(crate) const PENCIL: Icon = Icon("M3.5 16.5l1-4 9-9 3 3-9 9zM11.5 5.5l3 3");
pub(crate) const PLUS: Icon = Icon("M10 4.5v11M4.5 10h11");
pub(crate) const RELOAD: Icon = Icon("M16.5 10a6.5 6.5 0 11-2.2-4.9l2.2 1.9M16.5 3v4h-4");
pub(crate) const SEARCH: Icon = Icon("M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4");
pub(crate) const TRASH: Icon = Icon("M3.5 5.5h13M8 5.5v-2.5h4v2.5M5.5 5.5l.7 11.5h7.6l.7-11.5");
pub(crate) const UNDO: Icon = Icon("M7 4l-3.5 3.5 3.5 3.5M3.5 7.5h8.5a4.25 4.25 0 010 8.5h-3.5");
pub(crate) const UNLOCK: Icon = Icon("M4.5 9h11v8h-11zM7 9v-2.5a3 3 0 015.7-1.3");
pub(crate) const UPLOAD: Icon = Icon("M10 13v-9.5M6 7l4-4 4 4M4 16.5h12");
pub(crate) const LAYERS: Icon =
    Icon("M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5l7 3.5 7-3.5");

impl Render for Icon {
    fn render(&self) -> Markup {
        html! { svg.icon viewBox="0 0 20 20" aria-hidden="true" { path d=(self.0) {} } }
    }
}
