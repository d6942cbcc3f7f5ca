//! OpenEXR pictures: colour or luminance, in any layer, with any window and primaries.

use super::{Decoded, Image, check_size};
use crate::optics::Picture;
use exr::meta::MetaData;
use exr::meta::attribute::{Chromaticities, IntegerBounds};
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use std::io::{BufRead, Seek};
use ultraviolet::{Mat3, Vec3};

/// The x and y of the red, green, blue and white of Rec. 709, which sRGB shares.
const REC_709: [[f32; 2]; 4] = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], [0.3127, 0.329]];
/// From CIE XYZ to the cone responses of the Bradford chromatic adaptation (Lam 1985), by rows.
const BRADFORD: [[f32; 3]; 3] =
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];

/// Which of a file's two rectangles becomes the picture.
#[derive(Clone, Copy)]
pub enum Extent {
    /// The whole image, which is black wherever the file has no data.
    DisplayWindow,
    DataWindow,
}

pub fn read(mut file: impl BufRead + Seek, extent: Extent) -> Decoded<Image> {
    let headers = MetaData::read_from_buffered(&mut file, false)?.headers;
    file.rewind()?;
    for header in &headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let colour = |header| channel_names(header).map(|names| (header, names));
    let (header, [red, green, blue, alpha]) = headers.iter().find_map(colour).ok_or(
        "it has neither R, G and B channels nor a single channel of luminance, in any layer",
    )?;
    let data = IntegerBounds::new(header.own_attributes.layer_position, header.layer_size);
    let IntegerBounds { position, size } = match extent {
        Extent::DisplayWindow => header.shared_attributes.display_window,
        Extent::DataWindow => data,
    };
    check_size(size.width(), size.height())?;
    let has = |name: &str| header.channels.list.iter().any(|channel| channel.name.eq(name));
    let (is_grey, has_alpha) = (!has(&green), has(&alpha));
    let shift = [data.position.x(), data.position.y()].map(i64::from);
    let shift = [shift[0] - i64::from(position.x()), shift[1] - i64::from(position.y())];

    let blank = move |_, _: &_| {
        (vec![[0.0; 3]; size.area()], vec![0.0; if has_alpha { size.area() } else { 0 }])
    };
    type Planes = (Vec<[f32; 3]>, Vec<f32>);
    let set = move |planes: &mut Planes, at: Vec2<usize>, (r, g, b, a): (f32, f32, f32, f32)| {
        let (x, y) = ((at.x() as i64 + shift[0]) as usize, (at.y() as i64 + shift[1]) as usize);
        if x < size.width() && y < size.height() {
            planes.0[y * size.width() + x] = if is_grey { [r; 3] } else { [r, g, b] };
            planes.1.get_mut(y * size.width() + x).into_iter().for_each(|alpha| *alpha = a);
        }
    };
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level();
    let image = (channels.specific_channels().required(red.as_str()))
        .optional(green.as_str(), 0.0)
        .optional(blue.as_str(), 0.0)
        .optional(alpha.as_str(), 1.0)
        .collect_pixels(blank, set)
        .first_valid_layer()
        .all_attributes()
        .from_buffered(file)?;
    let (mut pixels, alpha) = image.layer_data.channel_data.pixels;
    if let Some(matrix) = header.shared_attributes.chromaticities.and_then(to_rec_709)
        && !is_grey
    {
        pixels.iter_mut().for_each(|pixel| *pixel = (matrix * Vec3::from(*pixel)).into());
    }
    let picture = Picture { width: size.width() as u32, height: size.height() as u32, pixels };
    Ok(Image::new(picture, alpha))
}

/// The names of a part's red (or luminance), green, blue and alpha. Of several layers, it takes the
/// unnamed one, or else the one that renderers call the combined or beauty pass.
fn channel_names(header: &Header) -> Option<[String; 4]> {
    let names: Vec<String> = header.channels.list.iter().map(|it| it.name.to_string()).collect();
    let layers = |channels: &[&str]| {
        let layers = names.iter().filter_map(|name| name.strip_suffix(channels[0]));
        let has_all =
            |layer: &&str| channels.iter().all(|it| names.contains(&format!("{layer}{it}")));
        let rank = |layer: &&str| {
            let is_main = ["combined", "beauty", "rgb"].map(|it| layer.to_lowercase().contains(it));
            (!layer.is_empty(), !is_main.contains(&true))
        };
        layers.filter(|it| it.is_empty() || it.ends_with('.')).filter(has_all).min_by_key(rank)
    };
    let named = |layer: &str, channels: [&str; 4]| channels.map(|it| format!("{layer}{it}"));
    // Grey is read with names for green and blue that no channel has.
    let colour = layers(&["R", "G", "B"]).map(|layer| named(layer, ["R", "G", "B", "A"]));
    let luminance = || layers(&["Y"]).map(|layer| named(layer, ["Y", "?G", "?B", "A"]));
    let only = || (names.len() == 1).then(|| named(&names[0], ["", "?G", "?B", "?A"]));
    colour.or_else(luminance).or_else(only)
}

/// The matrix from a file's RGB to ours, unless they are the same or the file's make no sense.
fn to_rec_709(given: Chromaticities) -> Option<Mat3> {
    let given = [given.red, given.green, given.blue, given.white].map(|it| [it.x(), it.y()]);
    let mut pairs = given.as_flattened().iter().zip(REC_709.as_flattened());
    if pairs.all(|(a, b)| (a - b).abs() < 1e-3) {
        return None;
    }
    let to_cones = Mat3::from(BRADFORD).transposed();
    // From RGB to cone responses, scaled so that white gives ones.
    let adapted = |chromaticities: [[f32; 2]; 4]| {
        let [red, green, blue, white] = chromaticities.map(|[x, y]| Vec3::new(x, y, 1.0 - x - y));
        let primaries = Mat3::new(red, green, blue);
        let to_xyz = primaries * Mat3::from_nonuniform_scale(primaries.inversed() * white);
        Mat3::from_nonuniform_scale(Vec3::one() / (to_cones * white)) * to_cones * to_xyz
    };
    let matrix = adapted(REC_709).inversed() * adapted(given);
    matrix.as_slice().iter().all(|entry| entry.is_finite()).then_some(matrix)
}
