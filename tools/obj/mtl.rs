//! Parsing an MTL file.

use super::libraries::locate;
use super::statement::{first_word, name, statements, words};
use super::{MtlRecord, Tiling};
use crate::error::{Error, Result};
use crate::tools::text::{self, number, quoted};
use std::path::Path;

/// CIE XYZ to linear sRGB (IEC 61966-2-1), by rows.
const RGB_FROM_XYZ: [[f32; 3]; 3] =
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];

/// A `newmtl` block, with the warnings that are due if a face uses it.
#[derive(Default)]
pub struct Definition {
    pub record: MtlRecord,
    pub warnings: Vec<String>,
}

/// The named blocks of a file, in order.
pub fn read(path: &Path) -> Result<Vec<(String, Definition)>> {
    let mut definitions = Vec::new();
    let text = text::read(path)?;
    let mut comments = text::lines(&text).take_while(|line| line.starts_with('#'));
    let from_blender = comments.any(|line| line.contains("Blender"));
    for statement in statements(&text, 1) {
        let (keyword, arguments) = statement.split();
        let keyword = keyword.to_ascii_lowercase();
        let here = |why| Error::at_line(path, statement.line, why);
        if keyword == "newmtl" {
            let record = MtlRecord { from_blender, ..MtlRecord::default() };
            definitions
                .push((name(arguments).to_owned(), Definition { record, warnings: Vec::new() }));
        } else if let Some((_, Definition { record, warnings })) = definitions.last_mut() {
            let warning = match keyword.as_str() {
                _ if words(arguments).next().is_none() => None,
                "map_ns" if !from_blender => None,
                "map_kd" | "map_d" | "map_ke" | "map_pr" | "map_ns" | "map_bump" | "bump"
                | "norm" => set_texture(record, &keyword, name(arguments), path).map_err(here)?,
                "kd" | "ks" | "ke" | "tf" if first_word(arguments).0 == "spectral" => {
                    Some("skipped a spectral colour; give it as r g b".into())
                }
                _ => set(record, &keyword, arguments).map(|()| None).map_err(here)?,
            };
            warnings.extend(warning.map(|why| here(why).to_string()));
        }
    }
    Ok(definitions)
}

fn set(record: &mut MtlRecord, keyword: &str, arguments: &str) -> Result<(), String> {
    let values = || words(arguments).filter(|&word| word != "-halo" && word != "xyz").map(finite);
    let scalar = || values().next().unwrap_or_else(|| Err("a number is missing".into()));
    let colour = || {
        let colour = match values().collect::<Result<Vec<_>, _>>()?[..] {
            [grey] => [grey; 3],
            [r, g, b] | [r, g, b, _] => [r, g, b],
            _ => return Err("a colour needs one number or three".to_owned()),
        };
        let mix = |row: [f32; 3]| (0..3).map(|i| row[i] * colour[i]).sum::<f32>().max(0.0);
        Ok(if first_word(arguments).0 == "xyz" { RGB_FROM_XYZ.map(mix) } else { colour })
    };
    match keyword {
        "kd" => record.diffuse = Some(colour()?),
        "ks" => record.specular = Some(colour()?),
        "ke" => record.emission = Some(colour()?),
        "tf" => record.filter = Some(colour()?),
        // These only refine a material, so a fault in one is no error.
        "ka" => record.ambient = colour().ok(),
        "pr" => record.roughness = scalar().ok(),
        "pm" => record.metallic = scalar().ok(),
        "ns" => record.exponent = Some(scalar()?),
        "ni" => record.ior = Some(scalar()?),
        "d" => record.opacity = Some(scalar()?.clamp(0.0, 1.0)),
        // Exporters disagree on which way `Tr` runs, so `d` wins wherever it stands.
        "tr" if scalar()? >= 1.0 => {}
        "tr" => _ = record.opacity.get_or_insert(1.0 - scalar()?.clamp(0.0, 1.0)),
        "illum" => record.illumination = Some(scalar()? as u32),
        _ => {}
    }
    Ok(())
}

fn finite(word: &str) -> Result<f32, String> {
    Ok(text::within_limit("value", number(word)?)? as f32)
}

/// `KEYWORD [options] file`. Returns a warning if one is due.
fn set_texture(
    record: &mut MtlRecord,
    keyword: &str,
    arguments: &str,
    library: &Path,
) -> Result<Option<String>, String> {
    let (tiling, strength, file) = texture_options(arguments)?;
    if keyword == "map_kd" || record.diffuse_map.is_none() {
        record.diffuse_tiling = tiling;
    }
    let map = match keyword {
        "map_kd" => &mut record.diffuse_map,
        "map_d" => &mut record.opacity_map,
        "map_ke" => &mut record.emission_map,
        "map_pr" | "map_ns" => &mut record.roughness_map,
        _ => {
            record.bump_strength = strength;
            &mut record.bump_map
        }
    };
    *map = locate(library, file);
    Ok(map.is_none().then(|| format!("the texture {} is missing", quoted(file))))
}

/// What `-s` and `-o` say, what `-bm` says, and the name that follows all the options.
fn texture_options(mut arguments: &str) -> Result<(Tiling, Option<f32>, &str), String> {
    let (mut tiling, mut strength) = (Tiling::default(), None);
    loop {
        let (option, rest) = first_word(arguments);
        let most = match option {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => 1,
            _ => return Ok((tiling, strength, arguments.trim())),
        };
        arguments = rest;
        for taken in 0..most {
            let (value, rest) = first_word(arguments);
            if taken > 0 && value.parse::<f64>().is_err() {
                break;
            }
            match (option, taken) {
                ("-o", 0 | 1) => tiling.offset[taken] = finite(value)?,
                ("-s", 0 | 1) => tiling.scale[taken] = finite(value)?,
                ("-bm", _) => strength = finite(value).ok(),
                _ => {}
            }
            arguments = rest;
        }
    }
}
