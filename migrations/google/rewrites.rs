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
        &["google_cloudfunctions_function"],
        "turn trigger_bucket and trigger_topic into an event_trigger block",
        event_trigger,
    ),
    Rewrite::new(
        &["google_compute_project_metadata"],
        "make the project the id",
        metadata_id,
    ),
    Rewrite::new(
        &["google_container_cluster"],
        "say in client_certificate_config whether the cluster has a client certificate",
        client_certificate,
    ),
];

/// 2.0 removed these two, which each stood for one kind of event, and releases before 1.19 stored nothing else.
///
/// `trigger_topic = "a"` gains `event_trigger {event_type = "google.pubsub.topic.publish", resource = "a"}`.
fn event_trigger(function: &mut Settling) {
    for (old, event_type) in [
        (
            "trigger_bucket",
            "providers/cloud.storage/eventTypes/object.change",
        ),
        ("trigger_topic", "google.pubsub.topic.publish"),
    ] {
        if function.get(old).is_blank() {
            continue;
        }
        let retries = function.get("retry_on_failure").scalar() == Some("true");
        let policy = retries.then(|| Value::object([("retry", Value::Bool(true))]));
        let trigger = Value::object([
            ("event_type", Value::string(event_type)),
            ("failure_policy", Value::List(policy.into_iter().collect())),
            ("resource", function.get(old).clone()),
        ]);
        function.derive("event_trigger", Value::List(vec![trigger]), old);
    }
}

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

/// 4.0 requires this block in `master_auth`, and replaces the cluster over it. Releases before 2.8
/// stored it only if the configuration had it. The provider itself reads it from the certificate.
fn client_certificate(cluster: &mut Settling) {
    let certificate = cluster.get("master_auth.0.client_certificate");
    if certificate.is_null() {
        return;
    }
    let is_issued = Value::Bool(!certificate.is_blank());
    let block = Value::object([("issue_client_certificate", is_issued)]);
    cluster.derive(
        "master_auth.0.client_certificate_config",
        Value::List(vec![block]),
        "master_auth.client_certificate",
    );
}
