//! The computation for each state of a batch, whatever is then done with its result.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::config::Configuration;
use crate::diagnostics::Code;
use crate::patch::{Edits, Patch};
use crate::report::{FileReport, Finding, Status};
use crate::run::FoundState;
use crate::state::ReadError;
use crate::upgrade::{Format, Options, Upgrade, upgrade};

pub(super) struct Upgrader<'a> {
    /// Those of the whole batch.
    pub options: &'a Options,
    /// Whether the batch has other states, for which a rename may be meant.
    pub is_one_of_several: bool,
    /// What the latest upgrade of each state asks of its configuration, by the state's path.
    edits: Mutex<foldhash::HashMap<String, Edits>>,
}

impl<'a> Upgrader<'a> {
    pub fn new(options: &'a Options, states: usize) -> Self {
        Self {
            options,
            is_one_of_several: states > 1,
            edits: Mutex::default(),
        }
    }

    pub fn upgrade(&self, state: &FoundState, bytes: &[u8]) -> Result<Upgrade, ReadError> {
        let mut options = Cow::Borrowed(self.options);
        if self.is_one_of_several && !options.renames.is_empty() {
            options.to_mut().allow_unmatched_renames = true;
        }
        let mut unread = None;
        if let Some(folder) = &state.root_module
            && options.configuration.is_none()
            && options.to == Format::Four
        {
            match Configuration::read(folder, Path::new(".")) {
                Ok(None) => {}
                Ok(Some(configuration)) => {
                    options.to_mut().configuration = Some(Arc::new(configuration))
                }
                Err(error) => {
                    let message = format!(
                        "{} cannot be read ({error}), so the state is upgraded without its configuration",
                        folder.display()
                    );
                    unread = Some(Finding::new(Code::ConfigurationUnread, message));
                }
            }
        }

        let mut result = upgrade(bytes, &options)?;
        result.report.findings.extend(unread);
        let edits = std::mem::take(&mut result.edits);
        if options.patch {
            let mut by_path = self.edits.lock().unwrap_or_else(PoisonError::into_inner);
            by_path.insert(state.place.location.to_string(), edits);
        }
        Ok(result)
    }

    /// The diff of the edits that all states agree on. The others become findings again.
    pub fn into_patch(self, files: &mut [FileReport]) -> String {
        let mut by_path = self
            .edits
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut edits = Vec::new();
        let mut reports = Vec::new();
        for file in files {
            if let Some(mut of_state) = by_path.remove(&file.path) {
                of_state.is_refused =
                    matches!(file.report.status, Status::Refused | Status::NotReached);
                edits.push(of_state);
                reports.push(&mut file.report);
            }
        }
        let patch = Patch::new(&edits.iter().collect::<Vec<_>>());
        for (state, report) in reports.into_iter().enumerate() {
            patch.amend(state, report);
        }
        patch.diff().to_owned()
    }
}
