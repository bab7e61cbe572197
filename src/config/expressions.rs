//! What an expression is, by its form alone.

use hcl_edit::Decorate;
use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::template::Element;
use hcl_edit::visit::{Visit, visit_traversal};

/// The expression inside parentheses, or inside the `"${...}"` that 0.11 needed around it.
pub(crate) fn bare(expression: &Expression) -> &Expression {
    match expression {
        Expression::Parenthesis(parenthesis) => bare(parenthesis.inner()),
        Expression::StringTemplate(template) => match template.as_single_element() {
            Some(Element::Interpolation(interpolation)) => bare(&interpolation.expr),
            _ => expression,
        },
        _ => expression,
    }
}

/// A name that stands alone. The parser takes that of the provider `null` for the keyword.
fn word(expression: &Expression) -> Option<&str> {
    match expression {
        Expression::Variable(name) => Some(name.as_str()),
        Expression::Null(_) => Some("null"),
        _ => None,
    }
}

/// The names at the start of a reference: `aws_vpc`, `main` and `id` of `aws_vpc.main.id`.
pub(crate) fn leading_names(traversal: &Traversal) -> impl Iterator<Item = &str> {
    let first = word(&traversal.expr);
    let others = traversal
        .operators
        .iter()
        .map_while(|operator| match operator.value() {
            TraversalOperator::GetAttr(name) => Some(name.as_str()),
            _ => None,
        });
    first
        .into_iter()
        .chain(others.filter(move |_| first.is_some()))
}

/// A name that is written as a reference or, as in 0.11, in quotes: `aws.west` or `"aws.west"`.
pub(crate) fn dotted_name(expression: &Expression) -> Option<String> {
    match bare(expression) {
        Expression::String(text) => Some(text.value().clone()),
        Expression::Traversal(traversal) => {
            Some(leading_names(traversal).collect::<Vec<_>>().join("."))
        }
        other => word(other).map(str::to_owned),
    }
}

pub(crate) fn key_name(key: &ObjectKey) -> Option<String> {
    match key {
        ObjectKey::Ident(name) => Some(name.as_str().to_owned()),
        ObjectKey::Expression(expression) => dotted_name(expression),
    }
}

/// The member of an object that is written out.
pub(crate) fn member<'e>(object: &'e Expression, name: &str) -> Option<&'e Expression> {
    let mut members = object.as_object()?.iter();
    let (_, value) = members.find(|(key, _)| key_name(key).as_deref() == Some(name))?;
    Some(value.expr())
}

/// Whether an object or a list that is written out has a comment between its members.
pub(crate) fn has_comments(collection: &Expression) -> bool {
    let mut gaps = Vec::new();
    let mut decors = Vec::new();
    match bare(collection) {
        Expression::Object(object) => {
            gaps.push(object.trailing());
            for (key, value) in object {
                decors.extend([key.decor(), value.expr().decor()]);
            }
        }
        Expression::Array(array) => {
            gaps.push(array.trailing());
            decors.extend(array.iter().map(Decorate::decor));
        }
        _ => {}
    }
    for decor in decors {
        gaps.extend(decor.prefix());
        gaps.extend(decor.suffix());
    }
    gaps.iter().any(|gap| !gap.trim().is_empty())
}

/// Visits each reference in an expression.
pub(crate) fn each_reference(expression: &Expression, visit: &mut dyn FnMut(&Traversal)) {
    struct References<'v>(&'v mut dyn FnMut(&Traversal));

    impl Visit for References<'_> {
        fn visit_traversal(&mut self, traversal: &Traversal) {
            if word(&traversal.expr).is_some() {
                (self.0)(traversal);
            }
            visit_traversal(self, traversal);
        }
    }
    References(visit).visit_expr(expression);
}

/// Whether it is the same in every run: it refers to nothing but `count.index`.
pub(crate) fn is_constant(expression: &Expression) -> bool {
    let mut is_constant = !matches!(bare(expression), Expression::FuncCall(_));
    each_reference(expression, &mut |reference| {
        is_constant &= leading_names(reference).eq(["count", "index"]);
    });
    is_constant
}

/// Visits each string in quotes that can be the expression's value, or an element of it.
pub(crate) fn each_result<'e>(expression: &'e Expression, visit: &mut dyn FnMut(&'e Expression)) {
    match bare(expression) {
        string @ Expression::String(_) => visit(string),
        Expression::Array(elements) => {
            for element in elements {
                each_result(element, visit);
            }
        }
        Expression::Conditional(conditional) => {
            each_result(&conditional.true_expr, visit);
            each_result(&conditional.false_expr, visit);
        }
        Expression::Traversal(indexed) => each_result(&indexed.expr, visit),
        _ => {}
    }
}
