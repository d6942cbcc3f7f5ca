use super::*;
use crate::error::Error;

#[track_caller]
fn assert_refused(text: &str, at_line: usize, words: &[&str]) {
    let Err(Error::File { line, message, .. }) = Scene::from_toml(text, Path::new(""), &()) else {
        panic!("not refused at a line:\n{text}")
    };
    assert_eq!(line, Some(at_line), "{message}");
    let shown = text.lines().nth(at_line - 1).unwrap_or_default();
    for word in words.iter().chain([&shown, &"help: "]) {
        assert!(message.contains(word), "no {word:?} in:\n{message}");
    }
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    assert_refused(&BALL.replace("radius", "raduis"), 3, &["did you mean `radius`"]);
    assert_refused(&BALL.replace("ice", "icee"), 4, &["did you mean `ice`"]);
    assert_refused(&BALL.replace("sphere", "Cylindre"), 2, &["did you mean `cylinder`"]);
    assert_refused("[enviroment]\nradiance = 1\n", 1, &["did you mean `environment`"]);
    assert_refused(
        &format!("{CUBE}bubbles = [\n{{ count = 1 }},\n{{ cuont = 1 }}]"),
        7,
        &["`count`"],
    );
}

#[test]
fn a_bad_value_shows_its_line() {
    assert_refused(&format!("[materials.m]\ntype = 'dielectric'\nior = 0\n{BALL}"), 3, &["index"]);
    assert_refused(&BALL.replace("= 1", "= -1"), 3, &["above zero"]);
    assert_refused(&BALL.replace("= 1", "= nan"), 3, &["above zero"]);
    assert_refused(&format!("{BALL}position = [1, 2, 3, 4]"), 5, &["3 values"]);
    assert_refused(&format!("{BALL}scale = [1, 0, 1]"), 5, &["zero"]);
    assert_refused(&format!("{CUBE}rounding = 1.5"), 5, &["at most 1"]);
    assert_refused(
        &format!("{BALL}[camera]\nposition = [0, 5, 0]\nup = [0, 1, 0]"),
        7,
        &["parallel"],
    );
    assert_refused("[[objects]]\nshape = 'mesh'\nfile = 'gone.obj'", 3, &["folder"]);
    assert_refused("[[objects]]\nshape = box", 2, &["quote"]);
    assert_refused("[[objects]]\nshape = 'lathe'\nprofile = []", 3, &["encloses nothing"]);
    assert_refused("", 1, &["no objects"]);
}

#[test]
fn keys_must_suit_their_table() {
    assert_refused(&format!("{CUBE}radius = 1"), 5, &["does not belong", "`size`"]);
    assert_refused(&format!("{MATT}ior = 1.5\n{BALL}"), 3, &["does not belong", "`diffuse`"]);
    assert_refused(&format!("{CUBE}[[objects]]\nshape = 'sphere'"), 5, &["missing key `radius`"]);
    assert_refused(&format!("{CUBE}rotate = [0, 0, 0]\nlook_at = [1, 0, 0]"), 6, &["together"]);
}

#[test]
fn bubbles_and_their_hosts_are_dielectrics() {
    let opaque = CUBE.replace("ice", "matt");
    assert_refused(
        &format!("{opaque}bubbles = {{ count = 1 }}\n{MATT}"),
        5,
        &["only a dielectric"],
    );
    assert_refused(
        &format!("{CUBE}bubbles = {{ count = 1, material = 'matt' }}\n{MATT}"),
        5,
        &["`matt`"],
    );
}

#[test]
fn a_sheet_holds_no_bubbles_and_a_thin_material_does_not_absorb() {
    let pane = "[[objects]]\nmaterial = 'glass'\nshape = 'rectangle'\nsize = 1\n";
    assert_refused(&format!("{pane}bubbles = {{ count = 1 }}"), 5, &["open sheet", "`depth`"]);
    let thin = "[materials.glass]\ntype = 'dielectric'\nthin = true\n";
    assert_refused(&format!("{thin}absorption = 1\n{pane}"), 4, &["does not belong", "`color`"]);
}

#[test]
fn a_bad_colour_or_backslash_says_how_to_write_it() {
    assert_refused(&format!("{MATT}color = '#12345'\n{BALL}"), 3, &["#rrggbb"]);
    assert_refused("[[objects]]\nfile = \"My\\Cup.obj\"", 2, &["single quotes"]);
}

#[test]
fn limits_are_summed_over_objects_and_copies() {
    assert_refused(&format!("[render]\nsize = [1000000, 1]\n{BALL}"), 2, &["32,768"]);
    assert_refused(&format!("{BALL}bubbles = {{ count = 1000000000000 }}"), 5, &["200,000,000"]);
    let pair = format!("{CUBE}copies = [{{}}, {{}}]\nbubbles = {{ count = 6e7 }}\n");
    assert_refused(&pair.repeat(2), 12, &["240000000 spheres", "200 million"]);
    assert_refused(&format!("{CUBE}scale = 1e12\nposition = [9, 0, 0]"), 1, &["1e12"]);
}

#[test]
fn a_later_version_is_refused_before_its_keys() {
    assert_refused("fog = 1\nversion = 2\n", 2, &["newer"]);
}

#[test]
fn no_truncation_of_a_scene_panics() {
    let text = format!("# naïve\r\n{MATT}{CUBE}name = 'é'\ncopies = [{{ scale = -1 }}]\n");
    let loaded = text
        .char_indices()
        .filter(|&(end, _)| Scene::from_toml(&text[..end], Path::new(""), &()).is_ok());
    assert!((1..10).contains(&loaded.count()));
}
