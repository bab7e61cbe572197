//! What `--rename` and `--forget` imply for the configuration.

use super::*;

fn object() -> Json {
    json!({"primary": {"id": "1"}})
}

#[test]
fn blocks_and_references_follow_a_rename() {
    let folder = root_with(
        json!({"null_resource.old": {"primary": {"id": "1"}, "provider": "null.a"}, "net/null_resource.a": object()}),
        r#"
provider "null" { alias = "a" }
resource "null_resource" "old" { provider = "null.a" }
module "net" {
  source     = "./net"
  input      = "${null_resource.old.id}-${null_resource.older.id}"
  depends_on = ["null_resource.old"]
}
resource "null_resource" "b" { provider = null.a }
output "a" { value = module.net.a }
"#,
    );
    folder.write("net/main.tf", "resource \"null_resource\" \"a\" {}\n");
    let flags = "--rename null_resource.old=null_resource.new --rename module.net=module.network --rename provider.null.a=provider.null.b";
    folder.patch(&format!("{UPGRADE} {flags}"));
    let expected = r#"provider "null" { alias = "b" }
resource "null_resource" "new" { provider = null.b }
module "network" {
  source     = "./net"
  input      = "${null_resource.new.id}-${null_resource.older.id}"
  depends_on = [null_resource.new]
}
resource "null_resource" "b" { provider = null.b }
output "a" { value = module.network.a }
"#;
    assert_eq!(folder.text("main.tf"), expected);
}

#[test]
fn a_block_that_other_calls_still_use_is_not_renamed() {
    let main = "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }\n";
    for (module, is_renamed) in [("a", false), ("*", true)] {
        let folder = root_with(
            json!({"a/null_resource.x": object(), "b/null_resource.x": object()}),
            main,
        );
        folder.write("m/main.tf", "resource \"null_resource\" \"x\" {}\n");
        let outcome = folder.patch(&format!(
            "{UPGRADE} --rename module.{module}.null_resource.x=module.{module}.null_resource.y"
        ));
        assert_eq!(folder.text("m/main.tf").contains("\"y\""), is_renamed);
        assert_eq!(outcome.findings("argument-changed").is_empty(), is_renamed);
    }
}

#[test]
fn a_forgotten_block_is_removed_unless_others_refer_to_it() {
    let kept = "resource \"null_resource\" \"used\" {}\n\noutput \"a\" { value = null_resource.used.id }\n";
    let main = format!("{kept}\nresource \"null_resource\" \"gone\" {{\n  triggers = {{}}\n}}\n");
    let folder = root_with(
        json!({"null_resource.used": object(), "null_resource.gone": object(), "aws_eip.a": eip()}),
        &main,
    );
    let outcome = folder.patch(&format!("{UPGRADE} --forget null_resource.*"));
    assert_eq!(folder.text("main.tf"), kept);
    outcome.says("argument-changed", "other blocks refer to it");
}
