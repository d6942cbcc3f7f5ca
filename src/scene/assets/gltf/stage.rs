//! The camera and the punctual lights of a glTF scene. Both face their node's -z.

use super::Gltf;
use super::nodes::PlacedNode;
use crate::error::Result;
use crate::math::Bounds;
use crate::scene::assets::material::peak;
use crate::scene::assets::model::ModelCamera;
use crate::scene::build::ranges::{FOV, POSITIVE};
use crate::scene::{CameraSpec, Light, Projection};
use ::gltf::json::extensions::scene::khr_lights_punctual::Type;
use ::gltf::json::validation::Checked::Valid;

/// glTF's lights are in lux and candela, and it leaves the exposure to the viewer. All lights are
/// scaled by one factor, the nearest to 1 that brings the irradiance on the model into this range.
const IRRADIANCE: [f64; 2] = [1.5, 4.0];

impl Gltf<'_> {
    /// The first camera, focused at the depth of the middle of `bounds`.
    pub fn camera(
        &self,
        nodes: &[PlacedNode],
        bounds: impl Fn() -> Bounds,
    ) -> Result<Option<ModelCamera>> {
        let usable = nodes.iter().filter(|it| it.transform.linear.determinant().is_normal());
        let mut cameras = usable.filter_map(|placed| Some((placed.node.camera?, placed.transform)));
        let Some((index, transform)) = cameras.next() else { return Ok(None) };
        let camera = self.get(&self.root.cameras, index, "camera")?;
        let (projection, aspect) = match (&camera.perspective, &camera.orthographic) {
            (Some(view), _) => {
                let fov = f64::from(view.yfov).to_degrees().clamp(FOV.least, FOV.most);
                (Projection::Perspective { fov }, view.aspect_ratio)
            }
            (None, Some(view)) => {
                let height = 2.0 * f64::from(view.ymag.abs());
                let height = height.clamp(POSITIVE.least, POSITIVE.most);
                (Projection::Orthographic { height }, Some((view.xmag / view.ymag).abs()))
            }
            (None, None) => return Err(self.error("a camera has no projection")),
        };
        let [_, up, back] = transform.linear.cols.map(|axis| axis.normalized());
        let position = transform.translation;
        let bounds = bounds();
        let depth = back.dot(position - bounds.centre()).max(0.1 * bounds.size().mag());
        let spec = CameraSpec::new(position, position - back * depth);
        Ok(Some(ModelCamera {
            spec: CameraSpec { up: Some(up), projection: Some(projection), ..spec },
            aspect: aspect.map(f64::from).filter(|aspect| (0.1..=10.0).contains(aspect)),
        }))
    }

    pub fn lights(&self, nodes: &[PlacedNode], bounds: impl Fn() -> Bounds) -> Result<Vec<Light>> {
        let defined = self.root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
        let (mut lights, mut total) = (Vec::new(), 0.0);
        for PlacedNode { node, transform, .. } in nodes {
            let used = node.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
            let Some(used) = used else { continue };
            let light = self.get(defined.map_or(&[], |it| &it.lights), used.light, "light")?;
            let power = light.color.map(|channel| (channel * light.intensity).max(0.0));
            if !peak(power).is_normal() {
                continue;
            }
            if light.type_ == Valid(Type::Directional) {
                let direction = -transform.linear.cols[2];
                lights.push(Light::Sun { direction, irradiance: power, angle: Light::SUN_ANGLE });
                total += f64::from(peak(power));
                continue;
            }
            let position = transform.translation;
            let distance = (position - bounds().centre()).mag().max(0.25 * bounds().size().mag());
            lights.push(match light.spot.as_ref().filter(|_| light.type_ == Valid(Type::Spot)) {
                Some(cone) => {
                    let [inner, outer] =
                        [cone.inner_cone_angle, cone.outer_cone_angle].map(f64::from);
                    let sharp = (1.0 - libm::cos(inner)) / (1.0 - libm::cos(outer)).max(1e-12);
                    Light::Spot {
                        position,
                        direction: -transform.linear.cols[2],
                        intensity: power,
                        angle: (2.0 * outer.to_degrees()).clamp(0.0, 179.0),
                        blend: (1.0 - sharp).clamp(0.0, 1.0),
                        radius: 0.0,
                    }
                }
                None => Light::Point { position, intensity: power },
            });
            total += f64::from(peak(power)) / (distance * distance);
        }
        let exposure = total.clamp(IRRADIANCE[0], IRRADIANCE[1]) / total;
        for light in &mut lights {
            let (Light::Point { intensity: power, .. }
            | Light::Spot { intensity: power, .. }
            | Light::Sun { irradiance: power, .. }) = light;
            *power = power.map(|channel| (f64::from(channel) * exposure) as f32);
        }
        Ok(lights)
    }
}
