use super::*;
use crate::error::Result;
use crate::film::{Film, Window};
use crate::output::tests::{SIZE, film, identity, means, save};
use crate::output::{Fingerprint, Identity, Part};
use std::ops::Range;
use std::path::PathBuf;
use tempfile::TempDir;

const WHOLE: [u32; 4] = [0, 0, 12, 8];

fn window([x, y, width, height]: [u32; 4]) -> Window {
    Window { x, y, width, height }
}

/// Saves the parts as 0.exr, 1.exr and so on.
fn saved(parts: &[([u32; 4], Range<u32>)]) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..parts.len()).map(|n| folder.path().join(format!("{n}.exr"))).collect();
    for (path, (crop, samples)) in paths.iter().zip(parts) {
        save(path, &film(window(*crop), samples.clone()), &identity());
    }
    (folder, paths)
}

fn merged(parts: &[([u32; 4], Range<u32>)]) -> Result<(Film, Vec<String>)> {
    let (folder, paths) = saved(parts);
    let merge = Merge::plan(&paths)?;
    let folder = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    Ok((merge.run(&())?, merge.gaps().iter().map(|gap| gap.replace(&folder, "")).collect()))
}

#[test]
fn crops_merge_to_the_bits_of_the_whole() {
    let parts = [([0, 0, 5, 8], 0..7), ([5, 0, 7, 3], 0..7), ([5, 3, 7, 5], 0..7)];
    let (sum, gaps) = merged(&parts).unwrap();
    let whole = film(Window::whole(SIZE), 0..7);
    assert_eq!((means(&sum), gaps), (means(&whole), vec![]));
}

#[test]
fn a_mix_of_crops_and_sample_ranges_is_weighed_in_any_order() {
    let mut parts =
        [([0, 0, 5, 8], 3..20), (WHOLE, 0..3), ([5, 0, 7, 8], 9..20), ([5, 0, 7, 8], 3..9)];
    let (sum, gaps) = merged(&parts).unwrap();
    assert_eq!((sum.samples(), gaps), (0..20, vec![]));
    let whole = film(Window::whole(SIZE), 0..20);
    let mut pairs = sum.radiance.as_flattened().iter().zip(whole.radiance.as_flattened());
    assert!(pairs.all(|(ours, right)| (ours / right - 1.0).abs() < 1e-7));
    parts.reverse();
    assert_eq!(merged(&parts).unwrap().0, sum);
}

#[test]
fn sample_ranges_of_one_crop_merge_to_that_crop() {
    let (sum, gaps) = merged(&[([2, 1, 3, 4], 2..4), ([2, 1, 3, 4], 4..5)]).unwrap();
    assert_eq!((sum.window(), sum.samples(), gaps), (window([2, 1, 3, 4]), 2..5, vec![]));
}

#[test]
fn an_overlap_is_refused_with_both_files_and_what_they_share() {
    let said = merged(&[([0, 0, 6, 8], 0..5), ([4, 2, 8, 6], 3..9)]).unwrap_err().to_string();
    for mention in ["0.exr", "1.exr", "3..5", "4,2,2,6"] {
        assert!(said.contains(mention), "{said}");
    }
}

#[test]
fn a_lost_crop_at_the_edge_is_one_gap_with_its_neighbours() {
    let (_, gaps) = merged(&[([0, 0, 5, 3], 0..4), ([0, 3, 5, 5], 0..4)]).unwrap();
    assert_eq!(gaps, ["samples 0..4 of the crop 5,0,7,8 are missing, next to 0.exr, 1.exr"]);
}

#[test]
fn lost_samples_are_a_gap_and_do_not_darken_their_pixels() {
    let (sum, gaps) = merged(&[([0, 0, 12, 4], 0..8), ([0, 4, 12, 4], 0..2)]).unwrap();
    assert_eq!(gaps, ["samples 2..8 of the crop 0,4,12,4 are missing, next to 0.exr, 1.exr"]);
    assert_eq!(sum.picture().pixels[48..], film(window([0, 4, 12, 4]), 0..2).picture().pixels);
}

#[test]
fn each_mismatch_is_named_by_merge_and_by_resume() {
    let changes = [
        ("scene", Identity { scene: Fingerprint(1), ..identity() }),
        ("--size", Identity { size: [12, 9], ..identity() }),
        ("--seed", Identity { seed: 4, ..identity() }),
        ("--max-bounces", Identity { max_bounces: 1, ..identity() }),
        ("--photons", Identity { photons: "auto".into(), ..identity() }),
    ];
    let (_folder, paths) = saved(&[(WHOLE, 0..2), (WHOLE, 2..4)]);
    let first = Part::open(&paths[0]).unwrap();
    for (name, changed) in changes {
        save(&paths[1], &film(window(WHOLE), 2..4), &changed);
        let said = Merge::plan(&paths).unwrap_err().to_string();
        assert!(said.contains(name) && said.contains("0.exr") && said.contains("1.exr"), "{said}");
        let said = check_resumable(&first, &changed, first.window, 0).unwrap_err().to_string();
        assert!(said.contains(name), "{said}");
    }
}

#[test]
fn resuming_needs_the_same_crop_and_first_sample() {
    let (_folder, paths) = saved(&[(WHOLE, 2..4)]);
    let part = Part::open(&paths[0]).unwrap();
    let fits = |crop, first| check_resumable(&part, &identity(), window(crop), first).is_ok();
    assert_eq!([fits(WHOLE, 2), fits(WHOLE, 0), fits([0, 0, 12, 7], 2)], [true, false, false]);
}
