//! Reviewed rewrites for azuread. The moves that need no code are in `reviewed.txt`.

use crate::diagnostics::{Exposure, Origin};
use crate::json::Value;
use crate::provider::settling::{Rewrite, Settling};

pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(
        &[
            "azuread_application",
            "azuread_group",
            "azuread_service_principal",
            "azuread_user",
        ],
        "copy the id to object_id",
        object_id,
    ),
    Rewrite::new(
        &["azuread_application"],
        "get group_membership_claims past the provider's step, which crashes on a null",
        claims,
    ),
    Rewrite::new(
        &["azuread_application_password"],
        "make application_id the path that 3.0 wants",
        application_path,
    ),
    Rewrite::new(
        &[
            "azuread_service_principal_certificate",
            "azuread_service_principal_password",
        ],
        "make service_principal_id the path that 3.0 wants",
        principal_path,
    ),
];

/// Early releases had no `object_id`. From 3.0 on the id is a path, so configurations refer to this instead.
fn object_id(object: &mut Settling) {
    let id = object.get("id").clone();
    if !object.text("id").starts_with('/') {
        object.fill(
            "object_id",
            id,
            Exposure::Public,
            Origin::CopiedFrom("id".into()),
        );
    }
}

/// The provider's step from version 0 puts the one claim into a list. It crashes on a null, and makes
/// `[""]` of `""`, which then plans an update. So where the release is known to have version 1, we run the step.
///
/// `group_membership_claims = "All"` becomes `["All"]`, and `public_client` becomes `fallback_public_client_enabled`.
fn claims(application: &mut Settling) {
    const NAME: &str = "group_membership_claims";
    if *application.version > 0 {
        return;
    }
    let claim = application.get(NAME).clone();
    if claim.is_blank() && !application.is_ready(NAME, 2) {
        return application.replace(NAME, Value::string(""), Exposure::Constant);
    }
    if !application.release.reaches(2) {
        return;
    }
    let claims = if claim.is_blank() {
        Vec::new()
    } else {
        vec![claim]
    };
    application.replace(NAME, Value::List(claims), Exposure::Private);
    let is_public = application.get("public_client").clone();
    application.derive("fallback_public_client_enabled", is_public, "public_client");
    application.replace("public_client", Value::Null, Exposure::Private);
    *application.version = 1;
}

/// The first releases stored the application's object id under this name.
fn application_path(password: &mut Settling) {
    make_path(password, "application_id", "/applications/");
}

fn principal_path(credential: &mut Settling) {
    make_path(credential, "service_principal_id", "/servicePrincipals/");
}

/// 3.0 made the owner's id a path, with no step for what refers to it, and replaces a credential over the difference.
fn make_path(credential: &mut Settling, name: &str, prefix: &str) {
    let owner = credential.text(name).to_owned();
    if !owner.is_empty() && !owner.starts_with('/') && credential.is_ready(name, 3) {
        let path = Value::string(format!("{prefix}{owner}"));
        credential.replace_from(name, path, Origin::Described("the object id made a path"));
    }
}
