//! Puts the edits of one state together. An edit of a block is made only if each of its objects wishes it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Setup;
use super::draft::{ModuleDraft, Need};
use super::values::has_a_say;
use crate::catalog::Catalog;
use crate::config::expressions::dotted_name;
use crate::config::{BlockName, Module, ModuleId};
use crate::diagnostics::{Code, Diagnostic, Fix, Name};
use crate::patch::{Addition, Edits, Explanation, ModuleEdits, left_to_user};
use crate::redact::Redactor;
use crate::report::spelling::import;
use crate::report::{ConfigurationEdit, Finding, Report};
use crate::state::{Address, Object};

/// A [`Wish`](super::Wish) whose finding has been through the redaction.
pub(in crate::upgrade) struct RedactedWish {
    pub addition: Addition,
    pub summary: String,
    pub finding: Finding,
}

/// What the state has for one block.
#[derive(Default)]
struct Declared<'o> {
    /// The block is one resource for each call of its module.
    resources: Vec<&'o Address<'o>>,
    /// How many objects have a say.
    voters: usize,
    wishes: Vec<RedactedWish>,
}

type ByBlock<'o> = BTreeMap<usize, Declared<'o>>;

impl Setup<'_> {
    /// Adds the edits and findings to the report. `wishes` has those of each object that has any.
    pub fn conclude(
        self,
        objects: &[Object],
        wishes: Vec<(usize, Vec<RedactedWish>)>,
        catalog: &Catalog,
        redactor: &Redactor,
        report: &mut Report,
    ) -> Edits {
        let mut by_module: Vec<ByBlock> = self.drafts.iter().map(|_| ByBlock::new()).collect();
        let mut secret_names = vec![Vec::new(); self.drafts.len()];
        let mut wishes = wishes.into_iter().peekable();
        for (at, object) in objects.iter().enumerate() {
            let own = wishes.next_if(|(wisher, _)| *wisher == at);
            let Some((id, index)) = self.block_of(object) else {
                continue;
            };
            let declared = by_module[id].entry(index).or_default();
            if declared.resources.is_empty() {
                secret_names[id].extend(
                    catalog
                        .info(at)
                        .secrets
                        .iter()
                        .map(|path| path.last().to_owned()),
                );
            }
            let last = declared.resources.last();
            if last.is_none_or(|last| !last.same_resource(&object.address)) {
                declared.resources.push(&object.address);
            }
            declared.voters += usize::from(has_a_say(object));
            declared
                .wishes
                .extend(own.into_iter().flat_map(|(_, wishes)| wishes));
        }

        let mut edits = Edits::default();
        for ((draft, by_block), secret_names) in
            self.drafts.into_iter().zip(by_module).zip(secret_names)
        {
            let mut tally = Tally {
                module: draft.module,
                redactor,
                report,
            };
            let mut of_module = tally.structure(draft, &by_block);
            for (index, declared) in by_block {
                if declared.voters == 0 {
                    continue;
                }
                tally.additions(index, declared, &mut of_module);
            }
            of_module.structure.secret_names.extend(secret_names);
            edits.modules.push(of_module);
        }
        for explanation in edits.modules.iter().flat_map(ModuleEdits::explanations) {
            report.edits.push(explanation.edit.clone());
            if !report.is_patched {
                report.findings.extend(explanation.findings.iter().cloned());
            }
        }
        report.edits.sort();
        edits
    }

    fn block_of(&self, object: &Object) -> Option<(ModuleId, usize)> {
        let located = self.locate(object)?;
        Some((located.scope.module_id(), located.declaration?.index))
    }

    /// Imports a forgotten object under the successor of its type, if the configuration declares that.
    pub fn import_successor(&mut self, to: Address<'static>, id: String) -> Option<()> {
        let scope = self.configuration.scope(&to.module)?;
        scope
            .module()
            .index_of(BlockName::resource(to.mode, &to.resource_type, &to.name))?;
        let root = &mut self.drafts[0];
        let resource = to.resource().to_string();
        let imports_it = |(_, block): (usize, &crate::config::Item)| {
            block
                .find("to")
                .and_then(|to| dotted_name(to.expression()?))
                .is_some_and(|target| target == resource)
        };
        if root.module.obstacle.is_some() || root.module.blocks_of("import").any(imports_it) {
            return None;
        }
        let position = root.append("imports.tf", import(&to, Some(&id)));
        let reason = "the configuration declares the successor of a forgotten object, so a plan would create it anew";
        let mut need =
            Need::new(Code::LeavesManagement, reason, format!("import `{to}`")).at(Some(position));
        need.diagnostic = need
            .diagnostic
            .at(&to)
            .fix(Fix::Import { to, id: Some(id) });
        root.made.push((None, need));
        Some(())
    }
}

struct Tally<'t> {
    module: &'t Module,
    redactor: &'t Redactor,
    report: &'t mut Report,
}

impl Tally<'_> {
    fn name_of(&self, index: Option<usize>) -> String {
        index.map_or("terraform".to_owned(), |index| {
            BlockName::of(&self.module.blocks[index]).dotted()
        })
    }

    /// A finding for each resource of a block, or for the block itself if it has none.
    fn findings(
        &self,
        index: Option<usize>,
        diagnostic: Diagnostic,
        by_block: &ByBlock,
    ) -> Vec<Finding> {
        let diagnostics = match index.and_then(|index| by_block.get(&index)) {
            Some(declared) => declared
                .resources
                .iter()
                .map(|address| diagnostic.clone().at(&address.resource()))
                .collect(),
            None if index.is_some() => vec![diagnostic.at(&Name(&self.name_of(index)))],
            None => vec![diagnostic],
        };
        diagnostics
            .into_iter()
            .map(|diagnostic| self.redactor.finding(diagnostic))
            .collect()
    }

    fn explanation(
        &self,
        index: Option<usize>,
        summary: String,
        findings: Vec<Finding>,
    ) -> Option<Explanation> {
        let position = findings.first()?.position.clone();
        let position = position.or_else(|| self.module.blocks[index?].position())?;
        let edit = ConfigurationEdit {
            position,
            block: self.name_of(index),
            summary,
        };
        Some(Explanation { edit, findings })
    }

    fn structure(&mut self, draft: ModuleDraft, by_block: &ByBlock) -> ModuleEdits {
        for (index, diagnostic) in draft.findings {
            let findings = self.findings(index, diagnostic, by_block);
            self.report.findings.extend(findings);
        }
        let explain = |(index, need): (Option<usize>, Need)| {
            self.explanation(
                index,
                need.summary,
                self.findings(index, need.diagnostic, by_block),
            )
        };
        let mut structure = draft.structure;
        structure
            .blocks
            .retain(|index, _| self.module.blocks[*index].obstacle().is_none());
        ModuleEdits {
            folder: self.module.folder.clone(),
            structure,
            explained: draft.made.into_iter().filter_map(explain).collect(),
            additions: BTreeMap::new(),
        }
    }

    fn additions(&mut self, index: usize, declared: Declared, edits: &mut ModuleEdits) {
        let mut alike = Vec::<Vec<RedactedWish>>::new();
        let mut positions = HashMap::default();
        for wish in declared.wishes {
            let position = *positions
                .entry(wish.addition.clone())
                .or_insert(alike.len());
            alike.resize_with(alike.len().max(position + 1), Vec::new);
            alike[position].push(wish);
        }
        let mut additions = Vec::new();
        for wishes in alike {
            let addition = wishes[0].addition.clone();
            let summary = wishes[0].summary.clone();
            let findings = wishes.into_iter().map(|wish| wish.finding);
            if findings.len() < declared.voters {
                let why = "the instances that share this block do not all have this value";
                self.report
                    .findings
                    .extend(findings.map(|finding| left_to_user(finding, why)));
            } else if let Some(explanation) =
                self.explanation(Some(index), summary, findings.collect())
            {
                edits.structure.block_mut(self.module, index);
                additions.push((addition, explanation));
            }
        }
        edits.additions.insert(index, additions);
    }
}
