//! The diffs of the files of one module.

use std::collections::BTreeMap;

use hcl_edit::expr::Expression;

use super::Structure;
use super::align::aligned;
use super::diff::{self, NewBlock};
use super::render::Renderer;
use crate::config::{Item, SourceFile};
use crate::printable::printable;
use crate::redact::is_named_like_a_secret;

/// The diff of each file, by its name. There are none if an edited block would not parse.
pub(super) fn diffs(structure: &Structure) -> Option<BTreeMap<String, String>> {
    let mut by_file = BTreeMap::<&str, (&SourceFile, Vec<(usize, &Item)>)>::new();
    for (index, block) in &structure.blocks {
        let file = &block.place.as_ref()?.file;
        let (_, blocks) = by_file.entry(&file.name).or_insert((file, Vec::new()));
        blocks.push((*index, block));
    }
    let mut diffs = BTreeMap::new();
    for (name, (file, blocks)) in by_file {
        let renderer = Renderer::new(file, structure.splices.get(name));
        let render = |(index, block)| {
            let following = structure
                .following
                .get(&index)
                .map_or(&[][..], Vec::as_slice);
            new_block(block, renderer.top_level(block, following), structure)
        };
        let blocks = blocks.into_iter().map(render).collect::<Option<_>>()?;
        diffs.insert(name.to_owned(), diff::of_file(file, blocks));
    }
    for (name, blocks) in &structure.new_files {
        diffs.insert(
            name.clone(),
            diff::of_new_file(name, &(blocks.join("\n\n") + "\n")),
        );
    }
    Some(diffs)
}

fn new_block(block: &Item, mut text: String, structure: &Structure) -> Option<NewBlock> {
    let place = block.place.as_ref()?;
    let old = place.lines.clone()?;
    let old_text = place.file.slice(old.clone());
    // A block that `terraform fmt` would change keeps the layout that its owner gave it.
    let realigned = aligned(&text)?;
    if realigned != text && aligned(old_text)? == old_text {
        text = realigned;
    }
    let mut secrets = Vec::new();
    collect_secrets(block, structure, &mut secrets);
    let heading = place.file.slice(place.span.start..place.labels_end);
    Some(NewBlock {
        old,
        text,
        heading: printable(heading).into_owned(),
        secrets,
    })
}

fn collect_secrets(item: &Item, structure: &Structure, secrets: &mut Vec<std::ops::Range<usize>>) {
    let is_secret =
        |name: &str| is_named_like_a_secret(name) || structure.secret_names.contains(name);
    let may_hold_secret = match item.value().and_then(|value| value.inner()) {
        Some(Expression::Traversal(_) | Expression::Bool(_)) => false,
        // Scripts and maps of settings hold secrets under any name.
        Some(Expression::HeredocTemplate(_) | Expression::Object(_)) => item.name != "tags",
        Some(_) => is_secret(&item.name),
        None => item.name == "variable" || item.name == "connection",
    };
    if may_hold_secret {
        secrets.extend(item.place.as_ref().map(|place| place.span.clone()));
    }
    for inner in item.items() {
        collect_secrets(inner, structure, secrets);
    }
}
