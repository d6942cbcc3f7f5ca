use super::*;
use crate::film::{Channel, Film, Look, ToneMap, Window};
use crate::optics::Picture;
use ::exr::prelude::{ReadChannels, ReadLayers};
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) const SIZE: [u32; 2] = [12, 8];

pub(crate) fn identity() -> Identity {
    let scene = Fingerprint(u64::MAX - 1);
    Identity { scene, size: SIZE, seed: 3, max_bounces: 9, photons: "off".into(), photon_map: None }
}

/// A film whose every sample is a hash of its pixel and index.
pub(crate) fn film(window: Window, samples: Range<u32>) -> Film {
    let mut film = Film::new(SIZE, window, samples.start).unwrap().with_guides();
    let pixels = window.rows().flat_map(|y| window.columns().map(move |x| (x, y)));
    let sum = |key: [u32; 3]| -> f64 {
        let hash = |index| xxh3_64(format!("{key:?} {index}").as_bytes());
        samples.clone().map(|index| hash(index) as f64 / u64::MAX as f64).sum()
    };
    for (sums, (x, y)) in film.radiance.iter_mut().zip(pixels) {
        *sums = [0, 1, 2].map(|channel| sum([x, y, channel]));
    }
    film.samples = samples;
    for (channel, means) in Channel::GUIDES.iter().zip([[0.25, 0.5, 1.0], [0.0, -1.0, 0.125]]) {
        for (component, mean) in means.into_iter().enumerate() {
            film.write_means((channel, component), 0, &vec![mean; window.area()]);
        }
    }
    film
}

/// The means of every channel.
pub(crate) fn means(film: &Film) -> Vec<Option<Vec<f32>>> {
    Channel::FIXED.iter().map(|channel| film.means(channel)).collect()
}

pub(crate) fn save(path: &Path, film: &Film, identity: &Identity) {
    let exr = Exr { film, identity: Some(identity), denoised: None };
    write_atomically(path, |out| exr.write(out, &())).unwrap();
}

fn load(path: &Path) -> crate::error::Result<Film> {
    Part::open(path)?.load(&())
}

const CROP: Window = Window { x: 5, y: 2, width: 4, height: 3 };

#[test]
fn an_exr_reads_back_to_the_same_means_guides_and_label() {
    let folder = tempfile::tempdir().unwrap();
    let (path, film) = (folder.path().join("a.exr"), film(CROP, 4..11));
    save(&path, &film, &identity());
    let part = Part::open(&path).unwrap();
    assert_eq!((&part.identity, part.window, &part.samples), (&identity(), CROP, &(4..11)));
    let read = part.load(&()).unwrap();
    assert_eq!(means(&read), means(&film));
    assert_eq!(read.means(&Channel::Normal).unwrap()[3..6], [0.0, -1.0, 0.125]);
}

#[test]
fn a_denoised_exr_shows_the_clean_picture_and_resumes_from_the_noisy_one() {
    let folder = tempfile::tempdir().unwrap();
    let (path, film) = (folder.path().join("a.exr"), film(CROP, 0..3));
    let picture = Picture { width: 4, height: 3, pixels: vec![[1.0, 2.0, 3.0]; 12] };
    let clean = Denoised { picture, alpha: None };
    let exr = Exr { film: &film, identity: Some(&identity()), denoised: Some(&clean) };
    write_atomically(&path, |out| exr.write(out, &())).unwrap();
    assert_eq!(load(&path).unwrap().picture(), film.picture());

    let reader = ::exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader.first_valid_layer().all_attributes().from_file(&path).unwrap();
    assert_eq!(image.attributes.display_window.size, (12, 8).into());
    assert_eq!(image.layer_data.attributes.layer_position, (5, 2).into());
    let red = image.layer_data.channel_data.list.iter().find(|channel| channel.name.eq("R"));
    assert!(red.unwrap().sample_data.values_as_f32().eq([1.0; 12]));
}

#[test]
fn an_exr_cut_off_anywhere_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.exr");
    save(&path, &film(CROP, 0..2), &identity());
    let bytes = fs::read(&path).unwrap();
    for length in 0..bytes.len() {
        fs::write(&path, &bytes[..length]).unwrap();
        let said = load(&path).unwrap_err().to_string();
        assert!(said.contains("cut.exr") && said.contains("cut off"), "{length}: {said}");
    }
}

#[test]
fn an_exr_with_any_one_bit_flipped_is_refused_or_gives_the_same_part() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.exr");
    save(&path, &film(CROP, 0..2), &identity());
    let bytes = fs::read(&path).unwrap();
    let read = || Part::open(&path).and_then(|part| Ok((part.load(&())?, part.identity)));
    let whole = read().unwrap();
    for (at, bit) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
        let mut changed = bytes.clone();
        changed[at] ^= bit;
        fs::write(&path, changed).unwrap();
        assert!(read().ok().is_none_or(|read| read == whole), "bit {bit} of byte {at}");
    }
}

#[test]
fn images_say_which_colour_space_they_hold() {
    let (film, mut png, mut exr) = (film(CROP, 0..1), Vec::new(), io::Cursor::new(Vec::new()));
    write_png(&film.picture(), Look::default(), &mut png).unwrap();
    assert!(::png::Decoder::new(io::Cursor::new(png)).read_info().unwrap().info().srgb.is_some());

    Exr { film: &film, identity: None, denoised: None }.write(&mut exr, &()).unwrap();
    let meta = ::exr::meta::MetaData::read_from_buffered(&exr.get_ref()[..], true).unwrap();
    let primaries = meta.headers[0].shared_attributes.chromaticities.unwrap();
    assert_eq!([primaries.red, primaries.white], [(0.64, 0.33).into(), (0.3127, 0.329).into()]);
}

#[test]
fn a_library_that_is_there_but_will_not_load_gives_the_loaders_reason() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [b'x'; 200]).unwrap();
    let said = denoise::Api::find(Some(file.path().into()), "unused").err().unwrap();
    assert!(!cfg!(target_os = "linux") || said.contains("invalid ELF header"), "{said}");
}

#[test]
fn a_png_holds_the_picture_from_the_top_left() {
    let pixels = vec![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];
    let (picture, mut file) = (Picture { width: 2, height: 2, pixels }, Vec::new());
    write_png(&picture, Look { exposure: 0.0, tone_map: ToneMap::Srgb }, &mut file).unwrap();
    let image = image::load_from_memory(&file).unwrap().into_rgb8();
    assert_eq!([image[(1, 0)].0, image[(0, 1)].0], [[0, 255, 0], [0, 0, 255]]);
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "old").unwrap();
    let outcome = write_atomically(&path, |out| {
        out.write_all(&vec![0; 3 << 20])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(outcome.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_cancelled_write_keeps_the_old_file_or_finishes_the_new_one_as_asked() {
    struct Stopped;
    impl crate::progress::Progress for Stopped {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "old").unwrap();
    for (on_cancel, kept) in
        [(OnCancel::Abandon(&Stopped), b"old"), (OnCancel::Finish(&Stopped), b"new")]
    {
        let outcome = write_cancellably(&path, on_cancel, |out| out.write_all(b"new"));
        assert_eq!(outcome.is_ok(), kept == b"new");
        assert_eq!(fs::read(&path).unwrap(), kept);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_new_file_has_the_permissions_of_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, plain] = ["ours", "plain"].map(|name| folder.path().join(name));
    write_atomically(&ours, |_| Ok(())).unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(ours.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_counts_as_the_input_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    write_atomically(&link, |out| out.write_all(b"new")).unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert!(check_not_an_input(&link, &[file]).is_err());
}

#[test]
fn a_file_that_is_yet_to_be_made_is_known_by_any_way_to_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("below")).unwrap();
    let [direct, roundabout] = ["new", "below/../new"].map(|name| folder.path().join(name));
    assert!(check_not_an_input(&roundabout, &[direct]).is_err());
}

#[cfg(unix)]
#[test]
fn links_to_a_file_that_is_not_there_yet_are_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let [file, inner, outer] = ["file", "inner", "outer"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("file", &inner).unwrap();
    std::os::unix::fs::symlink("inner", &outer).unwrap();
    write_atomically(&outer, |out| out.write_all(b"new")).unwrap();
    assert!(outer.is_symlink() && inner.is_symlink() && fs::read(&file).unwrap() == b"new");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_cannot_be_synced_is_no_failure() {
    let unsyncable = fs::File::open("/dev/null").unwrap();
    assert!(unsyncable.sync_all().is_err() && atomic::sync_if_supported(&unsyncable).is_ok());
}

#[test]
fn a_folder_and_a_file_in_a_missing_folder_are_not_writable() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["", "new/", "missing/a.png"] {
        assert!(check_writable(&folder.path().join(name)).is_err(), "{name}");
    }
    check_writable(&folder.path().join("a.png")).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn denoising_flattens_noise_and_keeps_its_mean() {
    let film = film(Window::whole(SIZE), 0..8);
    let error = |picture: Picture| -> f32 {
        picture.pixels.as_flattened().iter().map(|value| (value - 0.5).powi(2)).sum()
    };
    let clean = Denoiser::load().unwrap().denoise(&film, &()).unwrap();
    assert!(error(clean.picture) < error(film.picture()) / 2.0);
}
