//! The tls provider. Release 4.0 tells `""` from null, and replaces a
//! certificate over the difference.

use crate::diagnostics::{Code, Diagnostic, message};
use crate::diagnostics::{Exposure, Origin};
use crate::json::Value;
use crate::provider::settling::{Rewrite, Settling};
use crate::provider::{Provider, is_sha1, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["tls"],
    namespace: Some("hashicorp"),
    releases: &["2.2.0", "3.1.0", "4.3.0"],
    tables: tables!(),
    rewrites: REWRITES,
    ..Provider::UNKNOWN
};

const REWRITES: &[Rewrite] = &[
    Rewrite::new(
        &["tls_locally_signed_cert", "tls_self_signed_cert"],
        "fill in ready_for_renewal",
        ready_for_renewal,
    ),
    Rewrite::new(
        &["tls_cert_request", "tls_self_signed_cert"],
        "set the empty attributes of subject to null",
        unused_subject_fields,
    ),
    Rewrite::new(
        &[
            "tls_cert_request",
            "tls_locally_signed_cert",
            "tls_self_signed_cert",
        ],
        "put back the PEM that was stored as a digest, from the object that has it",
        restore_pems,
    ),
];

/// No plan of a made-up certificate shows this default. Each plan computes the flag anew from the dates.
fn ready_for_renewal(certificate: &mut Settling) {
    let origin = Origin::Described("each plan computes it anew");
    certificate.fill(
        "ready_for_renewal",
        Value::Bool(false),
        Exposure::Constant,
        origin,
    );
}

fn unused_subject_fields(certificate: &mut Settling) {
    let unused = certificate
        .get("subject.0")
        .fields()
        .iter()
        .filter(|(_, value)| !value.is_null() && value.is_blank());
    let paths: Vec<_> = unused
        .map(|(name, _)| format!("subject.0.{name}"))
        .collect();
    for path in paths {
        certificate.replace(&path, Value::Null, Exposure::Private);
    }
}

/// Releases before 4.0 compare the digest, and would replace a certificate that stores the text.
fn restore_pems(certificate: &mut Settling) {
    if certificate.release.planned < 4 {
        return;
    }
    for name in [
        "ca_cert_pem",
        "ca_private_key_pem",
        "cert_request_pem",
        "private_key_pem",
    ] {
        if is_sha1(certificate.text(name)) {
            restore_pem(certificate, name);
        }
    }
}

fn restore_pem(certificate: &mut Settling, name: &'static str) {
    let remedy = match certificate.index.with_digest(certificate.text(name)) {
        Some(pem) if certificate.release.reaches(4) => {
            let origin = Origin::Described("the text put back in place of its digest");
            return certificate.replace_from(name, Value::string(pem), origin);
        }
        Some(_) => {
            ". statemig puts the text back once it knows the release: from .terraform.lock.hcl or --patch, \
             or at any time from --plugin-dir"
        }
        None => "",
    };
    let message = message!(
        "the state has only a digest of this value, so 4.0 and later plan one update in place, \
         which keeps the certificate{}",
        remedy
    );
    certificate.report(Diagnostic::new(Code::DigestStored, message).on(name));
}
