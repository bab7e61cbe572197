//! One unified diff for the edits that some states call for.

mod align;
mod diff;
mod edits;
mod files;
mod render;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashMap;

pub use edits::Edits;

pub(crate) use edits::{Addition, Explanation, ModuleEdits, Splice, Structure};

use crate::parallel;
use crate::report::{Finding, Report};

/// The edits on which all states agree, as a diff.
///
/// Several states can share a module: the workspaces of one root, or several roots. An edit is made
/// once, and only if each state that it concerns calls for it.
pub struct Patch<'e> {
    diff: String,
    /// For each state, the edits that are not made.
    left_out: Vec<Vec<LeftOut<'e>>>,
}

struct LeftOut<'e> {
    explanation: &'e Explanation,
    /// Follows "because". A state that is refused needs no more reason.
    why: Option<&'static str>,
}

/// What one state wants of one module.
#[derive(Clone, Copy)]
struct Proposal<'e> {
    state: usize,
    is_refused: bool,
    edits: &'e ModuleEdits,
}

const DISAGREEMENT: &str = "the states that share this module do not all call for it";

impl<'e> Patch<'e> {
    /// The patch for the edits of these states.
    pub fn new(states: &[&'e Edits]) -> Self {
        let mut by_module = BTreeMap::<&Path, Vec<Proposal>>::new();
        for (state, of_state) in states.iter().enumerate() {
            for edits in &of_state.modules {
                let proposal = Proposal {
                    state,
                    is_refused: of_state.is_refused,
                    edits,
                };
                by_module.entry(&edits.folder).or_default().push(proposal);
            }
        }
        let by_module: Vec<_> = by_module.into_values().collect();
        let agreements = parallel::map(by_module.len(), |at| agree(&by_module[at]));

        let mut diffs = BTreeMap::new();
        let mut left_out: Vec<Vec<_>> = states.iter().map(|_| Vec::new()).collect();
        for agreement in agreements {
            diffs.extend(agreement.diffs);
            for (state, edit) in agreement.left_out {
                left_out[state].push(edit);
            }
        }
        Self {
            diff: diffs.into_values().collect(),
            left_out,
        }
    }

    /// The diff, for `git apply` or `patch -p1` in the working folder. It is empty if there is no edit.
    pub fn diff(&self) -> &str {
        &self.diff
    }

    /// Turns the edits that this patch leaves out back into findings, in the report on the state at
    /// this position.
    pub fn amend(&self, state: usize, report: &mut Report) {
        let left_out = &self.left_out[state];
        let edits: BTreeSet<_> = left_out.iter().map(|edit| &edit.explanation.edit).collect();
        report.edits.retain(|edit| !edits.contains(edit));
        for LeftOut { explanation, why } in left_out {
            for finding in explanation.findings.iter().cloned() {
                report.findings.push(match why {
                    Some(why) => left_to_user(finding, why),
                    None => finding,
                });
            }
        }
    }
}

/// What a finding ends with if no patch makes its edit. The reason follows.
pub(crate) const CANNOT_EDIT: &str = "The patch cannot make this edit, because";

pub(crate) fn left_to_user(mut finding: Finding, why: &str) -> Finding {
    finding.message = format!("{}. {CANNOT_EDIT} {why}", finding.message);
    finding
}

#[derive(Default)]
struct Agreement<'e> {
    diffs: BTreeMap<String, String>,
    left_out: Vec<(usize, LeftOut<'e>)>,
}

impl<'e> Agreement<'e> {
    fn on_nothing(proposals: &[Proposal<'e>], why: Option<&'static str>) -> Self {
        let mut agreement = Self::default();
        for proposal in proposals {
            for explanation in proposal.edits.explanations() {
                agreement
                    .left_out
                    .push((proposal.state, LeftOut { explanation, why }));
            }
        }
        agreement
    }
}

fn agree<'e>(proposals: &[Proposal<'e>]) -> Agreement<'e> {
    let Some(first) = proposals.iter().find(|proposal| !proposal.is_refused) else {
        return Agreement::on_nothing(proposals, None);
    };
    let listed = |proposal: &Proposal<'e>| {
        proposal
            .edits
            .explained
            .iter()
            .map(|explanation| &explanation.edit)
    };
    let mut upgraded = proposals.iter().filter(|proposal| !proposal.is_refused);
    if !upgraded.all(|proposal| listed(proposal).eq(listed(first))) {
        return Agreement::on_nothing(proposals, Some(DISAGREEMENT));
    }

    let mut states_with_block = HashMap::<usize, usize>::default();
    let mut votes = HashMap::<(usize, &Addition), usize>::default();
    let of_all = proposals
        .iter()
        .flat_map(|proposal| &proposal.edits.additions);
    for (index, additions) in of_all {
        *states_with_block.entry(*index).or_default() += 1;
        for (addition, _) in additions {
            *votes.entry((*index, addition)).or_default() += 1;
        }
    }

    let mut agreement = Agreement::default();
    let mut structure = first.edits.structure.clone();
    let mut made = foldhash::HashSet::default();
    for proposal in proposals {
        if proposal.is_refused {
            agreement
                .left_out
                .extend(Agreement::on_nothing(&[*proposal], None).left_out);
            continue;
        }
        for (index, additions) in &proposal.edits.additions {
            for (addition, explanation) in additions {
                if votes[&(*index, addition)] < states_with_block[index] {
                    let left_out = LeftOut {
                        explanation,
                        why: Some(DISAGREEMENT),
                    };
                    agreement.left_out.push((proposal.state, left_out));
                } else if made.insert((*index, addition)) {
                    let own = &proposal.edits.structure;
                    structure
                        .blocks
                        .entry(*index)
                        .or_insert_with(|| own.blocks[index].clone());
                    structure
                        .secret_names
                        .extend(own.secret_names.iter().cloned());
                    addition.apply(&mut structure, *index);
                }
            }
        }
    }
    match files::diffs(&structure) {
        Some(diffs) => Agreement { diffs, ..agreement },
        None => Agreement::on_nothing(proposals, Some("the layout of the block is too unusual")),
    }
}
