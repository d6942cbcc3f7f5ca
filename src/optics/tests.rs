use super::*;
use crate::math::Vector;
use crate::sampling::chi_square::{excess, numbers};
use crate::simd::{Float, Mask, One, Record};

type V = Vector<One>;

/// A surface with normal +z, seen `degrees` off it, whose shading normal leans by `lean`.
fn side(degrees: f32, lean: f32) -> ShadingGeometry<One> {
    let view = [degrees.to_radians().sin(), 0.0, degrees.to_radians().cos()];
    ShadingGeometry::new(
        view.into(),
        [0.0, 0.0, 1.0].into(),
        V::from([-lean, lean / 2.0, 1.0]).normalized(),
    )
}

/// Each spreading model from several sides, and whether it must keep all the light.
fn for_each_blend(check: impl Fn(&str, FresnelBlend<One>, bool)) {
    for (degrees, lean) in [(10.0, 0.0), (55.0, 0.3), (80.0, 0.0), (75.0, 0.5)] {
        let (geometry, f) = (side(degrees, lean), Float::splat);
        let name = |model| format!("{model} at {degrees} degrees, leaning {lean}");
        check(
            &name("rough glass"),
            FresnelBlend::dielectric(geometry, f(0.5), f(1.5), f(0.0)),
            true,
        );
        check(
            &name("rough glass from inside"),
            FresnelBlend::dielectric(geometry, f(0.4), f(1.0 / 1.5), f(0.0)),
            true,
        );
        check(&name("frost"), FresnelBlend::dielectric(geometry, f(0.6), f(1.5), f(0.5)), true);
        check(
            &name("frost from inside"),
            FresnelBlend::dielectric(geometry, f(0.6), f(1.0 / 1.5), f(1.0)),
            true,
        );
        check(&name("silver"), FresnelBlend::metal(geometry, f(0.3), 1.0.into()), true);
        check(
            &name("white paint"),
            FresnelBlend::glossy(geometry, f(0.3), f(1.5), 1.0.into()),
            false,
        );
    }
}

fn misfit(bsdf: &impl Bsdf<One>) -> f64 {
    excess(|[lobe, u, v]| bsdf.sample(lobe, [u, v]).direction, |d| bsdf.eval(d).pdf)
}

/// The albedo from the weights of samples, and again from values over pdfs.
fn albedos(bsdf: &impl Bsdf<One>) -> [f32; 2] {
    numbers().take(20_000).fold([0.0; 2], |[weights, values], [lobe, u, v]| {
        let sample = bsdf.sample(lobe, [u, v]);
        let BsdfEval { value, pdf } = bsdf.eval(sample.direction);
        [weights + sample.weight.x.get() / 2e4, values + (value.x / pdf).max(0.0).get() / 2e4]
    })
}

#[test]
fn each_model_draws_directions_with_its_stated_pdf() {
    assert!(misfit(&Lambert { geometry: side(40.0, 0.6), colour: 0.5.into() }) < 4.0);
    for_each_blend(|name, blend, _| assert!(misfit(&blend) < 4.5, "{name}: {}", misfit(&blend)));
}

#[test]
fn a_lambertian_base_gets_about_all_that_its_coat_does_not_reflect() {
    for (degrees, alpha) in [(0.0, 0.0), (30.0, 0.5), (60.0, 0.25), (80.0, 0.1)] {
        let paint = FresnelBlend::glossy(side(degrees, 0.0), alpha.into(), 1.5.into(), 1.0.into());
        let plastic = paint.with_lambertian_base(Mask::splat(true), 1.0.into());
        let [weights, values] = albedos(&plastic);
        assert!((0.97..1.005).contains(&weights), "{degrees}: {weights}");
        assert!(alpha == 0.0 || (weights - values).abs() < 0.005, "{weights} and {values}");
    }
}

#[test]
fn white_surfaces_lose_no_light_and_none_gains_any() {
    let matt = albedos(&Lambert { geometry: side(70.0, 0.6), colour: 1.0.into() });
    assert!(matt.iter().all(|albedo| (albedo - 1.0).abs() < 1e-3), "{matt:?}");
    for_each_blend(|name, blend, lossless| {
        let [weights, values] = albedos(&blend);
        let right =
            if lossless { (weights - 1.0).abs() < 0.005 } else { (0.6..1.0).contains(&weights) };
        assert!(right && (weights - values).abs() < 0.005, "{name}: {weights} and {values}");
    });
}

#[test]
fn a_leaning_normal_sends_no_light_to_the_wrong_side() {
    for [lobe, degrees, lean] in numbers().take(5000) {
        let geometry = side(degrees.get() * 89.9, lean.get() * 2.0 - 1.0);
        let sample =
            SmoothDielectric { geometry, eta: (1.0 / 1.31).into() }.sample(lobe, [lobe; 2]);
        assert_eq!(sample.direction.z.get() < 0.0, sample.transmitted.any());
    }
}

#[test]
fn reflectance_has_its_textbook_values() {
    let glass = |cos: f32, eta: f32| Fresnel::<One>::new(cos.into(), eta.into()).reflectance.get();
    assert!((glass(1.0, 1.5) - 0.04).abs() < 1e-6);
    // At Brewster's angle only one polarisation is reflected, by ((n^2 - 1) / (n^2 + 1))^2.
    assert!((glass(1.5f32.atan().cos(), 1.5) - (1.25f32 / 3.25).powi(2) / 2.0).abs() < 1e-6);
    assert_eq!([glass(0.7, 1.0 / 1.5), glass(0.0, 1.5), glass(0.0, 1.0)], [1.0; 3]);
}

#[test]
fn a_bubble_deflects_a_ray_as_in_the_theory_of_the_rainbow() {
    for (eta, offset) in [(1.333f32, 0.86f32), (1.0 / 1.31, 0.7), (1.5, 0.99)] {
        let (incident, refracted) = (offset.asin(), (offset / eta).asin());
        let (ray, normal) = (V::from([1.0, 0.0, 0.0]), V::from([-incident.cos(), offset, 0.0]));
        let reflectance = Fresnel::<One>::new(incident.cos().into(), eta.into()).reflectance.get();
        let mut shares = [0.0f32; 3];
        for step in 0..4000 {
            let number = Float::splat((step as f32 + 0.5) / 4000.0);
            let out = through_bubble(ray, normal, eta.into(), number, Mask::splat(true));
            let chords = out.bounces.get() as f32 - 1.0;
            let pi = std::f32::consts::PI;
            let turned = 2.0 * (incident - chords * refracted) + (chords - 1.0) * pi;
            assert!((out.direction - [turned.cos(), -turned.sin(), 0.0]).length().get() < 1e-3);
            assert!((out.direction.dot(out.normal).get() - incident.cos()).abs() < 1e-3);
            if let Some(share) = shares.get_mut(chords as usize) {
                *share += 1.0 / 4000.0;
            }
        }
        let passing = (1.0 - reflectance).powi(2);
        let due = [reflectance, passing, passing * reflectance];
        assert!(
            shares.iter().zip(due).all(|(share, due)| (share - due).abs() < 1e-3),
            "{shares:?}"
        );
    }
}

#[test]
fn the_winner_is_the_best_ranked_medium_with_a_count() {
    let mut table = MediaTable::default();
    let all: Vec<u32> = (0..RANKS).map(|rank| table.push(rank, &Dielectric::GLASS)).collect();
    all.iter().for_each(|&upper| {
        all[upper as usize..].iter().for_each(|&lower| table.overlap(upper, lower))
    });
    let (mut media, mut counts) = (Media::<One>::zeroed(), [0; RANKS as usize]);
    for [which, way, _] in numbers().take(20_000) {
        let rank = [0, 5, 31, 32, 33, 63][(which.get() * 6.0) as usize];
        let entering = counts[rank] == 0 || (counts[rank] < 15 && way.get() < 0.4);
        counts[rank] += if entering { 1 } else { -1 };
        let wrapped;
        (media, wrapped) = media.cross(&table, all[rank].into(), Mask::splat(entering));
        let due = counts.iter().position(|&count| count > 0).map_or(0, |rank| all[rank]);
        assert!(media.winner.get() == due && !wrapped.any());
    }
    assert!(Media::<One>::zeroed().cross(&table, all[40].into(), Mask::splat(false)).1.any());
}

#[test]
fn the_phase_function_of_a_sphere_is_where_its_rays_go() {
    for eta in [1.0 / 1.31, 1.31, 1.5] {
        let (mut traced, mut due) = ([0.0; 8], [0.0; 8]);
        let band = |cos: f32| ((cos + 1.0) * 4.0).min(7.0) as usize;
        for [area, number, _] in numbers().take(40_000) {
            let normal = V::new(-(1.0 - area).sqrt(), area.sqrt(), 0.0);
            let out = through_bubble(
                [1.0, 0.0, 0.0].into(),
                normal,
                eta.into(),
                number,
                Mask::splat(true),
            );
            traced[band(out.direction.x.get())] += 1.0 / 40_000.0;
        }
        for [cos, number, _] in numbers().take(400_000) {
            let cos = cos * 2.0 - 1.0;
            let glints = sphere_glints(cos, eta.into(), number, |_| 1.0.into());
            let phase = glints.spots[0].0 + glints.spots[1].0 + glints.rest;
            due[band(cos.get())] += phase.x.get() * 4.0 * std::f32::consts::PI / 400_000.0;
        }
        assert!((due.iter().sum::<f32>() - 1.0).abs() < 0.02, "{due:?}");
        assert!(
            traced.iter().zip(due).all(|(traced, due)| (traced - due).abs() < 0.003 + 0.04 * due),
            "{traced:?}, {due:?}"
        );
    }
}

#[test]
fn a_rough_thin_sheet_draws_with_its_pdf_and_loses_no_light() {
    let lobe = FresnelBlend::lossless(side(50.0, 0.2), 0.3.into(), 0.4.into());
    let sheet = ThinSheet { lobe, reflectance: 0.3.into(), colour: 1.0.into() };
    assert!(misfit(&sheet) < 4.5, "{}", misfit(&sheet));
    assert!(albedos(&sheet).iter().all(|albedo| (albedo - 1.0).abs() < 0.005));
}
