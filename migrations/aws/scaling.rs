//! Releases from 1.0 to 1.39 stored -1 for a step of a scaling policy that has no bound. Since then -1 is a bound.

use crate::diagnostics::Exposure;
use crate::json::Value;
use crate::provider::settling::Settling;

const STEPS: &str = "step_scaling_policy_configuration.0.step_adjustment";
const LOWER: &str = "metric_interval_lower_bound";
const UPPER: &str = "metric_interval_upper_bound";

/// Empties each -1 that AWS would not have taken as a bound. An upper bound lies above its lower
/// one, and where a lower bound is negative, some step has none.
pub(super) fn clear_bounds(policy: &mut Settling) {
    let steps = policy.get(STEPS).items();
    let has_open_step = steps.iter().any(|step| step.get(LOWER).is_blank());
    let mut unset = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let lower = bound(step, LOWER);
        if lower == Some(-1.0) && !has_open_step {
            unset.push(format!("{STEPS}.{index}.{LOWER}"));
        }
        if bound(step, UPPER) == Some(-1.0) && lower.is_some_and(|lower| lower > -1.0) {
            unset.push(format!("{STEPS}.{index}.{UPPER}"));
        }
    }
    for path in unset {
        policy.replace(&path, Value::string(""), Exposure::Constant);
    }
}

fn bound(step: &Value, name: &str) -> Option<f64> {
    step.get(name).scalar()?.parse().ok()
}
