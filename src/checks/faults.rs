//! The words for what is wrong in a flat map.

use crate::diagnostics::{Code, Diagnostic, Part, message};
use crate::schema::faults::{Fault, StoredCount};
use crate::schema::typing::Misfit;

/// The diagnostic for a fault that is more than a matter of spelling.
pub(crate) fn describe(fault: &Fault, path: &str) -> Option<Diagnostic> {
    let diagnostic = match fault {
        Fault::Counter { count, stored, .. } => counter_mismatch(stored, *count)?,
        Fault::Unknown { .. } => unknown_value(),
        Fault::Blank => Diagnostic::new(
            Code::BlankValue,
            "the provider expects a number or boolean here, but the stored value is \"\"; the upgrade makes it null",
        ),
    };
    Some(diagnostic.on(path))
}

fn counter_mismatch(stored: &StoredCount, count: usize) -> Option<Diagnostic> {
    let says = match stored {
        StoredCount::Agrees => return None,
        StoredCount::Missing => message!("no count is stored"),
        StoredCount::Count(stored) => message!("the stored count is {}", *stored),
        StoredCount::NotANumber => message!("the stored count is not a number"),
    };
    let message = message!(
        "{}, but the state holds {}. What it holds is kept; check this attribute in the next plan",
        says,
        Part::counted(count, "element")
    );
    Some(Diagnostic::new(Code::CounterMismatch, message))
}

pub(crate) fn unknown_value() -> Diagnostic {
    Diagnostic::new(
        Code::UnknownValue,
        "Terraform stored its placeholder for \"not known yet\" in place of the value. The upgrade makes it null; plan with a refresh to read the real one",
    )
}

pub(crate) fn does_not_fit(misfit: &Misfit) -> Diagnostic {
    let message = message!(
        "the provider expects a {} here, but the stored value is not one. \
         The object stays in the old flat form, with all its values; correct the value in the state file, and run again",
        &misfit.expected
    );
    Diagnostic::new(Code::ValueDoesNotFit, message).on(&*misfit.path)
}
