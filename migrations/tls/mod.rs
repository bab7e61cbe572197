//! tls. The handover release is 2.2.0. Release 4.0 tells `""` from null, and replaces a
//! certificate over the difference.

use crate::finding::{Code, Finding};
use crate::json::Value;
use crate::provider::settling::{Rewrite, Settling};
use crate::provider::{Provider, is_sha1, tables};
use crate::record::Exposure;

pub(super) static PROVIDER: Provider = Provider {
    names: &["tls"],
    tables: tables!("tls"),
    rewrites: REWRITES,
    ..Provider::UNKNOWN
};

const REWRITES: &[Rewrite] = &[
    // No plan of a made-up certificate shows this default. Each plan computes the flag anew from the dates.
    Rewrite::new(
        &["tls_locally_signed_cert", "tls_self_signed_cert"],
        "fill in ready_for_renewal",
        |certificate| {
            certificate.fill("ready_for_renewal", Value::Bool(false), Exposure::Constant);
        },
    ),
    Rewrite::new(
        &["tls_cert_request", "tls_self_signed_cert"],
        "make the unused fields of the subject null",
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

fn unused_subject_fields(certificate: &mut Settling) {
    let unused = certificate
        .get("subject.0")
        .fields()
        .iter()
        .filter(|(_, value)| !value.is_null() && value.is_blank());
    for path in unused
        .map(|(name, _)| format!("subject.0.{name}"))
        .collect::<Vec<_>>()
    {
        certificate.replace(&path, Value::Null, Exposure::Private);
    }
}

/// Releases before 4.0 compare the digest, and would replace a certificate that stores the text.
fn restore_pems(certificate: &mut Settling) {
    if certificate.destination.is_some() && !certificate.reaches(4) {
        return;
    }
    for name in [
        "ca_cert_pem",
        "ca_private_key_pem",
        "cert_request_pem",
        "private_key_pem",
    ] {
        if !is_sha1(certificate.text(name)) {
            continue;
        }
        const STORED: &str = "the state has only a digest of this value, so 4.0 and later plan one update in place, which keeps the certificate";
        match certificate.index.with_digest(certificate.text(name)) {
            Some(pem) if certificate.reaches(4) => {
                certificate.replace(name, Value::string(pem), Exposure::Private)
            }
            Some(_) => certificate.report(
                Finding::new(
                    Code::DigestStored,
                    format!("{STORED}. With --plugin-dir, the text is put back from this state"),
                )
                .on(name),
            ),
            None => certificate.report(Finding::new(Code::DigestStored, STORED).on(name)),
        }
    }
}
