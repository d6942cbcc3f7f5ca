//! The built-in materials. `docs/materials.md` has the sources, and marks the estimates.

use crate::optics::{Colour, Dielectric};

/// A liquid gives way to glass and to ice, as water does.
const fn drink(ior: f32, absorption: Colour) -> Dielectric {
    Dielectric { absorption, ..Dielectric::clear(ior, Dielectric::WATER.priority) }
}

/// `scattering` is the reduced coefficient, with which scattering is isotropic.
const fn cloudy(ior: f32, absorption: Colour, scattering: Colour) -> Dielectric {
    Dielectric { scattering, ..drink(ior, absorption) }
}

const fn dispersive(ior: f32, abbe: f32) -> Dielectric {
    Dielectric { abbe: Some(abbe), ..Dielectric::clear(ior, Dielectric::GLASS.priority) }
}

/// Coefficients are per centimetre.
const BUILT_IN: [(&str, Dielectric); 17] = [
    ("air", Dielectric::AIR),
    ("glass", Dielectric::GLASS),
    ("ice", Dielectric::ICE),
    ("water", Dielectric::WATER),
    // Narasimhan et al. 2006.
    ("beer", drink(1.34, [0.0616, 0.140, 0.350])),
    ("cola", drink(1.35, [1.00, 1.65, 2.47])),
    ("red-wine", drink(1.345, [1.16, 2.52, 2.94])),
    ("white-wine", drink(1.345, [0.108, 0.119, 0.240])),
    ("apple-juice", drink(1.35, [0.130, 0.237, 0.522])),
    ("cranberry-juice", drink(1.35, [0.394, 0.942, 1.24])),
    // Jensen et al. 2001.
    ("milk", cloudy(1.35, [0.011, 0.024, 0.14], [25.5, 32.1, 37.7])),
    ("skim-milk", cloudy(1.35, [0.014, 0.025, 0.142], [7.0, 12.2, 19.0])),
    // Put together from measurements of other things.
    ("orange-juice", cloudy(1.347, [0.015, 0.15, 2.7], [2.28, 2.40, 3.27])),
    ("whisky", drink(1.355, [0.08, 0.28, 1.0])),
    // Schott's LLF1 and SF11, and Peter 1923.
    ("lead-crystal", dispersive(1.548, 45.8)),
    ("flint", dispersive(1.785, 25.8)),
    ("diamond", dispersive(2.417, 55.3)),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|entry| entry.0)
}

impl Dielectric {
    /// The built-in material of this name, such as `beer` or `red-wine`, for a scene whose unit of
    /// length is so many `centimetres`. A space or an underscore may stand for the hyphen.
    pub fn built_in(name: &str, centimetres: f32) -> Option<Self> {
        let name = name.replace([' ', '_'], "-").replace("whiskey", "whisky");
        let optics = BUILT_IN.iter().find(|entry| entry.0 == name)?.1;
        let [absorption, scattering] =
            [optics.absorption, optics.scattering].map(|colour| colour.map(|it| it * centimetres));
        Some(Self { absorption, scattering, ..optics })
    }
}
