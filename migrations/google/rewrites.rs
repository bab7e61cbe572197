//! Reviewed rewrites for google. The moves that need no code are in `reviewed.txt`.

use crate::diagnostics::Origin;
use crate::json::Value;
use crate::provider::settling::{Rewrite, Settling};

pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(
        &[],
        "fill in the project, region and zone",
        super::location::fill,
    ),
    Rewrite::new(
        &["google_compute_project_metadata"],
        "make the project the id",
        metadata_id,
    ),
];

/// Releases before 2.0 gave every project's metadata the id `common_metadata`. Today's provider
/// takes the id for the project that it reads.
fn metadata_id(metadata: &mut Settling) {
    let project = metadata.text("project").to_owned();
    if metadata.text("id") == "common_metadata" && !project.is_empty() {
        metadata.replace_from(
            "id",
            Value::string(project),
            Origin::CopiedFrom("project".into()),
        );
    }
}
