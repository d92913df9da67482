//! The SQLite file that holds the records. Any number of processes may have it open.

use std::time::Duration;

use camino::Utf8Path;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};

use super::Key;
use crate::storage::disk;

/// Nothing is synced, since what a power cut damages is found and made again.
const SET_UP: &str = "
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    PRAGMA journal_size_limit = 8000000;
    PRAGMA cache_size = -400;
    CREATE TABLE IF NOT EXISTS records (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL);
";

const BYTES_IN_USE: &str = "
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
";

const DELETE_THE_OLDEST_QUARTER: &str = "
    DELETE FROM records
    WHERE rowid <= (3 * (SELECT min(rowid) FROM records) + (SELECT max(rowid) FROM records)) / 4
";

pub(super) struct Database {
    connection: Connection,
    identity: Option<String>,
}

impl Database {
    /// `patience` is how long any step waits for another process.
    pub fn open(folder: &Utf8Path, patience: Duration) -> rusqlite::Result<Database> {
        // If this fails, so does the next step.
        _ = disk::create_private_folder(folder.as_std_path());
        let connection = Connection::open(folder.join("records.sqlite"))?;

        connection.busy_timeout(patience)?;
        connection.execute_batch(SET_UP)?;
        Ok(Database { connection, identity: disk::identity(folder) })
    }

    /// False once it has been deleted.
    pub fn is_in(&self, folder: &Utf8Path) -> bool {
        disk::identity(folder) == self.identity
    }

    pub fn read(&self, key: Key) -> rusqlite::Result<Option<Vec<u8>>> {
        let mut select =
            self.connection.prepare_cached("SELECT value FROM records WHERE key = ?")?;
        select.query_row([key.0], |row| row.get(0)).optional()
    }

    /// All of the records, or none.
    pub fn write<'a>(
        &mut self,
        records: impl Iterator<Item = (Key, &'a [u8])>,
    ) -> rusqlite::Result<()> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;

        let mut insert = transaction.prepare("REPLACE INTO records (key, value) VALUES (?, ?)")?;
        for (key, value) in records {
            insert.execute((key.0, value))?;
        }
        drop(insert);

        transaction.commit()
    }

    pub fn shrink_to(&self, max_bytes: i64) -> rusqlite::Result<()> {
        while self.connection.query_row(BYTES_IN_USE, [], |row| row.get::<_, i64>(0))? > max_bytes {
            if self.connection.execute(DELETE_THE_OLDEST_QUARTER, [])? == 0 {
                break;
            }
        }
        Ok(())
    }
}

/// Deletes the database if the error may be its own fault, so that the next use makes a new one.
pub(super) fn recover_from(error: &rusqlite::Error, folder: &Utf8Path) {
    const PASSING: [ErrorCode; 6] = [
        ErrorCode::DatabaseBusy,
        ErrorCode::DatabaseLocked,
        ErrorCode::DiskFull,
        ErrorCode::FileLockingProtocolFailed,
        ErrorCode::OutOfMemory,
        ErrorCode::SystemIoFailure,
    ];

    tracing::debug!("the index in {folder} cannot be used: {error}");
    if !error.sqlite_error_code().is_some_and(|code| PASSING.contains(&code))
        && let Err(error) = disk::remove(folder)
    {
        tracing::debug!("nor can it be deleted: {error}");
    }
}
