//! What a module must say of its providers: their sources, the lowest release, and settings that
//! they now demand.

use hcl_edit::Span;
use hcl_edit::expr::Expression;

use super::draft::{ModuleDraft, Need};
use crate::config::literal::{assignments, block};
use crate::config::{Configuration, Content, Expr, Item, Requirement, provider_name};
use crate::diagnostics::{Code, Fix, Severity};
use crate::registry;
use crate::state::{Quoted, Source};
use crate::upgrade::Options;
use crate::upgrade::address::source_of;

/// What one entry of `required_providers` lacks.
struct Lack {
    name: String,
    source: Source,
    /// The lowest major release, if the entry must give one.
    lowest: Option<u64>,
}

impl Lack {
    fn constraint(&self, present: Option<&str>) -> Option<String> {
        let bound = self.lowest.map(|major| format!(">= {major}.0"));
        let others = present
            .into_iter()
            .flat_map(|text| text.split(','))
            .map(str::trim);
        let others = others.filter(|part| bound.is_none() || !part.starts_with('>'));
        let parts: Vec<_> = bound.as_deref().into_iter().chain(others).collect();
        (!parts.is_empty()).then(|| Quoted(&parts.join(", ")).to_string())
    }

    fn object(&self, present: Option<&str>) -> String {
        let mut members = vec![("source", Quoted(&self.source.short()).to_string())];
        members.extend(
            self.constraint(present)
                .map(|constraint| ("version", constraint)),
        );
        block("", &assignments(&members)).trim_start().to_owned()
    }

    fn entry(&self) -> String {
        format!("{} = {}", self.name, self.object(None))
    }

    fn need(&self) -> Need {
        let source = self.source.short();
        let Some(major) = self.lowest else {
            let reason = "`terraform init` would look for this provider under hashicorp/";
            let mut need = Need::new(Code::RequiredProviders, reason, format!("require {source}"));
            let fix = Fix::RequireProviders(vec![self.source.clone()]);
            need.diagnostic = need.diagnostic.severity(Severity::Warning).fix(fix);
            return need;
        };
        let reason = "the state is upgraded for a release that nothing else makes sure of";
        Need::new(
            Code::RequiredProviders,
            reason,
            format!("require {source} {major}.0 or later"),
        )
    }
}

/// Adds the sources that `init` needs, and in the root module the lower bounds that the upgrade counts on.
pub(super) fn require_providers(
    draft: &mut ModuleDraft,
    configuration: &Configuration,
    options: &Options,
) {
    let module = draft.module;
    let is_root = std::ptr::eq(module, configuration.root());
    let additions = options.additions();
    let mut used = module.provider_names();
    // A converted block may have another provider.
    used.extend(draft.structure.blocks.values().filter_map(provider_name));
    let mut names = used.clone();
    if is_root {
        names.extend(configuration.provider_names.iter().cloned());
    }

    let mut new_entries = Vec::new();
    for name in names {
        let Some(source) =
            source_of(&name, [module], options).filter(|source| !source.is_builtin())
        else {
            continue;
        };
        let present = module
            .requirements()
            .filter(|requirement| requirement.entry.name == name)
            .last();
        let is_implied = source.short() == format!("hashicorp/{name}");
        let lacks_source =
            used.contains(&name) && !is_implied && present.and_then(Requirement::source).is_none();
        let lowest = additions.release(&source).lowest;
        let lowest = Some(lowest)
            .filter(|lowest| is_root && *lowest > additions.release_before_patch(&source).lowest);
        if !lacks_source && lowest.is_none() {
            continue;
        }
        let lack = Lack {
            name,
            source,
            lowest,
        };
        match (present, module.requirements_block(&lack.name)) {
            (Some(present), _) => drop(complete_entry(draft, present, &lack)),
            (None, Some(index)) => drop(add_entry(draft, index, &lack)),
            (None, None) => new_entries.push(lack),
        }
    }
    add_block(draft, &new_entries);
}

fn add_block(draft: &mut ModuleDraft, lacks: &[Lack]) {
    if let Some(obstacle) = draft.module.obstacle {
        let position = draft.module.blocks.first().and_then(Item::position);
        let findings = lacks.iter().map(|lack| {
            lack.need()
                .at(position.clone())
                .by_hand(obstacle.in_words())
        });
        draft
            .findings
            .extend(findings.map(|finding| (None, finding)));
    } else if !lacks.is_empty() {
        let entries: Vec<_> = lacks.iter().map(Lack::entry).collect();
        let lines = block(
            "terraform",
            &block("required_providers", &entries.join("\n")),
        );
        let position = draft.append("versions.tf", lines);
        draft.made.extend(
            lacks
                .iter()
                .map(|lack| (None, lack.need().at(Some(position.clone())))),
        );
    }
}

/// The `required_providers` of a `terraform` block, which gets one if it has none.
fn list_in<'d>(draft: &'d mut ModuleDraft, index: usize) -> Option<&'d mut Vec<Item>> {
    let settings = draft.block_mut(index);
    let at = settings
        .index_of("required_providers")
        .unwrap_or(settings.items().len());
    let items = &mut settings.body_mut()?.items;
    if at == items.len() {
        items.push(Item::block("required_providers", Vec::new()));
    }
    Some(&mut items[at].body_mut()?.items)
}

fn add_entry(draft: &mut ModuleDraft, index: usize, lack: &Lack) -> Option<()> {
    list_in(draft, index)?.push(Item::argument(&lack.name, Expr::Text(lack.object(None))));
    draft.note(index, lack.need().at(draft.block(index).position()));
    Some(())
}

fn complete_entry(draft: &mut ModuleDraft, present: Requirement, lack: &Lack) -> Option<()> {
    draft.note(present.block, lack.need().at(present.entry.position()));
    let file = &present.entry.place.as_ref()?.file;
    let version = present.version();
    let constraint = version.and_then(Expression::as_str);
    let object = present.entry.expression()?.as_object();
    let list = list_in(draft, present.block)?;
    let Some((first_key, _)) = object.and_then(|object| object.iter().next()) else {
        let entry = list.iter_mut().find(|entry| entry.name == lack.name)?;
        entry.content = Content::Value(Expr::Text(lack.object(constraint)));
        return Some(());
    };

    // The object keeps its other members and its comments.
    let start = first_key.span()?.start;
    let indent = file.indent_at(start);
    let starts_line = file.line_start(start) + indent.len() == start;
    let separator = if starts_line {
        [file.line_ending(), indent].concat()
    } else {
        ", ".to_owned()
    };
    let mut new_members = String::new();
    if present.source().is_none() {
        new_members += &format!("source = {}{separator}", Quoted(&lack.source.short()));
    }
    match (lack.lowest.and(lack.constraint(constraint)), version) {
        (Some(text), Some(version)) => draft.structure.splice(file, version.span()?, text),
        (Some(text), None) if present.source().is_some() => {
            let end = crate::config::expressions::member(present.entry.expression()?, "source")?
                .span()?
                .end;
            let has_comment =
                !file.slice(end..file.next_line(end)).trim().is_empty() && starts_line;
            if has_comment {
                new_members += &format!("version = {text}{separator}");
            } else {
                draft
                    .structure
                    .splice(file, end..end, format!("{separator}version = {text}"));
            }
        }
        (Some(text), None) => new_members += &format!("version = {text}{separator}"),
        (None, _) => {}
    }
    draft.structure.splice(file, start..start, new_members);
    Some(())
}

/// Gives each `provider` block the nested blocks that the planned release demands.
pub(super) fn add_demands(
    draft: &mut ModuleDraft,
    configuration: &Configuration,
    options: &Options,
) {
    let module = draft.module;
    let is_root = std::ptr::eq(module, configuration.root());
    let demands = |name: &str| {
        let Some(source) = source_of(name, [module], options) else {
            return Vec::new();
        };
        let planned = options.additions().release(&source).planned;
        let demands = registry::at(&source).demands.iter();
        demands
            .filter(|(_, since)| *since <= planned)
            .map(|(demand, _)| *demand)
            .collect()
    };
    let need = |name: &str, demand: &str| {
        let summary = format!("add `{demand} {{}}` to the provider \"{name}\"");
        Need::new(
            Code::ArgumentChanged,
            "the provider refuses to run without this block",
            summary,
        )
    };
    for (index, provider) in module.blocks_of("provider") {
        // In a child module, a block with no setting only stands for one that the caller passes.
        let has_settings = provider
            .items()
            .iter()
            .any(|item| !["alias", "version"].contains(&&*item.name));
        for demand in demands(provider.label(0)) {
            if provider.find(demand).is_none() && (is_root || has_settings) {
                if let Some(body) = draft.block_mut(index).body_mut() {
                    body.added.push(block(demand, ""));
                }
                draft.note(
                    index,
                    need(provider.label(0), demand).at(provider.position()),
                );
            }
        }
    }
    if !is_root {
        return;
    }
    for name in &configuration.provider_names {
        let demands = demands(name);
        let Some(first) = demands.first() else {
            continue;
        };
        if !uses_implied_block(configuration, name) {
            continue;
        }
        if let Some(obstacle) = module.obstacle {
            let position = module.blocks.first().and_then(Item::position);
            draft.findings.push((
                None,
                need(name, first).at(position).by_hand(obstacle.in_words()),
            ));
            continue;
        }
        let inner: Vec<_> = demands.iter().map(|demand| block(demand, "")).collect();
        let position = draft.append(
            "versions.tf",
            block(&format!("provider {}", Quoted(name)), &inner.join("\n")),
        );
        draft
            .made
            .push((None, need(name, first).at(Some(position))));
    }
}

/// Whether some resource takes the root's configuration of a provider, for which there is no block.
fn uses_implied_block(configuration: &Configuration, name: &str) -> bool {
    let root = configuration.root();
    let is_user = |block: &Item| {
        block.find("provider").is_none() && provider_name(block).as_deref() == Some(name)
    };
    let has_any_block = |module: &crate::config::Module| {
        module
            .blocks_of("provider")
            .any(|(_, block)| block.label(0) == name)
    };
    let is_used_in_root = root
        .blocks
        .iter()
        .any(|block| block.name != "provider" && is_user(block));
    root.provider(name, None).is_none()
        && (is_used_in_root || !configuration.modules.iter().any(has_any_block))
}
