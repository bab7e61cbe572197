//! Values and ids in the letter case that today's provider takes.

use statemig::Code;

use super::*;

#[test]
fn enumerated_values_are_respelled_in_lists_and_blocks_too() {
    let workspace = settled(
        "azurerm_log_analytics_workspace",
        0,
        json!({"sku": "pergb2018"}),
    );
    assert_eq!(workspace["sku"], "PerGB2018");
    let namespace = settled("azurerm_servicebus_namespace", 1, json!({"sku": "PREMIUM"}));
    assert_eq!(namespace["sku"], "Premium");
    assert_eq!(
        settled("azurerm_storage_blob", 1, json!({"type": "page"}))["type"],
        "Page"
    );

    let stored = json!({"ip_configuration.#": "1", "ip_configuration.0.private_ip_address_allocation": "dynamic"});
    let interface = settled("azurerm_network_interface", 0, stored);
    assert_eq!(
        interface["ip_configuration"][0]["private_ip_address_allocation"],
        "Dynamic"
    );

    let stored = json!({
        "access_policy.#": "1", "access_policy.0.key_permissions.#": "3", "access_policy.0.key_permissions.0": "get",
        "access_policy.0.key_permissions.1": "wrapkey", "access_policy.0.key_permissions.2": "unheard-of",
    });
    let vault = settled("azurerm_key_vault", 1, stored);
    assert_eq!(
        vault["access_policy"][0]["key_permissions"],
        json!(["Get", "WrapKey", "unheard-of"])
    );
}

#[test]
fn a_spelling_over_which_an_earlier_release_would_replace_waits() {
    let stored = json!({"account_kind": "storagev2"});
    let result = upgrade(
        &state_with("azurerm_storage_account", 2, stored.clone()),
        "",
    );
    assert_eq!(
        result.attributes("azurerm_storage_account.x")["account_kind"],
        "storagev2"
    );
    assert_eq!(
        result.places(Code::NeedsPlugin),
        ["azurerm_storage_account.x account_kind"]
    );
    assert_eq!(
        settled_for_today("azurerm_storage_account", 2, stored)["account_kind"],
        "StorageV2"
    );
}

#[test]
fn an_id_is_respelled_with_what_refers_to_it_and_its_names_stay() {
    let old =
        "/subscriptions/s/resourcegroups/SHOP/providers/microsoft.network/publicipaddresses/Web";
    let state = legacy(json!({
        "azurerm_public_ip.x": entry(0, json!({"id": old})),
        "azurerm_network_interface.x": entry(0, json!({"id": "n", "ip_configuration.#": "1", "ip_configuration.0.public_ip_address_id": old})),
    }));
    let assert_id = |result: &Upgraded, id: &str| {
        assert_eq!(result.attributes("azurerm_public_ip.x")["id"], id);
        let interface = result.attributes("azurerm_network_interface.x");
        assert_eq!(interface["ip_configuration"][0]["public_ip_address_id"], id);
    };
    let start = "/subscriptions/s/resourceGroups/SHOP/providers/Microsoft.Network";
    assert_id(
        &upgrade_for_today(&state, ""),
        &format!("{start}/publicIPAddresses/Web"),
    );

    // Earlier releases may look for the stored spelling of the type.
    let for_any = upgrade(&state, "");
    assert_id(&for_any, &format!("{start}/publicipaddresses/Web"));
    assert!(
        for_any
            .places(Code::NeedsPlugin)
            .contains(&"azurerm_public_ip.x id".to_owned())
    );
}

#[test]
fn a_basic_address_gets_the_line_for_a_location_in_another_spelling() {
    let lines = |sku: &str, location: &str| {
        let state = state_with(
            "azurerm_public_ip",
            0,
            json!({"location": "centralus", "sku": sku}),
        );
        let main = format!(
            "provider \"azurerm\" {{\n  features {{}}\n}}\nresource \"azurerm_public_ip\" \"x\" {{\n  location = \"{location}\"\n  sku = \"{sku}\"\n}}\n"
        );
        let result = upgrade_for_today(&state, &main);
        let findings = result.findings(Code::ArgumentChanged);
        findings
            .iter()
            .map(|finding| finding.configuration())
            .collect::<Vec<_>>()
    };
    assert_eq!(lines("Basic", "Central US"), ["location = \"centralus\""]);
    assert_eq!(lines("Basic", "centralus"), [""; 0]);
    assert_eq!(lines("Standard", "Central US"), [""; 0]);
}

#[test]
fn an_id_that_the_configuration_writes_out_waits_for_the_release() {
    let old = format!("{GROUP}/providers/microsoft.network/virtualNetworks/v/subnets/s");
    let interface =
        json!({"id": "n", "ip_configuration.#": "1", "ip_configuration.0.subnet_id": old});
    let resources = json!({
        "azurerm_subnet.x": entry(0, json!({"id": old})),
        "azurerm_network_interface.x": entry(0, interface),
    });
    let stored_id = |expression: &str| {
        let folder = Folder::with(&legacy(resources.clone()));
        let block = format!("ip_configuration {{\nsubnet_id = {expression}\n}}");
        folder.write(
            "main.tf",
            format!("resource \"azurerm_network_interface\" \"x\" {{\n{block}\n}}\n"),
        );
        folder.statemig("upgrade terraform.tfstate").exits(0);
        let state: Json = serde_json::from_slice(&folder.state()).unwrap();
        state["resources"][0]["instances"][0]["attributes"]["ip_configuration"][0]["subnet_id"]
            .clone()
    };
    assert_eq!(stored_id(&format!("{old:?}")), old);
    assert_eq!(
        stored_id("azurerm_subnet.x.id"),
        old.replace("microsoft.network", "Microsoft.Network")
    );
}

#[test]
fn a_line_is_withheld_if_its_value_is_secret() {
    let state = legacy(json!({
        "azurerm_public_ip.x": entry(0, json!({"id": "x", "location": "hunter2hunter2"})),
        "random_password.x": entry(0, json!({"id": "none", "result": "hunter2hunter2"})),
    }));
    let main = "provider \"azurerm\" {\n  features {}\n}\nresource \"azurerm_public_ip\" \"x\" {\n  location = \"Hunter2 Hunter2\"\n  sku = \"Basic\"\n}\n";
    let result = upgrade_for_today(&state, main);
    assert_eq!(
        result.places(Code::ArgumentChanged),
        ["azurerm_public_ip.x"]
    );
    assert_eq!(
        result.findings(Code::ArgumentChanged)[0].configuration(),
        ""
    );
}
