//! The ACL and the tags of an object. A write drops both, unless it sends them again.

use aws_sdk_s3::operation::get_object_acl::GetObjectAclOutput;
use aws_sdk_s3::operation::put_object::builders::PutObjectFluentBuilder;
use aws_sdk_s3::types::{Grant, ObjectCannedAcl, Permission, Tag};

use crate::backend::Settings;
use crate::backend::remote::escape;

#[derive(Clone, Default)]
pub(super) struct Access {
    /// The setting `acl`. S3 takes no grants beside it.
    pub canned_acl: Option<ObjectCannedAcl>,
    pub grants: Vec<Grant>,
    pub tags: Vec<Tag>,
}

impl Access {
    /// What Terraform sends.
    pub fn of_settings(settings: &Settings) -> Self {
        Self {
            canned_acl: settings.get("acl").map(ObjectCannedAcl::from),
            ..Self::default()
        }
    }

    /// What to try if a write with this is refused, least loss first, each with what it lacks.
    pub fn fallbacks(&self) -> Vec<(Self, &'static str)> {
        let without_tags = Self {
            tags: Vec::new(),
            ..self.clone()
        };
        let without_grants = Self {
            grants: Vec::new(),
            ..self.clone()
        };
        let without_either = Self {
            grants: Vec::new(),
            ..without_tags.clone()
        };
        match (self.tags.is_empty(), self.grants.is_empty()) {
            (true, true) => Vec::new(),
            (false, true) => vec![(without_tags, "tags")],
            (true, false) => vec![(without_grants, "ACL")],
            (false, false) => vec![
                (without_tags, "tags"),
                (without_grants, "ACL"),
                (without_either, "ACL and tags"),
            ],
        }
    }

    pub fn add_to(&self, request: PutObjectFluentBuilder) -> PutObjectFluentBuilder {
        request
            .set_acl(self.canned_acl.clone())
            .set_grant_full_control(self.grantees(&Permission::FullControl))
            .set_grant_read(self.grantees(&Permission::Read))
            .set_grant_read_acp(self.grantees(&Permission::ReadAcp))
            .set_grant_write_acp(self.grantees(&Permission::WriteAcp))
            .set_tagging(self.tagging())
    }

    fn grantees(&self, permission: &Permission) -> Option<String> {
        let mut names = Vec::new();
        for grant in &self.grants {
            if let Some(grantee) = grant.grantee()
                && grant.permission() == Some(permission)
            {
                names.extend(grantee.id().map(|id| format!("id=\"{id}\"")));
                names.extend(grantee.uri().map(|group| format!("uri=\"{group}\"")));
            }
        }
        (!names.is_empty()).then(|| names.join(", "))
    }

    fn tagging(&self) -> Option<String> {
        let pair = |tag: &Tag| format!("{}={}", escape(tag.key()), escape(tag.value()));
        let pairs: Vec<_> = self.tags.iter().map(pair).collect();
        (!pairs.is_empty()).then(|| pairs.join("&"))
    }
}

/// The grants of an ACL, unless it is the one that every new object gets. Most buckets have ACLs
/// turned off, and refuse a write that names even that one.
pub(super) fn grants_to_keep(acl: GetObjectAclOutput) -> Vec<Grant> {
    let owner = acl.owner().and_then(|owner| owner.id());
    let is_to_owner = |grant: &Grant| {
        let grantee = grant.grantee();
        grantee.is_none_or(|grantee| grantee.uri().is_none() && grantee.id() == owner)
    };
    if acl.grants().iter().all(is_to_owner) {
        return Vec::new();
    }
    acl.grants.unwrap_or_default()
}
