//! Which certificate authorities are trusted.

use std::path::Path;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::backend::settings::variable;

/// Where Linux systems keep their authorities.
const SYSTEM_FOLDERS: [&str; 2] = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/// The authorities, in PEM, that Terraform trusts and our TLS library would not.
///
/// For that library, `SSL_CERT_FILE` takes the place of the system's authorities, or on macOS and
/// Windows means nothing. For Terraform on Linux, it adds to them.
pub fn further_authorities() -> &'static [u8] {
    static AUTHORITIES: LazyLock<String> = LazyLock::new(|| {
        let Some(file) = variable("SSL_CERT_FILE") else {
            return String::new();
        };
        let load = rustls_native_certs::load_certs_from_paths;
        let mut certificates = load(Some(Path::new(&file)), None).certs;
        if variable("SSL_CERT_DIR").is_none() {
            for folder in SYSTEM_FOLDERS {
                certificates.extend(load(None, Some(Path::new(folder))).certs);
            }
        }
        certificates.retain(is_usable);
        certificates.iter().map(in_pem).collect()
    });
    AUTHORITIES.as_bytes()
}

/// Whether a file has at least one certificate in PEM, and none that cannot be an authority.
pub fn is_list_of_authorities(bundle: &[u8]) -> bool {
    let mut certificates = CertificateDer::pem_slice_iter(bundle).peekable();
    certificates.peek().is_some()
        && certificates.all(|parsed| parsed.is_ok_and(|certificate| is_usable(&certificate)))
}

fn is_usable(certificate: &CertificateDer) -> bool {
    RootCertStore::empty().add(certificate.clone()).is_ok()
}

fn in_pem(certificate: &CertificateDer) -> String {
    let base64 = BASE64_STANDARD.encode(certificate);
    format!("-----BEGIN CERTIFICATE-----\n{base64}\n-----END CERTIFICATE-----\n")
}
