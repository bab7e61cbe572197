//! Early releases stored `project`, `region` and `zone` only if the configuration set them. Today's
//! provider plans its own for a null, which replaces the object, and a refresh looks in the wrong place.

use crate::diagnostics::{Code, Diagnostic, Exposure, Origin, message};
use crate::json::Value;
use crate::provider::settling::Settling;
use crate::provider::{Answers, Question};
use crate::state::{Mode, Object};

/// One of the three attributes.
struct Coordinate {
    name: &'static str,
    /// What stands before its value in a link.
    collection: &'static str,
    /// The name of the index of what each provider configuration's objects have.
    question: &'static str,
}

const PROJECT: Coordinate = Coordinate {
    name: "project",
    collection: "projects",
    question: "google project",
};
const REGION: Coordinate = Coordinate {
    name: "region",
    collection: "regions",
    question: "google region",
};
const ZONE: Coordinate = Coordinate {
    name: "zone",
    collection: "zones",
    question: "google zone",
};

/// Attributes that are a link to the object itself.
const OWN_LINKS: [&str; 4] = ["self_link", "id", "name", "path"];

/// Attributes that name the object's parent, or what must lie in its project, with the type that
/// has that name where it is not a link.
const PARENTS: [(&str, &str); 8] = [
    ("cluster", "google_container_cluster"),
    ("instance", "google_sql_database_instance"),
    ("managed_zone", "google_dns_managed_zone"),
    ("router", "google_compute_router"),
    ("subscription", "google_pubsub_subscription"),
    ("topic", "google_pubsub_topic"),
    ("dataset_id", "google_bigquery_dataset"),
    ("target", "google_compute_instance_group_manager"),
];

/// Fills in each of the three, from the first of these that shows it: the object, its parent, the
/// other objects of its provider configuration, and that configuration's block.
pub(super) fn fill(object: &mut Settling) {
    for coordinate in [PROJECT, REGION, ZONE] {
        if !object.lacks_steering(coordinate.name) && !is_required_project(object, &coordinate) {
            continue;
        }
        match coordinate.find(object) {
            Some((value, origin)) => {
                object.fill(
                    coordinate.name,
                    Value::string(value),
                    Exposure::Public,
                    Origin::Described(origin),
                );
            }
            None if coordinate.name == "project" => {
                let message = message!(
                    "neither the state nor the configuration shows this object's project for sure, so it stays null, \
                     and a plan with no refresh replaces the object. Plan with a refresh, and check that it finds \
                     the object"
                );
                object.report(Diagnostic::new(Code::ValueMissing, message).on(coordinate.name));
            }
            None => {}
        }
    }
}

/// Since 4.0 the configuration must give these types the project that they took from the provider.
fn is_required_project(object: &Settling, coordinate: &Coordinate) -> bool {
    let is_binding = object
        .object
        .address
        .resource_type
        .starts_with("google_project_iam_");
    coordinate.name == "project" && is_binding && object.get("project").is_blank()
}

impl Coordinate {
    fn find(&self, object: &Settling) -> Option<(String, &'static str)> {
        if let Some(value) = self.own(
            |name| object.text(name),
            &object.object.address.resource_type,
        ) {
            return Some((value.to_owned(), "taken from the object's own link or id"));
        }
        if let Some(value) = self.of_parent(object) {
            return Some((value, "taken from an object that it refers to"));
        }
        // Objects of one provider often lie in several regions and zones, so for those a single other one proves nothing.
        if self.name == "project"
            || self.name == "region"
                && object.text("zone").is_empty()
                && self.is_always_stored(object)
        {
            let key = &object.object.provider.text;
            if let Some(value) =
                object
                    .index
                    .unanimous(Question::Named(self.question), key, |other, answers| {
                        self.evidence(other, answers)
                    })
            {
                return Some((
                    value,
                    "taken from other objects with the same provider configuration",
                ));
            }
        }
        let is_from_provider = self.name == "project" || self.is_always_stored(object);
        if !is_from_provider {
            return None;
        }
        let configured = object.configured?.provider_setting(self.name)?;
        Some((configured, "taken from the provider's block"))
    }

    /// Whether every object of the type has one. A template, for one, may lie in no region at all.
    fn is_always_stored(&self, object: &Settling) -> bool {
        const OPTIONAL: [&str; 3] = [
            "google_compute_instance_template",
            "google_container_cluster",
            "google_container_node_pool",
        ];
        !OPTIONAL.contains(&&*object.object.address.resource_type)
    }

    fn own<'v>(
        &self,
        top: impl Fn(&'static str) -> &'v str,
        resource_type: &str,
    ) -> Option<&'v str> {
        let linked = OWN_LINKS.iter().find_map(|name| self.in_link(top(name)));
        linked.or_else(|| {
            if self.name == "project" {
                project_in_names(top, resource_type)
            } else {
                None
            }
        })
    }

    /// `p` of `https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/i`.
    fn in_link<'l>(&self, link: &'l str) -> Option<&'l str> {
        let mut parts = link.split('/').skip_while(|part| *part != "projects");
        while let (Some(collection), Some(name)) = (parts.next(), parts.next()) {
            if collection == self.collection {
                let is_named = !["", "-"].contains(&name);
                return is_named.then_some(name);
            }
        }
        None
    }

    fn of_parent(&self, object: &Settling) -> Option<String> {
        PARENTS.iter().find_map(|(attribute, resource_type)| {
            let parent = object.text(attribute);
            if parent.is_empty() {
                return None;
            }
            // A subscription may be to the topic of another project.
            if *attribute == "topic"
                && object.object.address.resource_type == "google_pubsub_subscription"
            {
                return None;
            }
            let of_parent = |wanted| object.index.find(resource_type, "name", parent, wanted);
            let linked = self.in_link(parent).map(str::to_owned);
            linked
                .or_else(|| of_parent(self.name))
                .or_else(|| Some(self.in_link(&of_parent("self_link")?)?.to_owned()))
        })
    }

    fn evidence(&self, object: &Object, answers: &mut Answers) {
        let resource_type = &*object.address.resource_type;
        if object.address.mode != Mode::Managed || !resource_type.starts_with("google_") {
            return;
        }
        let top = |name| object.attributes.top(name);
        // Some types store a link where others store the name.
        let stored = top(self.name)
            .rsplit('/')
            .next()
            .filter(|name| !name.is_empty());
        if let Some(value) = self.own(top, resource_type).or(stored) {
            answers.emit(&object.provider.text, value);
        }
    }
}

/// Some ids start with the project, and a service account's address ends with it.
fn project_in_names<'v>(
    top: impl Fn(&'static str) -> &'v str,
    resource_type: &str,
) -> Option<&'v str> {
    let id = top("id");
    match resource_type {
        "google_service_account" => top("email")
            .split_once('@')?
            .1
            .strip_suffix(".iam.gserviceaccount.com"),
        "google_project_iam_binding" | "google_project_iam_member" | "google_project_service" => id
            .split_once('/')
            .map(|(project, _)| project)
            .filter(|project| !["roles", "projects"].contains(project)),
        "google_bigquery_dataset" | "google_bigquery_table" => {
            id.rsplit_once(':').map(|(project, _)| project)
        }
        _ => None,
    }
}
