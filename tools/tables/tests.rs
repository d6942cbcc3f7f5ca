use super::{SphereFormat, read_rays, read_spheres, write_hits, write_spheres};
use crate::error::{Error, Result};
use crate::geometry::{Sphere, SphereList};
use crate::tools::text::mutants;
use std::path::Path;
use ultraviolet::DVec3;

fn with_file<T>(name: &str, bytes: impl AsRef<[u8]>, read: impl Fn(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name))
}

fn spheres(name: &str, bytes: impl AsRef<[u8]>) -> Result<SphereList> {
    with_file(name, bytes, |path| read_spheres(path, &mut Vec::new(), &()))
}

fn rows(list: &SphereList) -> &[[f32; 4]] {
    bytemuck::cast_slice(&list.spheres)
}

/// A file as NumPy's description of the format lays it out.
fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn csv_is_read_as_people_save_it() {
    for text in [
        "0.5,0,4,1.5\n-2,1,0,3",
        "\u{feff}\"X\",\"Y\",\"Z\",\"Radius\"\r\n0.5, 0, 4, 1.5E+00\r\n,,,\r\n-2,1,0,3\r\n",
        "sep=;\nx;y;z;r\n0,5;0;4;1,500\n−2;1;0;3\n",
        "x,y,z,r\n\"0,5\",0,4,\"1,5\"\n-2,1,0,3\n",
        "Run 3 2024\n\nid,R,x,y,z,note\n7,1.5,0.5,0,4,\"two\nlines\"\n8,3,-2,1,0\n",
        "Bubbles by x y z r\n# z y x radius\n 4  0\t0.5 1.5\n# between\n0 1 -2 3 \n",
        "x (mm)\tname\ty (mm)\tz (mm)\tr (mm)\r0,5\t\t0\t4\t1,5\r-2\ta b\t1\t0\t3\r",
        "x,y,z,r\nmm,mm,mm,mm\n0.5,0,4,1.5\n-2,1,0,3\n",
        "x,y,z,r,g,b,radius\n0.5,0,4,9,9,9,1.5\n-2,1,0,9,9,9,3\n",
        "# r x y z\n1.5,0.5,0,4\n3,-2,1,0\n",
        "# columns: x, y, z, r\n0.5 0 4 1.5\n-2 1 0 3\n",
        "# order is z y x r in mm\n4 0 0.5 1.5\n0 1 -2 3\n",
        "My cloud,,,,\n,0.5,0,4,1.5\n,-2,1,0,3\n",
        "0,5\t\t0\t4\t1,5\n-2\t1\t0\t3\n",
    ] {
        let list = spheres("list.csv", text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(rows(&list), [[0.5, 0.0, 4.0, 1.5], [-2.0, 1.0, 0.0, 3.0]], "{text:?}");
    }
}

#[test]
fn bad_and_ambiguous_rows_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("x,y,z,radius\r\n0,0,0,1\r\n\r\n3,0,0,-0.5", 4, "radius -0.5"),
        ("x,y,z,radius\rnan,nan,nan,nan", 2, "x NaN is not finite"),
        ("0,0,oops,1\n0,0,0,1", 1, "z \"oops\""),
        ("0,0,1\n0,0,0,1", 1, "3 values"),
        ("7,0,0,0,1", 1, "add a header"),
        ("x,y,z,r\n0,5,0,4,1,5", 2, "decimal commas"),
        ("x,y,z,r\n0,0,0,1\n#N/A,0,0,1", 3, "#N/A"),
        ("x y z r id\n0 0 1 7", 2, "4 values"),
        ("x,y,z,diameter\n0,0,0,1", 1, "must name"),
        ("x_mm,y_mm,z_mm,r_um\n0,0,0,1", 1, "same unit"),
        ("0,5;0;0;1\n1.234;0;0;1", 2, "thousands"),
        ("0\t1,234\t0\t1", 1, "thousands"),
        ("0;1.234,5;0;1", 1, "thousands"),
        (&"1,".repeat(40_000), 1, "a row of its own"),
        ("id,x,y,z,r\n#1,0,0,0,1\n2,3,0,0,1", 2, "a name or a comment"),
        ("Pos X\tPos Y\tPos Z\tRadius\n0\t0\t0\t1", 1, "must name"),
        ("2e12,0,0,1", 1, "limit"),
        ("0,0,0,1e-60", 1, "too small"),
    ] {
        let error = spheres("list.csv", text).unwrap_err().to_string();
        assert!(error.contains(&format!("list.csv:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn quoted_line_ends_and_line_numbers_carry_across_blocks() {
    let text = "x,y,z,r,note\r\n".to_owned() + &"1,2,3,4,\"a\r\nb\r\nc\"\r\n".repeat(30_000);
    assert_eq!(spheres("list.csv", &text).unwrap().spheres.len(), 30_000);
    let error = spheres("list.csv", text + "1,2,3,0").unwrap_err();
    assert!(matches!(error, Error::File { line: Some(90_002), .. }), "{error}");
}

#[test]
fn a_row_of_totals_is_skipped_with_a_warning() {
    for text in [
        "name,x,y,z,r\nsummit,0,0,0,1\nsum 7,3,0,0,1\nGrand Total:,3,0,0,2\n",
        "x;y;z;r\n0;0;0;1\n3;0;0;1\nSUMME;;;2\nMittelwert;;;1\n",
    ] {
        let (list, warnings) = with_file("sums.csv", text, |path| {
            let mut warnings = Vec::new();
            (read_spheres(path, &mut warnings, &()).unwrap(), warnings)
        });
        assert_eq!(rows(&list), [[0.0, 0.0, 0.0, 1.0], [3.0, 0.0, 0.0, 1.0]]);
        assert!(matches!(&warnings[..], [one] if one.contains("sums.csv:4: skipped")));
    }
}

#[test]
fn a_far_list_keeps_its_precision() {
    let list = spheres("far.csv", "50000000.25,0,0,0.5\n50000001.75,0,0,0.5").unwrap();
    assert_eq!(list.origin, DVec3::new(50_000_001.0, 0.0, 0.0));
    assert_eq!(rows(&list), [[-0.75, 0.0, 0.0, 0.5], [0.75, 0.0, 0.0, 0.5]]);
}

#[test]
fn npy_is_read_in_any_type_and_order() {
    let by_row = || 1..=20_000i16;
    let by_column =
        (1..=4).flat_map(|column| (0..5000).map(move |row| f64::from(4 * row + column)));
    let expected: Vec<_> = by_row().map(f32::from).collect();
    for (descr, fortran, data) in [
        ("'<f4'", "False", by_row().flat_map(|n| f32::from(n).to_le_bytes()).collect::<Vec<_>>()),
        ("'<i8'", "False", by_row().flat_map(|n| i64::from(n).to_le_bytes()).collect()),
        ("'>u2'", "False", by_row().flat_map(i16::to_be_bytes).collect()),
        ("'>f8'", "True", by_column.flat_map(f64::to_be_bytes).collect()),
    ] {
        let list = spheres("list.NPY", npy(descr, fortran, "(5000, 4)", &data)).unwrap();
        assert!(rows(&list).as_flattened() == expected, "{descr}");
    }
}

#[test]
fn bad_arrays_are_refused_from_their_header() {
    for (descr, shape, cause) in [
        ("'<f4'", "(1000000000000, 4)", "limit of 200 million"),
        ("'<f4'", "(18446744073709551615, 4)", "limit"),
        ("'<f4'", "(100000000, 4)", "holds 2 of its 100000000 rows"),
        ("'<f4'", "(4, 2)", "(4, 2), not (n, 4)"),
        ("'<c8'", "(1, 4)", "plain array"),
        ("[('x', '<f4')]", "(8,)", "plain array"),
        ("'<f4'", "(2, 4)", "row 1 (index 0): radius 0"),
    ] {
        let error = spheres("a.npy", npy(descr, "False", shape, &[0; 32])).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn both_formats_read_back_to_the_same_bits() {
    for (origin, offset) in [(0.0, 0.0), (0.0, 100.0), (0.1, 0.0), (5e7, 0.0)] {
        let sphere = |n: u16| {
            let share = f32::from(n) / 9001.0;
            Sphere { centre: [offset + share, -share * share, 0.3], radius: share / 700.0 }
        };
        let list = SphereList {
            origin: DVec3::broadcast(origin),
            spheres: (1..9000).map(sphere).collect(),
        };
        let [csv, npy] = ["list.csv", "list.npy"].map(|name| {
            let mut bytes = Vec::new();
            write_spheres(&list, SphereFormat::of(name.as_ref()).unwrap(), &mut bytes).unwrap();
            spheres(name, bytes).unwrap()
        });
        assert!(csv == npy && csv.spheres.len() == list.spheres.len());
        assert!(origin + f64::from(offset) > 0.0 || csv == list);
        for (before, after) in list.spheres.iter().zip(&csv.spheres) {
            assert!((list.centre(before) - csv.centre(after)).mag() < 2e-7);
            assert_eq!(before.radius, after.radius);
        }
    }
}

#[test]
fn rays_are_recentred_before_they_are_rounded() {
    let ray = [5e7 + 0.25, 1.0, 2.0, 0.5, 0.0, 0.0, 3.0, f64::INFINITY];
    let file = npy("'<f8'", "False", "(1, 8)", ray.map(f64::to_le_bytes).as_flattened());
    let rays = with_file("rays.npy", file, |path| read_rays(path, DVec3::new(5e7, 1.0, 1.0)));
    assert_eq!(rays.unwrap(), [[0.25, 0.0, 1.0, 0.5, 0.0, 0.0, 3.0, f32::INFINITY]]);
}

#[test]
fn hits_are_a_structured_array() {
    let mut bytes = Vec::new();
    write_hits(
        [(1.0, 7), (f32::INFINITY, u32::MAX)].into_iter(),
        None::<std::iter::Empty<_>>,
        &mut bytes,
    )
    .unwrap();
    let file = npyz::NpyFile::new(bytes.as_slice()).unwrap();
    let fields = npyz::DType::parse("[('distance', '<f4'), ('primitive', '<u4')]").unwrap();
    assert_eq!((file.shape(), file.dtype()), (&[2][..], fields));
    assert_eq!(file.into_inner(), b"\0\0\x80\x3f\x07\0\0\0\0\0\x80\x7f\xff\xff\xff\xff");
}

#[test]
fn damaged_files_give_sound_spheres_or_an_error() {
    let array = npy("'<f4'", "False", "(3, 4)", &1.5f32.to_le_bytes().repeat(12));
    for (name, sample) in [
        ("list.csv", "Title\nid;x;y;z;r\n\"a\";0,5;0;4;1,5\r\nb;-2;1e3;0;3\n".as_bytes()),
        ("list.txt", b"# cloud\n0.5 0 4 1.5\n-2\t1 0 3\n"),
        ("list.npy", &array),
    ] {
        let lists: Vec<_> =
            mutants::of(sample, 1000).flat_map(|bytes| spheres(name, bytes)).collect();
        assert!((20..900).contains(&lists.len()), "{name}: {}", lists.len());
        for row in lists.iter().flat_map(rows) {
            assert!(row.iter().all(|value| value.is_finite()) && row[3] > 0.0);
        }
    }
}
