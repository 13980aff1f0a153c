//! Opens a zip by reading its central directory, within limits on the directory's size.

use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use zip::ZipArchive;

use crate::{
    Error,
    archive::{Input, MAX_ENTRIES, to_corrupt_error},
    content::to_file_error,
    export_field::read_u16,
};

/// The size of a zip's end record without its comment.
const END_RECORD_BYTES: usize = 22;
/// The zip crate holds the whole directory in memory.
const MAX_DIRECTORY_BYTES: u64 = 48 << 20;

pub(crate) type Zip = ZipArchive<LimitedReader>;

/// A seekable reader that fails when its budget of bytes is exhausted.
pub(crate) struct LimitedReader {
    input: Box<dyn Input>,
    remaining_bytes: Arc<AtomicU64>,
}

/// The last end record of a zip.
struct EndRecord {
    entry_count: u16,
    /// Whether it ends where the file does.
    is_at_end: bool,
}

pub(crate) fn open_zip(mut input: Box<dyn Input>) -> Result<Zip, Error> {
    let end_record = read_end_record(&mut *input).map_err(to_file_error)?;
    let end_record = end_record.ok_or(Error::TruncatedArchive)?;
    let remaining_bytes = Arc::new(AtomicU64::new(MAX_DIRECTORY_BYTES));
    let zip =
        match ZipArchive::new(LimitedReader { input, remaining_bytes: remaining_bytes.clone() }) {
            // In a truncated zip, the last end record may be that of a file in it, such as a .docx.
            Ok(zip) if zip.offset() > 0 && !end_record.is_at_end => {
                return Err(Error::TruncatedArchive);
            }
            Ok(zip) => zip,
            Err(_) if !end_record.is_at_end => return Err(Error::TruncatedArchive),
            Err(_) if remaining_bytes.load(Relaxed) == 0 => {
                return Err(Error::TooManyEntries(MAX_ENTRIES));
            }
            Err(error) => return Err(to_corrupt_error(error)),
        };
    remaining_bytes.store(u64::MAX, Relaxed);
    // The zip crate keeps only the last entry with a given name, but the end record counts all of them.
    if end_record.entry_count != u16::MAX && usize::from(end_record.entry_count) > zip.len() {
        return Err(to_corrupt_error("it holds some path twice"));
    }
    Ok(zip)
}

fn read_end_record(input: &mut dyn Input) -> io::Result<Option<EndRecord>> {
    let length = input.seek(SeekFrom::End(0))?;
    input.seek(SeekFrom::Start(
        length.saturating_sub(END_RECORD_BYTES as u64 + u64::from(u16::MAX)),
    ))?;
    let mut tail = Vec::new();
    input.read_to_end(&mut tail)?;
    let index = tail.windows(4).rposition(|bytes| bytes == b"PK\x05\x06");
    Ok(index.and_then(|index| {
        let record = &tail[index..];
        let is_at_end = record.len() == END_RECORD_BYTES + usize::from(read_u16(record, 20)?);
        Some(EndRecord { entry_count: read_u16(record, 10)?, is_at_end })
    }))
}

impl Read for LimitedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let remaining_bytes = self.remaining_bytes.load(Relaxed);
        if remaining_bytes == 0 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let count = self.input.read(buffer)?;
        self.remaining_bytes.store(remaining_bytes.saturating_sub(count as u64), Relaxed);
        Ok(count)
    }
}

impl Seek for LimitedReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.input.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.input.stream_position()
    }
}
