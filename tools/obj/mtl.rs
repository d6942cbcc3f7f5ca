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
    for statement in statements(&text::read(path)?, 1) {
        let (keyword, arguments) = statement.split();
        let keyword = keyword.to_ascii_lowercase();
        let here = |why| Error::at_line(path, statement.line, why);
        if keyword == "newmtl" {
            definitions.push((name(arguments).to_owned(), Definition::default()));
        } else if let Some((_, Definition { record, warnings })) = definitions.last_mut() {
            let warning = match keyword.as_str() {
                _ if words(arguments).next().is_none() => None,
                "map_kd" => set_texture(record, name(arguments), path).map_err(here)?,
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
        "ns" => record.exponent = Some(scalar()?),
        "ni" => record.ior = Some(scalar()?),
        "d" => record.opacity = Some(scalar()?.clamp(0.0, 1.0)),
        // Exporters disagree on which way `Tr` runs, so `d` wins wherever it stands.
        "tr" => _ = record.opacity.get_or_insert(1.0 - scalar()?.clamp(0.0, 1.0)),
        "illum" => record.illumination = Some(scalar()? as u32),
        _ => {}
    }
    Ok(())
}

fn finite(word: &str) -> Result<f32, String> {
    Ok(text::within_limit("value", number(word)?)? as f32)
}

/// `map_Kd [options] file`. Returns a warning if one is due.
fn set_texture(
    record: &mut MtlRecord,
    arguments: &str,
    library: &Path,
) -> Result<Option<String>, String> {
    let (tiling, file) = texture_options(arguments)?;
    (record.diffuse_map, record.diffuse_tiling) = (locate(library, file), tiling);
    Ok(record.diffuse_map.is_none().then(|| format!("the texture {} is missing", quoted(file))))
}

/// What `-s` and `-o` say, and the name that follows all the options.
fn texture_options(mut arguments: &str) -> Result<(Tiling, &str), String> {
    let mut tiling = Tiling::default();
    loop {
        let (option, rest) = first_word(arguments);
        let most = match option {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => 1,
            _ => return Ok((tiling, arguments.trim())),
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
                _ => {}
            }
            arguments = rest;
        }
    }
}
