//! Adds to `sensitive_attributes`. Where they differ from what the schema gives, Terraform plans an update.

use crate::diagnostics::Routine;
use crate::json::Value;
use crate::path::AttributePath;
use crate::schema::typing::dynamic;
use crate::upgrade::instance::Instance;

/// The marks that the object needs and does not have.
pub(crate) fn run<'s>(instance: &mut Instance<'s>, value: &Value) -> Vec<Value<'s>> {
    let info = instance.info;
    let (paths, sets) = match (&info.plugin, &info.rules) {
        (Some(plugin), _) if instance.is_by_plugin => (&plugin.sensitive, &plugin.sets),
        (_, Some(rules)) => (&rules.sensitive, &rules.sets),
        _ => return Vec::new(),
    };
    let mut marks = Vec::new();
    for path in paths {
        let names: Vec<_> = path.names().collect();
        let around = sets.iter().filter(|set| path.is_within(set));
        let set_depth = around.map(|set| set.names().count()).min();
        Marker {
            names: &names,
            set_depth,
            marks: &mut marks,
        }
        .collect(value, 0, Vec::new());
    }
    let stored = instance.object.sensitive_paths();
    if !stored.is_empty() || marks.len() > 1 {
        let mut seen: foldhash::HashSet<_> = stored.iter().map(Value::owned).collect();
        marks.retain(|mark| seen.insert(mark.owned()));
    }
    if !marks.is_empty() {
        instance.log.routine.push(Routine::Marked);
    }
    marks
}

fn step<'p>(kind: &'static str, value: Value<'p>) -> Value<'p> {
    Value::object([("type", Value::string(kind)), ("value", value)])
}

/// Finds the marks for one sensitive path.
struct Marker<'m, 'p> {
    names: &'m [&'p str],
    /// How many of the names lead to the outermost set on the way.
    set_depth: Option<usize>,
    marks: &'m mut Vec<Value<'p>>,
}

impl<'p> Marker<'_, 'p> {
    /// Goes on from a block that `depth` names, and these steps, lead to.
    fn collect(&mut self, block: &Value, depth: usize, mut steps: Vec<Value<'p>>) {
        let name = self.names[depth];
        let depth = depth + 1;
        steps.push(step("get_attr", Value::string(name)));
        match block.get(name) {
            _ if depth == self.names.len() => self.marks.push(Value::List(steps)),
            // A mark cannot point into a set, so it covers a set that holds the block of the attribute.
            Value::List(items) if self.set_depth == Some(depth) => {
                let inner = AttributePath::of_steps(&self.names[depth..self.names.len() - 1]);
                if items.iter().any(|item| !inner.blocks_in(item).is_empty()) {
                    self.marks.push(Value::List(steps));
                }
            }
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    let mut steps = steps.clone();
                    steps.push(step(
                        "index",
                        dynamic(Value::Number(index.to_string().into())),
                    ));
                    self.collect(item, depth, steps);
                }
            }
            single @ Value::Object(_) => self.collect(single, depth, steps),
            _ => {}
        }
    }
}
