//! One end of a connection: lines of JSON, and now and then an open file.

use std::io::{self, BufRead, BufReader, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;

/// How long one end waits for a word from the other.
pub(super) const SILENCE: Duration = Duration::from_secs(5);

pub(super) struct Line {
    stream: BufReader<UnixStream>,
    /// What has come of the next line, which a wait in vain does not lose.
    partial: Vec<u8>,
}

impl Line {
    pub(super) fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(SILENCE))?;
        stream.set_write_timeout(Some(SILENCE))?;
        Ok(Self { stream: BufReader::with_capacity(64 << 10, stream), partial: vec![] })
    }

    /// Sends JSON texts, each on its line.
    pub(super) fn send(&mut self, texts: &[&[u8]]) -> io::Result<()> {
        let mut lines = Vec::with_capacity(texts.iter().map(|it| it.len() + 1).sum());
        for text in texts {
            lines.extend_from_slice(text);
            lines.push(b'\n');
        }
        self.stream.get_mut().write_all(&lines)
    }

    pub(super) fn send_value(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.send(&[&serde_json::to_vec(value)?])
    }

    /// The next line, if it has at most `limit` bytes.
    pub(super) fn receive(&mut self, limit: u64) -> io::Result<Vec<u8>> {
        self.stream.by_ref().take(limit).read_until(b'\n', &mut self.partial)?;
        if !self.partial.ends_with(b"\n") {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(std::mem::take(&mut self.partial))
    }

    /// An empty line, with `file` riding on it.
    pub(super) fn send_file(&mut self, file: Option<BorrowedFd<'_>>) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if file.is_some() {
            control.push(SendAncillaryMessage::ScmRights(file.as_slice()));
        }
        sendmsg(self.stream.get_ref(), &[IoSlice::new(b"\n")], &mut control, SendFlags::empty())?;
        Ok(())
    }

    /// The other end speaks only when asked, so nothing is waiting in the buffer.
    pub(super) fn receive_file(&mut self) -> io::Result<Option<OwnedFd>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut control, mut byte) = (RecvAncillaryBuffer::new(&mut space), [0]);
        let line = &mut [IoSliceMut::new(&mut byte)];
        recvmsg(self.stream.get_ref(), line, &mut control, RecvFlags::empty())?;
        Ok(control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        }))
    }

    pub(super) fn into_stream(self) -> UnixStream {
        self.stream.into_inner()
    }
}

/// Whether the other end is there, and has said nothing for too long.
pub(super) fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
