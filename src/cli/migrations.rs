//! `statemig migrations`.

use anyhow::{Result, bail};
use statemig::Migration;
use statemig::backend::hide_password;

use super::Exit;
use super::console::Stream;

struct Row {
    resource_type: &'static str,
    step: &'static Migration,
}

/// `wanted` is a resource type or a provider.
pub fn run(wanted: Option<&str>) -> Result<Exit> {
    let mut rows = Vec::new();
    for step in Migration::bundled() {
        for &resource_type in step.types {
            if wanted.is_none_or(|wanted| is_named(resource_type, wanted)) {
                rows.push(Row {
                    resource_type,
                    step,
                });
            }
        }
    }
    rows.sort_by_key(|row| (row.resource_type, row.step.from));
    let Some(width) = rows.iter().map(|row| row.resource_type.len()).max() else {
        bail!(
            "no migration is known for {}; most types need none. `statemig migrations` lists them \
             all",
            hide_password(wanted.unwrap_or_default())
        );
    };
    let mut text = String::new();
    for row in rows {
        text.push_str(&format!(
            "{:width$}  {} -> {}  {}\n",
            row.resource_type, row.step.from, row.step.to, row.step.summary
        ));
    }
    Stream::Out.print(&text)?;
    Ok(Exit::Clean)
}

fn is_named(resource_type: &str, wanted: &str) -> bool {
    let provider = resource_type.split('_').next();
    resource_type == wanted || provider == Some(wanted)
}
