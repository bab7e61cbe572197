//! Reviewed rewrites for azurerm. The moves that need no code are in `reviewed.txt`.

use crate::diagnostics::{Code, Diagnostic, Exposure, Fix, Origin};
use crate::json::Value;
use crate::path::{AttributePath, each_scalar};
use crate::provider::settling::{Rewrite, Settling};

pub(super) const REWRITES: &[Rewrite] = &[
    Rewrite::new(
        &[],
        "correct the letter case of words such as resourceGroups in ids",
        super::ids::respell,
    ),
    Rewrite::new(
        &["azurerm_dns_ns_record"],
        "turn the record blocks into records",
        name_servers,
    ),
    Rewrite::new(
        &["azurerm_dns_zone"],
        "spell the resource group in the id as the group itself does",
        super::ids::zone_group,
    ),
    Rewrite::new(
        &["azurerm_function_app"],
        "take the storage account's name and key from storage_connection_string",
        storage_account,
    ),
    Rewrite::new(
        &[
            "azurerm_key_vault_certificate",
            "azurerm_key_vault_key",
            "azurerm_key_vault_secret",
        ],
        "set key_vault_id to the id of the vault that has this vault_uri",
        key_vault_id,
    ),
    Rewrite::new(
        &["azurerm_kubernetes_cluster"],
        "point out a node pool whose type was never stored",
        pool_type,
    ),
    Rewrite::new(
        &["azurerm_kubernetes_cluster"],
        "take a client_secret that the provider emptied from the configuration, or warn about it",
        client_secret,
    ),
    Rewrite::new(
        &["azurerm_kubernetes_cluster"],
        "add a role_based_access_control block that is off, without which the provider's step crashes",
        access_control,
    ),
    Rewrite::new(
        &["azurerm_monitor_diagnostic_setting"],
        "turn the log blocks that are enabled into enabled_log blocks",
        enabled_logs,
    ),
    Rewrite::new(
        &["azurerm_mssql_database"],
        "turn max_size_bytes into max_size_gb",
        database_size,
    ),
    Rewrite::new(
        &["azurerm_public_ip"],
        "warn about a Basic address whose configuration spells location otherwise",
        basic_location,
    ),
    Rewrite::new(
        &["azurerm_role_definition"],
        "set role_definition_resource_id from the id",
        role_definition,
    ),
    Rewrite::new(
        &["azurerm_storage_management_policy"],
        "turn an age of 0 days into -1 where it meant no action",
        policy_ages,
    ),
];

/// 2.0 removed the blocks `record {nsdname = "a"}`, and releases before 1.7 stored nothing else.
fn name_servers(record: &mut Settling) {
    let names = record
        .get("record")
        .items()
        .iter()
        .map(|block| block.get("nsdname").clone());
    let names = Value::List(names.collect());
    record.derive("records", names, "record");
}

/// 3.0 removed `storage_connection_string`, which is `AccountName=a;AccountKey=b` and more.
fn storage_account(app: &mut Settling) {
    const FROM: &str = "storage_connection_string";
    let connection = app.text(FROM).to_owned();
    for (setting, name) in [
        ("AccountName=", "storage_account_name"),
        ("AccountKey=", "storage_account_access_key"),
    ] {
        let mut parts = connection.split(';');
        if let Some(value) = parts.find_map(|part| part.strip_prefix(setting)) {
            app.derive(name, Value::string(value.to_owned()), FROM);
        }
    }
}

/// 2.0 removed `vault_uri`, and releases before 1.22 stored nothing else.
fn key_vault_id(item: &mut Settling) {
    if let Some(id) = item.index.find(
        "azurerm_key_vault",
        "vault_uri",
        item.text("vault_uri"),
        "id",
    ) {
        item.derive("key_vault_id", Value::string(id), "vault_uri");
    }
}

/// Releases before 1.26 could only make pools on availability sets, and stored no type.
fn pool_type(cluster: &mut Settling) {
    let pool = cluster.get("agent_pool_profile.0");
    if !pool.is_null() && pool.get("type").is_blank() && cluster.get("default_node_pool").is_blank()
    {
        let message = "the state does not say what type the node pool has. One of this age is on an availability \
                       set, which 4.0 and later cannot manage: plan with a refresh, and if that replaces the \
                       cluster, stay on 3.x";
        cluster.report(Diagnostic::new(Code::ValueMissing, message).on("default_node_pool.0.type"));
    }
}

/// Azure does not give the secret back, and early releases then emptied it at each refresh. They planned
/// no change for the configuration's secret, so that is the one that the cluster was given.
fn client_secret(cluster: &mut Settling) {
    const SECRET: &str = "service_principal.0.client_secret";
    if cluster.get(SECRET).as_str() != Some("") {
        return;
    }
    let configured = cluster
        .configured
        .map(|configured| configured.values(SECRET));
    if let Some([secret @ Value::String(_)]) = configured.as_deref() {
        let origin = Origin::Described("taken from the configuration");
        return cluster.replace_from(SECRET, secret.clone(), origin);
    }
    let message = "the state does not have this secret, and Azure does not give it back, so each plan shows an \
                   update that resets the cluster's credentials. Apply that once, or list it under `ignore_changes`";
    cluster.report(Diagnostic::new(Code::ValueMissing, message).on(SECRET));
}

/// The provider's step from version 1 takes the first of these blocks, whether or not there is one. A
/// cluster that has none was made with it off.
fn access_control(cluster: &mut Settling) {
    const NAME: &str = "role_based_access_control";
    if *cluster.version < 2 && cluster.release.reaches(3) && cluster.get(NAME).is_blank() {
        let block = Value::object([
            ("azure_active_directory", Value::List(Vec::new())),
            ("enabled", Value::Bool(false)),
        ]);
        cluster.replace(NAME, Value::List(vec![block]), Exposure::Constant);
    }
}

/// 4.0 removed `log`.
///
/// `log {category = "a", enabled = true}` gains `enabled_log {category = "a"}`.
fn enabled_logs(setting: &mut Settling) {
    if !setting.release.reaches(4) {
        return;
    }
    let logs = setting.get("log").items().iter();
    let enabled = logs.filter(|log| *log.get("enabled") != Value::Bool(false));
    let blocks = enabled.map(|log| {
        Value::object(["category", "retention_policy"].map(|name| (name, log.get(name).clone())))
    });
    setting.derive("enabled_log", Value::List(blocks.collect()), "log");
}

/// Azure makes no more Basic addresses, so today's provider refuses a plan that would replace one.
/// It takes `"Central US"` beside a stored `"centralus"` for such a plan.
fn basic_location(address: &mut Settling) {
    let sku = address.text("sku");
    let Some(configured) = address.configured else {
        return;
    };
    if address.release.planned < 4 || !(sku.is_empty() || sku.eq_ignore_ascii_case("basic")) {
        return;
    }
    let stored = address.text("location").to_owned();
    let is_other_spelling =
        |text: &str| text != stored && text.replace(' ', "").to_lowercase() == stored;
    let other_spelling = configured.find_text("location", &is_other_spelling);
    if other_spelling.is_none() {
        return;
    }
    let message = "today's provider refuses to plan a Basic address whose configuration spells `location` otherwise \
                   than the state does. This line has the state's spelling";
    let fix = Fix::SetArgument {
        path: "location".to_owned(),
        value: Value::string(stored),
    };
    address.report(Diagnostic::new(Code::ArgumentChanged, message).fix(fix));
}

/// `azurerm_sql_database` had `max_size_bytes = "2147483648"` where its successor has `max_size_gb = 2`.
fn database_size(database: &mut Settling) {
    const GIB: u64 = 1 << 30;
    let bytes = database.text("max_size_bytes").parse::<u64>().ok();
    if let Some(bytes) = bytes.filter(|bytes| bytes % GIB == 0) {
        database.derive(
            "max_size_gb",
            Value::Number((bytes / GIB).to_string().into()),
            "max_size_bytes",
        );
    }
}

/// Since 2.28 the id is `RESOURCE_ID|SCOPE`, and assignments refer to the new attribute instead.
fn role_definition(role: &mut Settling) {
    let resource_id = role
        .text("id")
        .split('|')
        .next()
        .unwrap_or_default()
        .to_owned();
    role.derive(
        "role_definition_resource_id",
        Value::string(resource_id),
        "id",
    );
}

/// The handover release never sent an age of 0. Later ones do, and Azure then moves or deletes every blob at once.
fn policy_ages(policy: &mut Settling) {
    if !policy.object.is_flat() {
        return;
    }
    let mut unset = Vec::new();
    each_scalar(policy.value, &AttributePath::ROOT, &mut |path, text| {
        if path.last().ends_with("_greater_than") && text == "0" {
            unset.push(path.owned());
        }
    });
    for path in unset {
        policy.replace(
            path.as_str(),
            Value::Number("-1".into()),
            Exposure::Constant,
        );
    }
}
