//! Triangulating a polygon in the plane: by ear clipping (Meisters 1975), or if it is large by a
//! constrained Delaunay triangulation (Chew 1989).

use earcut::Earcut;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// Ear clipping takes up to quadratic time, which starts to show at about this many corners.
const MOST_CLIPPED: usize = 20_000;

/// Triangles that cover a polygon, as indices of its corners. They are all wound one way. Repeated
/// and collinear corners may be left out, and so may parts of an outline that crosses itself.
pub fn triangulate(corners: &[[f64; 2]]) -> Vec<[usize; 3]> {
    let large = (corners.len() > MOST_CLIPPED).then(|| delaunay(corners));
    large.flatten().unwrap_or_else(|| {
        let mut ears = Vec::new();
        Earcut::new().earcut(corners.iter().copied(), &[], &mut ears);
        ears.as_chunks().0.to_vec()
    })
}

/// None if the outline touches or crosses itself.
fn delaunay(corners: &[[f64; 2]]) -> Option<Vec<[usize; 3]>> {
    let next = |corner: usize| corners[(corner + 1) % corners.len()];
    let kept: Vec<usize> = (0..corners.len()).filter(|&at| corners[at] != next(at)).collect();
    let points = kept.iter().map(|&at| Point2::from(corners[at])).collect();
    let sides = (0..kept.len()).map(|from| [from, (from + 1) % kept.len()]).collect();
    let mut crosses = false;
    let mesh =
        ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(points, sides, |_| {
            crosses = true;
        });
    let mesh = mesh.ok().filter(|mesh| !crosses && mesh.num_vertices() == kept.len())?;

    // A face is inside if its corners, which run counter-clockwise, are in the outline's order.
    let twice_area = |at: usize| {
        (corners[at][0] + next(at)[0] - 2.0 * corners[0][0]) * (next(at)[1] - corners[at][1])
    };
    let is_counter_clockwise = (0..corners.len()).map(twice_area).sum::<f64>() > 0.0;
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|it| kept[it.fix().index()]));
    let rises = |&[a, b, c]: &[usize; 3]| u8::from(a < b) + u8::from(b < c) + u8::from(c < a) == 2;
    let inside: Vec<_> = faces.filter(|face| rises(face) == is_counter_clockwise).collect();
    (inside.len() + 2 == kept.len()).then_some(inside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delaunay_triangles_of_a_comb_cover_it_in_either_direction() {
        let teeth =
            (0..40).map(|at| [f64::from((at + 1) / 2), [9.0, 9.0, 1.0, 1.0][at as usize % 4]]);
        let mut comb: Vec<_> = teeth.chain([[20.0, 0.0], [0.0, 0.0], [0.0, 0.0]]).collect();
        for _ in 0..2 {
            let area = |face: &[usize; 3]| {
                let [a, b, c] = face.map(|corner| comb[corner]);
                ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
            };
            assert_eq!(delaunay(&comb).unwrap().iter().map(area).sum::<f64>(), 100.0);
            comb.reverse();
        }
        assert_eq!(delaunay(&[[0.0, 0.0], [2.0, 1.0], [2.0, 0.0], [0.0, 2.0]]), None);
    }
}
