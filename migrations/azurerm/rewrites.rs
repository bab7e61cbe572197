//! Reviewed rewrites for azurerm. Each fills a null from what is stored under another name.

use crate::json::Value;
use crate::provider::settling::{Rewrite, Settling};

const PARENT: &str = "take the id of the parent from the object's own";

const IN_DATA_FACTORY: &[&str] = &[
    "azurerm_data_factory_dataset_mysql",
    "azurerm_data_factory_dataset_postgresql",
    "azurerm_data_factory_dataset_sql_server_table",
    "azurerm_data_factory_linked_service_data_lake_storage_gen2",
    "azurerm_data_factory_linked_service_mysql",
    "azurerm_data_factory_linked_service_postgresql",
    "azurerm_data_factory_linked_service_sql_server",
    "azurerm_data_factory_pipeline",
    "azurerm_data_factory_trigger_schedule",
];

const IN_HUB: &[&str] = &[
    "azurerm_iothub_endpoint_eventhub",
    "azurerm_iothub_endpoint_servicebus_queue",
    "azurerm_iothub_endpoint_servicebus_topic",
    "azurerm_iothub_endpoint_storage_container",
];

#[rustfmt::skip]
pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(IN_DATA_FACTORY, PARENT, |o| parent_id(o, "data_factory_id")),
    Rewrite::new(IN_HUB, PARENT, |o| parent_id(o, "iothub_id")),
    Rewrite::new(&["azurerm_log_analytics_linked_service"], PARENT, |o| parent_id(o, "workspace_id")),
    Rewrite::new(&["azurerm_network_connection_monitor"], PARENT, |o| parent_id(o, "network_watcher_id")),
    Rewrite::new(&["azurerm_servicebus_namespace_authorization_rule", "azurerm_servicebus_queue", "azurerm_servicebus_topic"], PARENT, |o| parent_id(o, "namespace_id")),
    Rewrite::new(&["azurerm_servicebus_queue_authorization_rule"], PARENT, |o| parent_id(o, "queue_id")),
    Rewrite::new(&["azurerm_servicebus_subscription", "azurerm_servicebus_topic_authorization_rule"], PARENT, |o| parent_id(o, "topic_id")),
    Rewrite::new(&["azurerm_servicebus_subscription_rule"], PARENT, |o| parent_id(o, "subscription_id")),
    Rewrite::new(&["azurerm_route_table"], "say the same of route propagation in today's words", |table| {
        negate(table, "disable_bgp_route_propagation", "bgp_route_propagation_enabled");
    }),
    Rewrite::new(&["azurerm_subnet"], "say the same of the prefix and the network policies in today's words", subnet),
];

/// An id is the parent's id, a collection and a name.
fn parent_id(object: &mut Settling, name: &str) {
    let parent =
        object.text("id").rsplitn(3, '/').nth(2).filter(|parent| {
            parent.starts_with("/subscriptions/") && parent.contains("/providers/")
        });
    object.derive(
        name,
        parent
            .map(|parent| Value::string(parent.to_owned()))
            .unwrap_or_default(),
    );
}

fn negate(object: &mut Settling, old: &str, new: &str) {
    if let Value::Bool(truth) = *object.get(old) {
        object.derive(new, Value::Bool(!truth));
    }
}

fn subnet(subnet: &mut Settling) {
    subnet.derive(
        "address_prefixes",
        Value::List(vec![subnet.get("address_prefix").clone()]),
    );
    // For all its name, `enforce_...` turned the policies off.
    negate(
        subnet,
        "enforce_private_link_service_network_policies",
        "private_link_service_network_policies_enabled",
    );
}
