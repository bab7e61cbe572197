//! The sets of the other services.

use super::{GLOBAL_INDEX, Made, STRING, above_zero};
use crate::hash::Era::{self, Provider, Tf};
use crate::hash::Piece::{
    Before, Bool, Changes, Default, IfSet, Int, Lower, Positional, Since, Text, With,
};
use crate::hash::{Element, HashRule, SdkType, SetHash, lower};

pub(super) const AUTOSCALING_TAGS: HashRule = HashRule::sets(
    &["aws_autoscaling_group"],
    &["tag"],
    &[Text("key"), Text("value"), Bool("propagate_at_launch")],
);

pub(super) const DB_PARAMETERS: HashRule = HashRule::sets(
    &["aws_db_parameter_group", "aws_rds_cluster_parameter_group"],
    &["parameter"],
    &[
        Text("name"),
        Before(Tf(0, 4, 0), &[Text("value")]),
        Since(Tf(0, 4, 0), &[Lower("value")]),
    ],
);

pub(super) const TABLE_ATTRIBUTES: HashRule = HashRule::sets(
    &["aws_dynamodb_table"],
    &["attribute", "local_secondary_index"],
    &[Text("name")],
);

pub(super) const GLOBAL_INDEXES: HashRule = HashRule::sets(
    &["aws_dynamodb_table"],
    &["global_secondary_index"],
    &[
        Before(
            Tf(0, 9, 3),
            &[Text("name"), Int("write_capacity"), Int("read_capacity")],
        ),
        Since(Tf(0, 9, 3), &[Default(&SdkType::Object(GLOBAL_INDEX))]),
    ],
);

pub(super) const SERVICE_LOAD_BALANCERS: HashRule = HashRule::sets(
    &["aws_ecs_service"],
    &["load_balancer"],
    &[
        Text("elb_name"),
        Text("container_name"),
        Int("container_port"),
        Since(Tf(0, 9, 3), &[IfSet(&Text("target_group_arn"))]),
    ],
);

pub(super) const TASK_VOLUMES: HashRule = HashRule::sets(
    &["aws_ecs_task_definition"],
    &["volume"],
    &[
        Text("name"),
        Text("host_path"),
        Since(
            Provider(2, 64, 0),
            &[
                IfSet(&Text("efs_volume_configuration.0.file_system_id")),
                IfSet(&Text("efs_volume_configuration.0.root_directory")),
            ],
        ),
        Since(
            Provider(2, 68, 0),
            &[
                IfSet(&Text("efs_volume_configuration.0.transit_encryption")),
                With(|volume, _| {
                    above_zero(volume, "efs_volume_configuration.0.transit_encryption_port")
                }),
                IfSet(&Text(
                    "efs_volume_configuration.0.authorization_config.0.access_point_id",
                )),
                IfSet(&Text(
                    "efs_volume_configuration.0.authorization_config.0.iam",
                )),
            ],
        ),
    ],
);

pub(super) const CACHE_PARAMETERS: HashRule = HashRule::sets(
    &["aws_elasticache_parameter_group"],
    &["parameter"],
    &[Text("name"), Text("value")],
);

pub(super) const CACHE_SECURITY_GROUPS: HashRule = HashRule::sets(
    &["aws_elasticache_security_group"],
    &["security_group_names"],
    STRING,
);

pub(super) const CACHE_SUBNETS: HashRule =
    HashRule::sets(&["aws_elasticache_subnet_group"], &["subnet_ids"], STRING);

pub(super) const ELB_HEALTH_CHECK: HashRule = HashRule::sets(
    &["aws_elb"],
    &["health_check"],
    &[
        Since(Tf(0, 6, 12), &[Positional]),
        Int("healthy_threshold"),
        Int("unhealthy_threshold"),
        Text("target"),
        Int("interval"),
        Int("timeout"),
    ],
);

pub(super) const ELB_LISTENERS: HashRule = HashRule::sets(
    &["aws_elb"],
    &["listener"],
    &[
        Before(
            Tf(0, 6, 0),
            &[
                Int("instance_port"),
                Text("instance_protocol"),
                Int("lb_port"),
                Text("lb_protocol"),
            ],
        ),
        Since(
            Tf(0, 6, 0),
            &[
                Int("instance_port"),
                Lower("instance_protocol"),
                Int("lb_port"),
                Lower("lb_protocol"),
            ],
        ),
        Text("ssl_certificate_id"),
    ],
);

pub(super) const RECORD_VALUES: HashRule =
    HashRule::sets(&["aws_route53_record"], &["records"], STRING);

pub(super) const RECORD_ALIASES: HashRule = HashRule::sets(
    &["aws_route53_record"],
    &["alias"],
    &[
        With(alias_name),
        Changes(Tf(0, 7, 8)),
        Changes(Provider(1, 8, 0)),
        Changes(Provider(1, 9, 0)),
        Text("zone_id"),
        Bool("evaluate_target_health"),
    ],
);

pub(super) const SIZE_CONSTRAINTS: HashRule = HashRule::sets(
    &["aws_waf_size_constraint_set"],
    &["size_constraints"],
    &[
        Changes(Tf(0, 6, 9)),
        Default(&SdkType::Object(&[
            ("comparison_operator", SdkType::String),
            (
                "field_to_match",
                SdkType::Set(
                    &SdkType::Object(&[("data", SdkType::String), ("type", SdkType::String)]),
                    SetHash::Default,
                ),
            ),
            ("size", SdkType::Int),
            ("text_transformation", SdkType::String),
        ])),
    ],
);

fn alias_name(alias: Element, release: Era) -> Made {
    const DUAL: &str = "dualstack.";
    let stored = alias.text("name");
    let lowered = lower(stored);
    let name = if release >= Provider(1, 9, 0) {
        let name = lowered.trim_prefix(DUAL);
        name.trim_suffix('.')
    } else if release >= Provider(1, 8, 0) {
        let is_dual = lowered.starts_with(DUAL);
        lowered
            .trim_start_matches(|char| is_dual && DUAL.contains(char))
            .trim_end_matches('.')
    } else if release < Tf(0, 7, 8) {
        stored
    } else if stored.starts_with(DUAL) {
        &stored.replace(DUAL, "")
    } else {
        stored.trim_end_matches('.')
    };
    Ok(format!("{name}-"))
}
