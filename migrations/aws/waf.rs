//! The statements of wafv2 rules. They nest in each other in thousands of ways, which is too many
//! for the generated tables, so their defaults go by the name of the block, at any depth.

use crate::diagnostics::Exposure;
use crate::json::{Text, Value};
use crate::path::AttributePath;
use crate::provider::settling::Settling;

/// An argument that a block gained, with the default that today's release plans for it.
struct Gained {
    block: &'static str,
    name: &'static str,
    default: Value<'static>,
}

static GAINED: [Gained; 2] = [
    Gained {
        block: "body",
        name: "oversize_handling",
        default: Value::String(Text::Borrowed("CONTINUE")),
    },
    Gained {
        block: "rate_based_statement",
        name: "evaluation_window_sec",
        default: Value::Number(Text::Borrowed("300")),
    },
];

/// Gives statements the defaults that they gained after 2.70.
///
/// `body = [{}]` becomes `body = [{oversize_handling = "CONTINUE"}]`.
pub(super) fn fill_statements(object: &mut Settling) {
    let mut nulls = Vec::new();
    collect_nulls(object.get("rule"), &"rule".into(), &mut nulls);
    for (path, gained) in nulls {
        if object.is_open(path.as_str()) {
            object.replace(path.as_str(), gained.default.clone(), Exposure::Constant);
        }
    }
}

/// Finds the gained arguments that have no value, in the blocks at `path` and all inside them.
fn collect_nulls(
    blocks: &Value,
    path: &AttributePath,
    nulls: &mut Vec<(AttributePath<'static>, &'static Gained)>,
) {
    for (index, block) in blocks.items().iter().enumerate() {
        let place = path.element(index);
        for gained in &GAINED {
            if gained.block == path.last() && block.get(gained.name).is_null() {
                nulls.push((place.child(gained.name), gained));
            }
        }
        for (name, inner) in block.fields() {
            if !inner.items().is_empty() {
                collect_nulls(inner, &place.child(name), nulls);
            }
        }
    }
}
