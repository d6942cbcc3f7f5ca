//! The shift of the lens.

use crate::scenes::*;

#[test]
fn a_shift_moves_the_view_right_and_up_by_heights_of_the_image() {
    // Both views are 2 high at the card, which lies in the middle of one of 4 x 2 pixels.
    for projection in ["fov = 90", "orthographic = 2"] {
        let camera = format!(
            "[camera]\nposition = [0, 0, 1]\nlook_at = [0, 0, 0]\n{projection}\nshift = [1.5, 0.5]\n"
        );
        let card = object("rectangle", "lamp", [4.5, 1.5, 0.0], "size = 0.5\nrotate = [90, 0, 0]");
        let image = pixels(&shot(&[&camera, LAMP, &card].concat()), [4, 2], 64);
        let lit: Vec<usize> = (0..8).filter(|&pixel| image[pixel][0] > 0.0).collect();
        assert_eq!(lit, [3], "{projection}");
        assert_near(image[3][0].into(), 0.25, 0.1);
    }
}
