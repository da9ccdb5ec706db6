//! The nested boxes of an MP4 file (ISO/IEC 14496-12, 4.2), and the fields in them.

use crate::read::number;

/// The bytes of a box's body that have not been read yet. A read past their end gives `None`.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'a>(pub &'a [u8]);

/// What opens a box.
pub(super) struct BoxHeader {
    pub kind: [u8; 4],
    pub header_bytes: u64,
    /// With the header. It may claim more than there is.
    pub bytes: u64,
}

impl<'a> Fields<'a> {
    pub(super) fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub(super) fn number(&mut self, width: usize) -> Option<u64> {
        self.take(width).map(|bytes| number(bytes, true))
    }

    /// Reads a full box's version and flags. Returns the width of its times, and the flags.
    pub(super) fn version(&mut self) -> Option<(usize, u64)> {
        let width = if self.number(1)? == 1 { 8 } else { 4 };
        Some((width, self.number(3)?))
    }

    /// A four-byte field that is there only if `is_present`.
    pub(super) fn optional(&mut self, is_present: bool, default: u64) -> Option<u64> {
        if is_present {
            self.number(4)
        } else {
            Some(default)
        }
    }

    /// The rows of a table that follows its count.
    pub(super) fn rows(mut self, row_bytes: usize) -> Option<impl Iterator<Item = Fields<'a>>> {
        let count = self.number(4)? as usize;
        Some(
            self.take(count.checked_mul(row_bytes)?)?
                .chunks_exact(row_bytes)
                .map(Fields),
        )
    }

    /// `room_bytes` is what is left of the parent, which a size of 0 stands for.
    pub(super) fn box_header(&mut self, room_bytes: u64) -> Option<BoxHeader> {
        let (size, kind) = (self.number(4)?, self.take(4)?.try_into().ok()?);
        let (header_bytes, bytes) = match size {
            0 => (8, room_bytes),
            1 => (16, self.number(8)?),
            _ => (8, size),
        };
        (bytes >= header_bytes).then_some(BoxHeader {
            kind,
            header_bytes,
            bytes,
        })
    }

    /// The boxes within, up to the first that is damaged.
    pub(super) fn children(mut self) -> impl Iterator<Item = ([u8; 4], Fields<'a>)> {
        std::iter::from_fn(move || {
            let header = self.box_header(self.0.len() as u64)?;
            let length = (header.bytes - header.header_bytes).min(self.0.len() as u64);
            Some((header.kind, Fields(self.take(length as usize)?)))
        })
    }

    pub(super) fn all(self, kind: &[u8; 4]) -> impl Iterator<Item = Fields<'a>> {
        self.children()
            .filter(move |child| &child.0 == kind)
            .map(|child| child.1)
    }

    /// The first box along a path such as `mdia/minf`.
    pub(super) fn find(self, path: &str) -> Option<Self> {
        path.split('/').try_fold(self, |parent, kind| {
            Some(
                parent
                    .children()
                    .find(|child| child.0 == kind.as_bytes())?
                    .1,
            )
        })
    }

    /// The same, without its first `count` bytes.
    pub(super) fn after(mut self, count: usize) -> Option<Self> {
        self.take(count).map(|_| self)
    }
}
