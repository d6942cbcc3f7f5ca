"""The engine, the panels, the report and the exporter."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
import studio
from studio import bpy, camera, configure, connect, light, material, node, primitive, render
from test_cycles import sky, still_life, white_sky

import frazil

EXTENSION = sys.modules[studio.MODULE]
ENGINE = EXTENSION.engine.FrazilEngine


def exported(folder: Path) -> dict[str, Any]:
    import tomllib

    assert bpy.ops.export_scene.frazil(filepath=str(folder / "shot.toml")) == {"FINISHED"}
    return dict(tomllib.loads((folder / "shot.toml").read_text()))


def test_the_package_comes_from_the_zip() -> None:
    assert Path(frazil.__file__).is_relative_to(studio.HOME)


def test_a_render_shows_each_pass_and_keeps_the_last_when_cancelled(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    still_life()
    white_sky()
    shown, show = [], ENGINE._show

    def watch(engine: Any, image: frazil.Image) -> None:
        shown.append(image)
        show(engine, image)

    monkeypatch.setattr(ENGINE, "_show", watch)
    monkeypatch.setattr(ENGINE, "_is_cancelled", lambda _: len(shown) >= 3)
    result = render("FRAZIL", 2**24)
    assert shown[0].spp < shown[1].spp < shown[2].spp
    assert np.array_equal(result[..., :3], shown[-1].rgb)


def test_priorities_decide_which_solid_is_in_an_overlap() -> None:
    """Two blocks of ink that bend no light overlap by half. One absorbs red, and one blue."""
    inks = []
    for height, colour in (0, (0, 1, 1)), (0.5, (1, 1, 0)):
        inks.append(material("BsdfGlass", IOR=1))
        connect(inks[-1], node(inks[-1], "VolumeAbsorption", colour, 1), "Volume")
        primitive("cube", inks[-1], size=1, location=(height / 5, height / 5, height))
    camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=0.2)
    world = studio.world()
    connect(world, node(world, "Background", (1, 1, 1)))
    for priorities, lengths in ((1, 2), (1, 0, 0.5)), ((2, 1), (0.5, 0, 1)):
        inks[0].frazil.priority, inks[1].frazil.priority = priorities
        seen = render("FRAZIL", 4)[..., :3].mean(axis=(0, 1))
        np.testing.assert_allclose(seen, np.exp(-np.array(lengths)), rtol=0.01)


def test_the_panels_fill_an_object_with_bubbles_and_droplets(tmp_path: Path) -> None:
    still_life()
    white_sky()
    cube = primitive("cube", material("BsdfGlass", IOR=1.31), size=1, location=(0, -1.5, 0.6))
    for profile in (
        bpy.types.PropertyGroup.bl_rna_get_subclass_py("FrazilBubbles")
        .bl_rna.properties["profile"]
        .enum_items
    ):
        bpy.ops.frazil.add_bubbles()
        configure(cube.frazil.bubbles[0], profile=profile.identifier, count=300, radius=0.02)
        cube.frazil.bubbles[0].radius *= 5 if profile.identifier == "foam" else 1
        cube.frazil.droplets.count = 50
        exported(tmp_path)
        spheres = re.findall(r"([\d,]+) spheres", repr(frazil.Scene.load(tmp_path / "shot.toml")))
        assert int(spheres[0].replace(",", "")) >= 300
        bpy.ops.frazil.remove_bubbles(index=0)
    assert not cube.frazil.bubbles


def test_every_panel_draws_settings_that_exist(scene: Any) -> None:
    class Layout:
        drawn: list[str] = []

        def column(self) -> "Layout":
            return self

        box = column

        def prop(self, owner: Any, name: str) -> None:
            self.drawn.append(owner.bl_rna.properties[name].name)

        def operator(self, name: str, icon: str) -> SimpleNamespace:
            getattr(bpy.ops.frazil, name.removeprefix("frazil.")).get_rna_type()
            return SimpleNamespace()

    cube = primitive("cube", material())
    cube.frazil.bubbles.add()
    context = SimpleNamespace(
        scene=scene, object=cube, material=cube.active_material, engine="FRAZIL"
    )
    for panel in EXTENSION.panels.PANELS:
        assert panel.poll(context)
        panel.draw(SimpleNamespace(layout=Layout()), context)
    assert {"Priority", "Profile", "Samples", "Count"} <= set(Layout.drawn)
    for name in [*EXTENSION.panels._BORROWED, "RENDER_PT_format", "DATA_PT_camera_dof"]:
        assert "FRAZIL" in getattr(bpy.types, name).COMPAT_ENGINES


def test_particles_become_spheres(tmp_path: Path, scene: Any) -> None:
    camera((0, -9, 0), (0, 0, 0))
    bead = primitive("ico_sphere", material("BsdfGlass"), radius=0.5, location=(0, 0, 9))
    bead.frazil.is_sphere = True
    for kind, count in ("HALO", 30), ("OBJECT", 20):
        emitter = primitive("plane", material())
        settings = emitter.modifiers.new("Spray", "PARTICLE_SYSTEM").particle_system.settings
        configure(settings, count=count, frame_start=1, frame_end=1, particle_size=0.1)
        configure(settings, render_type=kind, instance_object=bead)
    scene.frame_set(2)
    lists = [
        np.load(tmp_path / it["file"])
        for it in exported(tmp_path)["objects"]
        if it["shape"] == "spheres"
    ]
    radii = np.sort(np.concatenate(lists)[:, 3])
    np.testing.assert_allclose(radii, [0.05] * 20 + [0.1] * 30 + [0.5], rtol=1e-3)


def test_an_export_renders_as_f12_does_and_leaves_the_scene_alone(
    tmp_path: Path, scene: Any
) -> None:
    still_life()
    sky()
    configure(bpy.data.objects["Cube"].modifiers.new("Round", "SUBSURF"), levels=0, render_levels=1)
    pressed = render("FRAZIL", 16)
    scene.render.engine = "CYCLES"
    exported(tmp_path)
    assert scene.render.engine == "CYCLES" and len(bpy.data.scenes) == 1
    bpy.data.images["Render Result"].save_render(str(tmp_path / "kept.exr"))
    assert np.array_equal(studio.read_image(tmp_path / "kept.exr"), pressed)
    np.testing.assert_allclose(
        frazil.Scene.load(tmp_path / "shot.toml").render(), pressed[..., :3], rtol=1e-3
    )


def test_an_animation_is_exported_frame_by_frame(tmp_path: Path, scene: Any) -> None:
    camera((0, -9, 0), (0, 0, 0))
    cube = primitive("cube", material())
    for frame in 1, 2:
        configure(cube, location=(10 * frame, 0, 0)).keyframe_insert("location", frame=frame)
    scene.frame_end = 2
    bpy.ops.export_scene.frazil(filepath=str(tmp_path / "shot.toml"), animation=True)
    for frame in 1, 2:
        assert (
            f"position = [{frame}0.0, 0.0, 0.0]" in (tmp_path / f"shot-000{frame}.toml").read_text()
        )


def test_one_report_names_all_that_is_left_out(monkeypatch: pytest.MonkeyPatch, scene: Any) -> None:
    reports: list[str] = []
    monkeypatch.setattr(ENGINE, "_tell", lambda _, level, text: reports.append(text))
    still_life()
    light("SUN", (0, 0, 1))
    render("FRAZIL", 1)
    assert reports == []

    velvet = bpy.data.materials.new("Velvet")
    connect(velvet, node(velvet, "BsdfPrincipled", node(velvet, "TexNoise"), Sheen_Weight=1))
    primitive("cone", velvet).is_holdout = True
    lost = material(name="Lost")
    picture = configure(bpy.data.images.new("wood", 1, 1), source="FILE", filepath="//no-wood.png")
    primitive(
        "cone",
        connect(lost, node(lost, "BsdfDiffuse", configure(node(lost, "TexImage"), image=picture))),
    )
    light("AREA", (0, 0, 5), spread=1, size=3)
    studio.place(bpy.data.volumes.new("Fog"))
    scene.render.use_motion_blur = True
    render("FRAZIL", 1)
    (report,) = reports
    named = [
        "Velvet",
        "Noise Texture",
        "Sheen",
        "holdout",
        '"wood"',
        "spread",
        "shadow",
        "Fog",
        "motion blur",
    ]
    assert [it for it in named if it not in report] == []


def test_a_scene_that_cannot_be_built_is_an_error() -> None:
    camera((0, -9, 0), (0, 0, 0))
    configure(primitive("cube", material("BsdfGlass")).frazil.bubbles.add(), radius=0.5)
    with pytest.raises(RuntimeError, match="fit"):
        render("FRAZIL", 1)


def test_the_extension_can_be_turned_off_and_on() -> None:
    bpy.ops.preferences.addon_disable(module=studio.MODULE)
    assert not hasattr(bpy.context.scene, "frazil")
    bpy.ops.preferences.addon_enable(module=studio.MODULE)
    assert bpy.context.scene.frazil.samples == 128


def test_the_manuals_example_runs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    page = (Path(__file__).parents[2] / "docs" / "blender.md").read_text(encoding="utf-8")
    bpy.ops.wm.read_homefile()
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})
    assert studio.read_image(tmp_path / "ice.png")[..., :3].std() > 0.01
    assert "5,000 spheres" in repr(frazil.Scene.load(tmp_path / "ice.toml")).replace(
        "5,001", "5,000"
    )
