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
            "\"\" stands for a number or boolean; the upgrade makes it null",
        ),
    };
    Some(diagnostic.on(path))
}

fn counter_mismatch(stored: &StoredCount, count: usize) -> Option<Diagnostic> {
    let says = match stored {
        StoredCount::Agrees => return None,
        StoredCount::Missing => message!("there is no counter"),
        StoredCount::Count(stored) => message!("the counter says {}", *stored),
        StoredCount::NotANumber => message!("the counter is not a count"),
    };
    let message = message!(
        "{}, but the state holds {}; the upgrade goes by the elements",
        says,
        Part::counted(count, "element")
    );
    Some(Diagnostic::new(Code::CounterMismatch, message))
}

pub(crate) fn unknown_value() -> Diagnostic {
    Diagnostic::new(
        Code::UnknownValue,
        "the value was never stored, only the placeholder for \"not known yet\"; it is null until a refresh",
    )
}

pub(crate) fn does_not_fit(misfit: &Misfit) -> Diagnostic {
    let message = message!(
        "the provider expects a {} here, but the stored value is not one. \
         The upgrade leaves the object flat and whole; correct the value in the file",
        &misfit.expected
    );
    Diagnostic::new(Code::ValueDoesNotFit, message).on(&*misfit.path)
}
