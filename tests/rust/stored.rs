//! Breaks a valid stored state, one field at a time.

use crate::cases::Target;
use serde_json::Value;

/// JSON Merge Patch: objects merge, and null removes.
pub fn patched(mut value: Value, patch: &Value) -> Value {
    let (Some(fields), Some(changes)) = (value.as_object_mut(), patch.as_object()) else {
        return patch.clone();
    };
    for (key, change) in changes {
        let old = fields.remove(key).unwrap_or_default();
        if !change.is_null() {
            fields.insert(key.clone(), patched(old, change));
        }
    }
    value
}

#[track_caller]
pub fn assert_refusals(target: &dyn Target, valid: &Value, rows: &[(Value, &str)]) {
    target.restore(valid).unwrap();
    for (patch, wanted) in rows {
        let refusal =
            target.restore(&patched(valid.clone(), patch)).err().unwrap_or("valid".into());
        assert!(refusal.starts_with(wanted), "{patch}: expected {wanted}, got {refusal}");
    }
}
