//! Why bytes are not a state.

use crate::json::read::JsonError;
use crate::limits::MAX_BYTES;

/// Why bytes are not a state that can be upgraded. No message quotes a value of the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// Past [`MAX_BYTES`].
    #[error("the file is larger than the limit of {} GiB; split the state with the Terraform release that wrote it", MAX_BYTES >> 30)]
    TooLarge,
    /// Not UTF-8, and no byte-order mark names another encoding.
    #[error(
        "this is not UTF-8 text, nor UTF-16 with a byte-order mark; save the file as UTF-8, or unpack it if it is compressed"
    )]
    Encoding,
    /// Not JSON, or not of a state's shape.
    #[error("{0}; correct the file, or take a copy from its backup or backend")]
    Json(JsonError),
    /// A sound document, with other lines before or after it.
    #[error(
        "the file has other text, such as log lines, around the JSON; keep only lines {first} to {last}, \
         or fetch it again with TF_LOG unset and no wrapper around `terraform`"
    )]
    LogLines {
        /// The line on which the JSON starts.
        first: usize,
        /// The line on which it ends.
        last: usize,
    },
    /// Two versions, as a merge leaves them.
    #[error(
        "the file has merge conflict markers at line {line}; check out the one version that Terraform wrote last. \
         Do not mix the two, since that can lose objects"
    )]
    MergeConflict {
        /// The line of the first marker.
        line: usize,
    },
    /// Base64, as some stores give their values.
    #[error(
        "the file is encoded as base64; decode it with `base64 -d`, and unpack the result if it is compressed"
    )]
    Base64,
    /// The output of `terraform show -json PLAN`.
    #[error(
        "this is a plan, not a state; give the .tfstate file, or judge the plan with `statemig verify-plan`"
    )]
    Plan,
    /// A saved plan.
    #[error(
        "this is a zip archive, such as a saved plan; give the .tfstate file, or for a plan the output of `terraform show -json PLAN`"
    )]
    Archive,
    /// The output of `terraform show -json`.
    #[error(
        "this is the output of `terraform show -json`, which lacks parts of the state; give the .tfstate file or the output of `terraform state pull`"
    )]
    Shown,
    /// `.terraform/terraform.tfstate`.
    #[error("this file holds backend settings, not a state; upgrade the state in that backend")]
    BackendStub,
    /// Encrypted by OpenTofu.
    #[error("this state is encrypted by OpenTofu; give the output of `tofu state pull`")]
    Encrypted,
    /// JSON, but no state.
    #[error(
        "this is not a Terraform state, which has a format number in `version`, and `modules` or `resources`; give the .tfstate file"
    )]
    NotAState,
    /// What `terraform state pull` of 0.11 prints for a format 4 state.
    #[error(
        "this format 3 state has no resources, but Terraform 0.12 or later wrote it. That is what `terraform state pull` of 0.11 \
         prints for a state that is already upgraded, and pushing it would erase every resource; pull it with today's Terraform instead"
    )]
    EmptiedByPull,
    /// A format after 4.
    #[error(
        "state format {0} is newer than this statemig knows; such a state needs no upgrade from it"
    )]
    FutureFormat(u64),
    /// Format 3 was asked of a format 4 state.
    #[error(
        "a format 4 state cannot go back to format 3; leave out `--to 3`, or restore the state's backup"
    )]
    Downgrade,
    /// A state with a part that makes no sense.
    #[error("at {place}: {cause}; correct the file, or take a copy from its backup or backend")]
    Damaged {
        /// The address or field.
        place: String,
        /// What is wrong there.
        cause: String,
    },
}

impl ReadError {
    pub(crate) fn damaged(place: impl ToString, cause: impl ToString) -> Self {
        Self::Damaged {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }
}
