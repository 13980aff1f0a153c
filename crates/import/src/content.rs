//! The content of an archive's entries: in memory up to a limit, and beyond it in a temporary file.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::Arc,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::{Error, archive::to_corrupt_error, zip_directory::Zip};

const MAX_MEMORY_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub(crate) enum Content {
    Memory(Bytes),
    Spilled {
        file: Arc<Mutex<File>>,
        offset: u64,
        size: u64,
    },
    /// An entry of an export, which is decompressed each time that it is read.
    Zipped {
        zip: Arc<Mutex<Zip>>,
        index: usize,
        size: u64,
    },
}

impl Content {
    pub async fn read(&self) -> Result<Bytes, Error> {
        let task = match self.clone() {
            Self::Memory(bytes) => return Ok(bytes),
            Self::Spilled { file, offset, size } => spawn_blocking(move || {
                read_range(&mut file.lock(), offset, size).map_err(to_file_error)
            }),
            Self::Zipped { zip, index, size } => {
                spawn_blocking(move || read_zip_entry(&mut zip.lock(), index, size))
            }
        };
        task.await.map_err(|error| to_file_error(error.into()))?
    }
}

fn read_range(file: &mut File, offset: u64, size: u64) -> io::Result<Bytes> {
    let mut bytes = vec![0; size as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes.into())
}

fn read_zip_entry(zip: &mut Zip, index: usize, size: u64) -> Result<Bytes, Error> {
    let mut bytes = Vec::with_capacity(size as usize);
    let entry = zip.by_index(index).map_err(to_corrupt_error)?;
    entry.take(size + 1).read_to_end(&mut bytes).map_err(to_corrupt_error)?;
    if bytes.len() as u64 != size {
        return Err(to_corrupt_error("a file has the wrong size"));
    }
    Ok(bytes.into())
}

/// Stores the entries of one archive. Its temporary file has no name, and lasts as long as any
/// [`Content`] that refers to it.
#[derive(Default)]
pub(crate) struct ContentStore {
    memory_bytes: u64,
    file: Option<Arc<Mutex<File>>>,
}

impl ContentStore {
    /// Stores the `size` bytes that `write` passes to its argument.
    pub fn insert(
        &mut self,
        size: u64,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<Content, Error> {
        if self.memory_bytes.saturating_add(size) <= MAX_MEMORY_BYTES {
            self.memory_bytes += size;
            let mut bytes = Vec::with_capacity(size as usize);
            write(&mut bytes)?;
            return Ok(Content::Memory(bytes.into()));
        }
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(tempfile::tempfile().map_err(to_file_error)?.into())),
        };
        let offset = file.lock().stream_position().map_err(to_file_error)?;
        write(&mut *file.lock())?;
        Ok(Content::Spilled { file: Arc::clone(file), offset, size })
    }
}

pub(crate) fn to_file_error(error: io::Error) -> Error {
    Error::TemporaryFile(error.kind())
}
