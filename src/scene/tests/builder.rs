use super::*;
use crate::geometry::Sphere;
use crate::scene::{
    CameraSpec, Dielectric, Environment, Geometry, Light, Material, MaterialKind, ObjectSpec,
    Picture, SceneBuilder, Transform,
};
use crate::tools::bubbles::Recipe;

const CORNERS: [[f64; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn ice(geometry: Geometry) -> ObjectSpec {
    ObjectSpec::new(geometry).material("ice")
}

#[test]
fn the_builder_and_a_file_give_the_same_scene() {
    let cube = ice(Geometry::cuboid([2.0; 3])).rotate([0.0, 30.0, 0.0]).bubbles(Recipe::new(20));
    let sun = Light::Sun { direction: [1.0, -2.0, 0.0].into(), irradiance: [3.0; 3], angle: 1.0 };
    let mut builder = SceneBuilder::new();
    builder
        .light(sun)
        .material(Material::diffuse("matt", [0.5; 3]))
        .object(cube.copies([Transform::default(), Transform::at([5.0, 0.0, 0.0])]))
        .object(ObjectSpec::new(Geometry::Plane).material("matt"));
    let text = format!(
        "{MATT}{CUBE}rotate = [0, 30, 0]\nbubbles.count = 20\n\
         copies = [{{}}, {{ position = [5, 0, 0] }}]\n\
         [[objects]]\nshape = 'plane'\nmaterial = 'matt'\n\
         [[lights]]\ntype = 'sun'\ndirection = [1, -2, 0]\nirradiance = 3\nangle = 1"
    );
    assert_same(&builder.build(&()).unwrap(), &load(&text));
}

#[test]
fn a_mesh_from_memory_is_repaired() {
    let mut builder = SceneBuilder::new();
    builder.object(ice(Geometry::mesh(CORNERS, [[0, 1, 2], [0, 1, 3], [0, 3, 2]])));
    let scene = builder.build(&()).unwrap();
    assert_eq!(mesh(&scene.objects[0]).triangles.len(), 4);
    assert!(scene.warnings[0].contains("`ice-mesh` is open"));
}

#[test]
fn bad_values_from_memory_are_named_by_their_path() {
    let refusal = |change: &dyn Fn(&mut SceneBuilder) -> &mut SceneBuilder| {
        let mut builder = SceneBuilder::new();
        change(builder.object(ice(Geometry::Sphere { radius: 1.0 })));
        builder.build(&()).unwrap_err().to_string()
    };
    let ball = || ice(Geometry::Sphere { radius: 1.0 });
    let no_sphere = Sphere { centre: [0.0; 3], radius: f32::NAN };
    for (object, start) in [
        (ice(Geometry::mesh(CORNERS, [[0, 1, 4]])), "objects[1].triangles: index 4"),
        (ice(Geometry::mesh([[f64::NAN; 3]; 3], [[0, 1, 2]])), "objects[1].positions: NaN"),
        (ice(Geometry::spheres([no_sphere])), "objects[1].spheres[0]: "),
        (ice(Geometry::Sphere { radius: -1.0 }), "objects[1].radius: -1 is not"),
        (ball().material("icy"), "objects[1].material: unknown material `icy`: did you mean"),
        (ball().copies([Transform::at([f64::NAN; 3])]), "objects[1].copies[0].position: NaN"),
        (ball().bubbles(Recipe::new(usize::MAX)), "objects[1].bubbles: a count of"),
    ] {
        let message = refusal(&|builder| builder.object(object.clone()));
        assert!(message.starts_with(start), "{message}");
    }
    let void = Material::new("void", MaterialKind::Dielectric(Dielectric::clear(0.0, 0)));
    let short = Picture { width: 2, height: 2, pixels: vec![[1.0; 3]] };
    for (message, start) in [
        (refusal(&|it| it.material(void.clone())), "materials.void.ior: 0 is not"),
        (refusal(&|it| it.environment(Environment::map(short.clone()))), "environment.image: "),
        (refusal(&|it| it.camera(CameraSpec::new([1.0; 3], [1.0; 3]))), "camera.position: "),
        (refusal(&|it| it.size([0, 1])), "render.size: 0 is not"),
    ] {
        assert!(message.starts_with(start), "{message}");
    }
}
