//! A null `project` or `region` is filled in only on evidence.

use statemig::Code;

use super::*;

const PROJECTS: &str = "https://www.googleapis.com/compute/v1/projects";

fn network(project: &str) -> Json {
    entry(
        0,
        json!({"id": "n", "self_link": format!("{PROJECTS}/{project}/global/networks/n")}),
    )
}

#[test]
fn a_google_object_takes_them_from_its_own_link_or_id() {
    let link = format!("{PROJECTS}/shop/regions/us-east1/addresses/a");
    let address = settled("google_compute_address", 0, json!({"self_link": link}));
    assert_values(&address, json!({"/project": "shop", "/region": "us-east1"}));
    let binding = settled(
        "google_project_iam_binding",
        0,
        json!({"id": "shop/roles/viewer"}),
    );
    assert_eq!(binding["project"], "shop");
}

#[test]
fn the_other_objects_of_a_provider_count_only_if_they_agree() {
    let metadata = entry(0, json!({"id": "common_metadata"}));
    let agreeing = json!({"google_compute_network.a": network("shop"), "google_compute_project_metadata.x": metadata});
    assert_values(
        upgrade(&legacy(agreeing.clone()), "").attributes("google_compute_project_metadata.x"),
        json!({"/project": "shop", "/id": "shop"}),
    );

    let mut disagreeing = agreeing;
    disagreeing["google_compute_network.b"] = network("lab");
    let result = upgrade(&legacy(disagreeing), "");
    assert_values(
        result.attributes("google_compute_project_metadata.x"),
        json!({"/project": null, "/id": "common_metadata"}),
    );
    assert!(
        result
            .places(Code::ValueMissing)
            .contains(&"google_compute_project_metadata.x project".to_owned())
    );
}

#[test]
fn an_aws_object_takes_the_region_of_what_it_is_tied_to_in_any_module() {
    let machine = json!({
        "id": "i-1", "availability_zone": "eu-west-1a", "vpc_security_group_ids.#": "1", "vpc_security_group_ids.7": "sg-1",
    });
    let state = legacy(json!({
        "a/aws_instance.x": entry(1, machine),
        "a/aws_subnet.x": entry(1, json!({"id": "subnet-2", "vpc_id": "vpc-2", "availability_zone": "us-west-2a"})),
        "b/aws_security_group.x": entry(1, json!({"id": "sg-1"})),
        "b/aws_route_table.x": entry(0, json!({"id": "rtb-2", "vpc_id": "vpc-2"})),
        "b/aws_route.x": entry(0, json!({"id": "r-1", "route_table_id": "rtb-2"})),
        "b/aws_key_pair.x": entry(1, json!({"id": "k"})),
        "c/aws_elb.x": entry(0, json!({"id": "e", "dns_name": "e-1.ap-south-1.elb.amazonaws.com"})),
        "d/aws_s3_bucket.x": entry(0, json!({"id": "logs", "region": "ca-central-1"})),
        "e/aws_s3_bucket_policy.x": entry(0, json!({"id": "logs", "bucket": "logs"})),
    }));
    let result = upgrade(&state, "");
    for (address, region) in [
        ("module.b.aws_security_group.x", json!("eu-west-1")),
        ("module.b.aws_route_table.x", json!("us-west-2")),
        ("module.b.aws_route.x", json!("us-west-2")),
        ("module.b.aws_key_pair.x", Json::Null),
        ("module.c.aws_elb.x", json!("ap-south-1")),
        ("module.e.aws_s3_bucket_policy.x", json!("ca-central-1")),
    ] {
        assert_eq!(result.attributes(address)["region"], region, "{address}");
    }
}
