//! Reads the journal from the host's state directory.

use super::VaultView;
use crate::access::interrupt::Result;
use crate::change::journal::{self, Record, StateFile};

impl VaultView<'_> {
    /// Returns the record files of all clients' committed changes, newest first.
    pub fn list_journal_files(self) -> Result<Vec<StateFile>> {
        self.host().list_state_files(journal::PREFIX)
    }

    /// Reads and parses the record in `state_file`.
    pub fn read_record(self, state_file: &StateFile) -> Result<Record> {
        let json = self.host().read_state_file(&state_file.name)?;
        Ok(Record::parse(&state_file.name, json.unwrap_or_default())?)
    }
}
