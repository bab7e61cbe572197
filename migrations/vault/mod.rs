//! The vault provider.

use super::shared::{StepResult, nothing, set_id};
use crate::provider::{Draft, Migration, Provider, StateIndex, tables};

pub(super) static PROVIDER: Provider = Provider {
    names: &["vault"],
    namespace: Some("hashicorp"),
    releases: &["3.0.1", "5.9.0"],
    tables: tables!(),
    migrations: &[
        Migration::new(
            &["vault_auth_backend"],
            0,
            "make the path the id, in place of the type",
            auth_backend,
        ),
        Migration::new(
            &[
                "vault_cert_auth_backend_role",
                "vault_gcp_auth_backend_role",
                "vault_generic_endpoint",
                "vault_ldap_auth_backend",
                "vault_ldap_auth_backend_group",
                "vault_ldap_auth_backend_user",
            ],
            0,
            "raise the schema version, and change no value",
            nothing,
        ),
        Migration::new(
            &["vault_generic_secret"],
            0,
            "set disable_read unless allow_read is set",
            generic_secret,
        ),
    ],
    emptied: &[(
        "vault_pki_secret_backend_root_sign_intermediate",
        &["ca_chain"],
    )],
    ..Provider::UNKNOWN
};

/// Makes a backend's path its id, since Vault can mount one type at several paths.
///
/// - Before: `id = "github"` and `path = "staff/"`
/// - After: `id = "staff"` and `type = "github"`
/// - From: vault 1.0.0
fn auth_backend(backend: &mut Draft, _: &StateIndex) -> StepResult {
    let backend_type = backend.text("id");
    if backend.is_blank("path") {
        backend.set_private("path", &backend_type);
    }
    backend.set_private("type", backend_type);
    let path = backend.text("path");
    set_id(backend, path.trim_suffix('/').to_owned())
}

/// Keeps a secret from being read back, which became the default.
///
/// - Before: `allow_read = false`
/// - After: that and `disable_read = true`
/// - From: vault 1.0.0
fn generic_secret(secret: &mut Draft, _: &StateIndex) -> StepResult {
    if secret.get("allow_read") != Some("true") {
        secret.set("disable_read", "true");
    }
    Ok(())
}
