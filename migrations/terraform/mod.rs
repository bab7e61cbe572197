//! The provider that is built into Terraform, and atlas, which was.

mod remote_state;

use crate::provider::Provider;

pub(super) static PROVIDER: Provider = Provider {
    names: &["terraform"],
    namespace: Some("terraform.io/builtin"),
    became_data: &["terraform_remote_state"],
    shapers: &[("terraform_remote_state", remote_state::shape)],
    secrets: &[(
        "terraform_remote_state",
        &[
            "config.access_key",
            "config.access_token",
            "config.password",
            "config.secret_key",
            "config.token",
        ],
    )],
    ..Provider::UNKNOWN
};

pub(super) static ATLAS: Provider = Provider {
    names: &["atlas"],
    became_data: &["atlas_artifact"],
    ..Provider::UNKNOWN
};
