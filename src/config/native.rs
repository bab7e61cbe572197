//! Makes items of what `hcl-edit` parses.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::Span;
use hcl_edit::structure::{Attribute, Block, Structure};

use super::{Body, Change, Content, Expr, Item, Place, SourceFile};

/// The items of a file, or the offset at which it stops making sense.
pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Vec<Item>, usize> {
    // The error's own words quote the line, which may hold a secret.
    let body =
        hcl_edit::parser::parse_body(&file.text).map_err(|error| error.location().offset())?;
    Ok(items(file, body, Some(0)))
}

fn span(node: &impl Span) -> Range<usize> {
    node.span().unwrap_or_default()
}

/// `start` is that of the body's first line, unless it shares the line of its block.
fn items(
    file: &Arc<SourceFile>,
    body: hcl_edit::structure::Body,
    mut start: Option<usize>,
) -> Vec<Item> {
    let mut items = Vec::with_capacity(body.len());
    for structure in body {
        let whole = span(&structure);
        let lines = start.map(|start| start..file.next_line(whole.end));
        start = lines.as_ref().map(|lines| lines.end);
        items.push(match structure {
            Structure::Attribute(attribute) => argument(file, attribute, lines),
            Structure::Block(inner) => block(file, inner, whole, lines),
        });
    }
    items
}

fn argument(file: &Arc<SourceFile>, attribute: Attribute, lines: Option<Range<usize>>) -> Item {
    let name = span(&attribute.key);
    let value = span(&attribute.value);
    Item {
        name: attribute.key.as_str().to_owned(),
        labels: Vec::new(),
        content: Content::Value(Expr::Source(Arc::new(attribute.value))),
        place: Some(Place {
            file: file.clone(),
            span: name.start..value.end,
            lines,
            name_end: name.end,
            labels_end: name.end,
            inside: Some(value),
        }),
        change: Change::None,
    }
}

fn block(
    file: &Arc<SourceFile>,
    block: Block,
    whole: Range<usize>,
    lines: Option<Range<usize>>,
) -> Item {
    let name_end = span(&block.ident).end;
    let labels_end = block
        .labels
        .last()
        .map_or(name_end, |label| span(label).end);
    let after_brace = file.skip_spaces(labels_end) + 1;
    let start = (!block.body.prefer_oneline()).then(|| file.next_line(after_brace));
    let items = items(file, block.body, start);
    let end = items
        .last()
        .and_then(|last| Some(last.place.as_ref()?.lines.as_ref()?.end));
    Item {
        name: block.ident.as_str().to_owned(),
        labels: block
            .labels
            .iter()
            .map(|label| label.as_str().to_owned())
            .collect(),
        content: Content::Body(Body {
            items,
            added: Vec::new(),
        }),
        place: Some(Place {
            file: file.clone(),
            span: whole,
            lines,
            name_end,
            labels_end,
            inside: start.map(|start| start..end.unwrap_or(start)),
        }),
        change: Change::None,
    }
}
