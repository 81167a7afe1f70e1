//! A skill's package, and the audit export.

use std::path::PathBuf;

use anyy_library::{Export, Pack, Until};
use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::{flag, query};
use crate::dashboard::refused::Answer;
use crate::dashboard::upload::private_folder;
use crate::dashboard::visit::Visit;

#[derive(Deserialize)]
struct Wanted {
    revision: Option<String>,
    at: Option<String>,
    with_snapshots: Option<String>,
}

pub(crate) fn package(visit: &Visit) -> Answer {
    let (name, Wanted { revision, .. }) = (visit.name()?, query(visit, &["revision"])?);
    let revision = revision.map(|text| visit.rev(&text)).transpose()?;
    download(|output| {
        let packed = visit.send(Pack { targets: vec![name.to_string()], revision, output })?;
        let number = packed.packages.first().and_then(|it| it.number);
        Ok(number.map_or(name.to_string(), |number| format!("{name}-v{number}")))
    })
}

pub(crate) fn export(visit: &Visit) -> Answer {
    let Wanted { at, with_snapshots, .. } = query(visit, &["at", "with_snapshots"])?;
    let until = at.map(|text| Until::parse(&text, |time| visit.time(time))).transpose()?;
    let with_snapshots = flag("with_snapshots", with_snapshots.as_deref())?;
    download(|output| {
        let exported = visit.send(Export { output, until, with_snapshots, sign: None })?;
        Ok(format!("anyy-audit-{}", exported.head.short()))
    })
}

/// Streams the ZIP that `write` puts at a path, under the name that it returns.
fn download(write: impl FnOnce(PathBuf) -> Answer<String>) -> Answer {
    let folder = private_folder()?;
    let path = folder.path().join("download.zip");
    let name = write(path.clone())?;
    // The open file outlives its folder.
    let file = fs_err::File::open(path)?;
    let headers = [
        (CONTENT_TYPE, "application/zip".to_owned()),
        (CONTENT_LENGTH, file.metadata()?.len().to_string()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.zip\"")),
    ];
    let file = tokio::fs::File::from_std(file.into_parts().0);
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, 256 << 10))).into_response())
}
