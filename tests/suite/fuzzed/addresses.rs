//! Five lines: a flag's value, and a module name, resource key, provider and dependency in a state.

use serde_json::json;
use statemig::{Options, Status, Target, upgrade};

pub fn check(text: &str) {
    let [flag, module, key, provider, dependency] = text.splitn(5, '\n').collect::<Vec<_>>()[..]
    else {
        return;
    };
    if let Ok(target) = flag.parse::<Target>() {
        assert_eq!(target.to_string().parse(), Ok(target));
    }
    let resource =
        json!({"primary": {"id": "1"}, "provider": provider, "depends_on": [dependency]});
    let state =
        json!({"version": 3, "modules": [{"path": ["root", module], "resources": {key: resource}}]}).to_string();

    let mut options = Options::default();
    options.renames.extend(flag.parse());
    options.forget.extend(flag.parse());
    options.providers.extend(flag.parse());
    if let Some(new) = upgrade(state.as_bytes(), &options)
        .ok()
        .and_then(|result| result.state)
    {
        // Whatever we write must hold only addresses that need nothing more.
        assert_eq!(
            upgrade(&new.to_vec(), &Options::default())
                .unwrap()
                .report
                .status,
            Status::Current
        );
    }
}
