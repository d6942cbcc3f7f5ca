//! What only the camera tells apart: the background, hidden objects, shadow catchers, and the named
//! objects that masks pick out. None of it changes how light travels.

use super::textures::TextureId;
use super::{World, WorldObject};
use crate::error::{Error, Result};
use crate::film::Channel;
use crate::math::{Rgb, Vector};
use crate::optics::{Colour, Material, Picture};
use crate::progress::Progress;
use crate::scene::{Background, Group, Object, Scene, Shape, spelling};
use crate::simd::{Float, Int, Lanes, Mask, Record};
use std::ops::Range;
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

/// A sphere whose index is lower than this holds a gas.
const GAS_IOR: f32 = 1.1;
/// The longest name of an object for which an EXR can hold a mask, in bytes.
const LONGEST_MASK_NAME: usize = 250;

/// The bits of an object's flags.
#[derive(Clone, Copy)]
pub enum Role {
    /// Camera rays pass it.
    Hidden = 1,
    Catcher = 2,
    /// It is bubbles, which scatter light and do not show the background.
    Bubbles = 4,
}

#[derive(Default)]
pub struct Compositing {
    groups: Vec<Group>,
    /// For each object, its [`Role`]s. Empty if there is no background, hidden object or catcher.
    roles: Vec<u32>,
    pub has_hidden: bool,
    pub has_catchers: bool,
    pub backdrop: Backdrop,
    /// The catchers and the lights alone, if there are any catchers and anything else.
    pub plate: Option<Box<World>>,
}

/// A [`Background`] that lanes can look up.
#[derive(Default)]
pub enum Backdrop {
    #[default]
    Sky,
    Transparent,
    Colour(Colour),
    Picture {
        picture: Arc<Picture>,
        /// For a panorama, whole turns about +y. A picture without them fills the view.
        rotation: Option<f32>,
    },
}

impl Backdrop {
    fn new(scene: &Scene) -> Self {
        match &scene.environment.background {
            Background::Sky => Self::Sky,
            Background::Transparent => Self::Transparent,
            Background::Colour(colour) => Self::Colour(*colour),
            Background::Picture(picture) => {
                let turns = (scene.environment.rotation / 360.0).fract() as f32;
                let rotation = (picture.width == 2 * picture.height).then_some(turns);
                Self::Picture { picture: picture.clone(), rotation }
            }
        }
    }

    /// Its radiance in a direction, unless it is the sky. `in_view` gives the place of that
    /// direction on a picture of some size that fills the view.
    #[inline(always)]
    pub fn toward<L: Lanes>(
        &self,
        direction: Vector<L>,
        in_view: impl FnOnce([u32; 2]) -> [Float<L>; 2],
    ) -> Rgb<L> {
        match *self {
            Self::Sky | Self::Transparent => 0.0.into(),
            Self::Colour(colour) => colour.into(),
            Self::Picture { ref picture, rotation } => {
                let size @ [width, height] = [picture.width, picture.height];
                let inside = |at: Float<L>, texels: u32| {
                    at.clamp(0.5 / texels as f32, 1.0 - 0.5 / texels as f32)
                };
                let [across, down] = match rotation {
                    Some(_) => direction.to_map(),
                    None => in_view(size),
                };
                let across = rotation.map_or(inside(across, width), |turns| across + turns);
                let texels = bytemuck::cast_slice(&picture.pixels);
                TextureId::broadcast(&[0, width, height]).read(texels, across, inside(down, height))
            }
        }
    }
}

impl Compositing {
    pub(super) fn new(scene: &Scene, progress: &dyn Progress) -> Result<Self> {
        let groups = scene.groups.clone();
        let has_hidden = groups.iter().any(|group| !group.visible);
        let has_catchers = groups.iter().any(|group| group.catcher);
        if !has_hidden && !has_catchers && scene.environment.background == Background::Sky {
            return Ok(Self { groups, ..Self::default() });
        }
        let flag = |role: Role, holds: bool| if holds { role as u32 } else { 0 };
        let mut roles: Vec<u32> = scene
            .objects
            .iter()
            .map(|object| flag(Role::Bubbles, is_bubbles(object, &scene.materials)))
            .collect();
        for group in &groups {
            let flags = flag(Role::Hidden, !group.visible) | flag(Role::Catcher, group.catcher);
            roles[group.objects.clone()].iter_mut().for_each(|role| *role |= flags);
        }
        let bare = has_catchers.then(|| catchers_and_lights(scene)).flatten();
        let plate = bare.map(|scene| World::build(scene, progress).map(Box::new)).transpose()?;
        Ok(Self { groups, roles, has_hidden, has_catchers, backdrop: Backdrop::new(scene), plate })
    }

    /// Whether there is a background, a hidden object or a catcher.
    #[inline(always)]
    pub fn is_used(&self) -> bool {
        !self.roles.is_empty() || self.hides_sky()
    }

    /// Whether something else is seen in place of the sky.
    #[inline(always)]
    pub fn hides_sky(&self) -> bool {
        !matches!(self.backdrop, Backdrop::Sky)
    }

    /// Compositing must be used.
    #[inline(always)]
    pub fn has_role<L: Lanes>(&self, object: Int<L>, role: Role) -> Mask<L> {
        object.look_up(&self.roles).has(role as u32)
    }

    /// The channels that a film needs in order to show this world.
    pub fn channels(&self) -> Vec<Channel> {
        let alpha = matches!(self.backdrop, Backdrop::Transparent).then_some(Channel::Alpha);
        let catching =
            self.has_catchers.then_some([Channel::Caught, Channel::Plate, Channel::Behind]);
        alpha.into_iter().chain(catching.into_iter().flatten()).collect()
    }

    pub(super) fn add_to(&self, hash: &mut Xxh3) {
        hash.update(bytemuck::cast_slice(&self.roles));
        match &self.backdrop {
            Backdrop::Sky => {}
            Backdrop::Transparent => hash.update(b"transparent"),
            Backdrop::Colour(colour) => hash.update(bytemuck::cast_slice(colour)),
            Backdrop::Picture { picture, rotation } => {
                hash.update(format!("{} {rotation:?}", picture.width).as_bytes());
                hash.update(bytemuck::cast_slice(&picture.pixels));
            }
        }
    }
}

fn is_bubbles(object: &Object, materials: &[Material]) -> bool {
    let is_gas = materials[object.material].dielectric().is_some_and(|inside| inside.ior < GAS_IOR);
    matches!(object.shape, Shape::Spheres(_)) && (object.host.is_some() || is_gas)
}

/// The scene without the objects whose effect the catchers show. `None` if it has none of those.
fn catchers_and_lights(scene: &Scene) -> Option<Scene> {
    let is_lamp = |object: &Object| scene.materials[object.material].radiance().is_some();
    let (mut objects, mut groups) = (Vec::new(), Vec::new());
    for group in &scene.groups {
        let (first, members) = (objects.len(), &scene.objects[group.objects.clone()]);
        for object in members.iter().filter(|object| group.catcher || is_lamp(object)) {
            let host = object.host.map(|host| host - group.objects.start + first);
            objects.push(Object { host, ..object.clone() });
        }
        groups.push(Group { objects: first..objects.len(), ..group.clone() });
    }
    (objects.len() < scene.objects.len()).then(|| scene.with_objects(objects, groups))
}

impl World {
    /// The objects that a mask covers: all that one object of the scene became, with its copies and
    /// its bubbles, or else the one that has this very name, such as `cube[2]`.
    pub(crate) fn masked(&self, name: &str) -> Option<Range<usize>> {
        let group = self.compositing.groups.iter().find(|group| group.name == name);
        let has_name = |object: &WorldObject| object.name == name;
        let single = || self.objects.iter().position(has_name).map(|index| index..index + 1);
        group.map(|group| group.objects.clone()).or_else(single)
    }

    /// Refuses a mask that names no object, or whose name an EXR could not hold.
    pub(crate) fn check_channels(&self, channels: &[Channel]) -> Result<()> {
        channels.iter().try_for_each(|channel| match channel {
            Channel::Mask(name) if self.masked(name).is_none() => {
                let names = self.compositing.groups.iter().map(|group| group.name.as_str());
                let advice = spelling::advice(name, names);
                Err(Error::Invalid(format!("there is no object `{name}` to mask: {advice}")))
            }
            Channel::Mask(name) if name.len() > LONGEST_MASK_NAME || name.contains('\0') => {
                Err(Error::Invalid(format!(
                    "an EXR cannot hold a mask of `{name}`: give the object a shorter name"
                )))
            }
            _ => Ok(()),
        })
    }
}
