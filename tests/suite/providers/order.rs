//! Sets that became lists.

use super::*;

fn servers(expression: &str) -> Json {
    let stored =
        json!({"dns_servers.#": "2", "dns_servers.11": "10.0.0.4", "dns_servers.22": "10.0.0.9"});
    let main = format!(
        "resource \"azurerm_network_interface\" \"x\" {{\n  dns_servers = {expression}\n}}\n"
    );
    let result = upgrade_for_today(&state_with("azurerm_network_interface", 0, stored), &main);
    result.attributes("azurerm_network_interface.x")["dns_servers"].clone()
}

#[test]
fn values_take_the_order_of_the_configuration() {
    assert_eq!(
        servers(r#"["10.0.0.9", "10.0.0.4"]"#),
        json!(["10.0.0.9", "10.0.0.4"])
    );
}

#[test]
fn other_or_unknown_values_give_no_order() {
    for expression in [
        r#"["10.0.0.9", "10.0.0.5"]"#,
        r#"["10.0.0.9", "10.0.0.9"]"#,
        "var.servers",
    ] {
        assert_eq!(
            servers(expression),
            json!(["10.0.0.4", "10.0.0.9"]),
            "{expression}"
        );
    }
}

#[test]
fn blocks_are_told_apart_by_what_is_known_of_them() {
    let stored = json!({
        "rule.#": "2",
        "rule.1.name": "dns", "rule.1.destination_ports.#": "1", "rule.1.destination_ports.1": "53",
        "rule.2.name": "web", "rule.2.destination_ports.#": "2",
        "rule.2.destination_ports.1": "443", "rule.2.destination_ports.2": "80",
    });
    let main = r#"
        resource "azurerm_firewall_network_rule_collection" "x" {
          rule {
            name              = "web"
            destination_ports = ["80", "443"]
          }
          rule {
            name              = "dns"
            destination_ports = var.ports
          }
        }
    "#;
    let result = upgrade_for_today(
        &state_with("azurerm_firewall_network_rule_collection", 0, stored),
        main,
    );
    assert_values(
        result.attributes("azurerm_firewall_network_rule_collection.x"),
        json!({"/rule/0/name": "web", "/rule/0/destination_ports": ["80", "443"], "/rule/1/name": "dns"}),
    );
}

#[test]
fn a_list_that_was_always_one_keeps_its_order() {
    let stored =
        json!({"dns_servers.#": "2", "dns_servers.0": "10.0.0.4", "dns_servers.1": "10.0.0.9"});
    let main = "resource \"azurerm_virtual_network\" \"x\" {\n  dns_servers = [\"10.0.0.9\", \"10.0.0.4\"]\n}\n";
    let result = upgrade_for_today(&state_with("azurerm_virtual_network", 0, stored), main);
    assert_eq!(
        result.attributes("azurerm_virtual_network.x")["dns_servers"],
        json!(["10.0.0.4", "10.0.0.9"])
    );
}
