//! Serde's errors in the words of a scene's author.

use super::spelling;

/// Rewords serde's "FAULT, expected WANTED".
pub fn fault_and_cure(message: &str) -> (String, String) {
    let (fault, wanted) = message.rsplit_once(", expected ").unzip();
    let fault = fault.unwrap_or(message);
    (reworded(fault), cure(fault, wanted))
}

fn reworded(fault: &str) -> String {
    if fault.starts_with("invalid type") {
        "wrong kind of value".into()
    } else if fault.starts_with("invalid length") {
        "wrong number of values".into()
    } else {
        fault.replacen(" field `", " key `", 1).replacen(" variant `", " name `", 1)
    }
}

fn cure(fault: &str, wanted: Option<&str>) -> String {
    let quoted = |text| str::split(text, '`').skip(1).step_by(2);
    match wanted {
        Some(wanted) if fault.starts_with("unknown ") => {
            spelling::advice(quoted(fault).next().unwrap_or_default(), quoted(wanted))
        }
        Some("u64") => "write a whole number, 0 or more".into(),
        Some("a sequence") => "write a list: [1, 2, 3] for numbers, [[name]] above tables".into(),
        Some(wanted) => format!("write {wanted}"),
        None if fault.starts_with("missing field") => "add that key to this table".into(),
        None => "compare it with a scene from `frazil new`".into(),
    }
}
