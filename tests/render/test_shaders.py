import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from fpsgl import Material, Mesh, Shader
from fpsgl.render import Renderer, ShaderError, device, programs
from fpsgl.scene.material import MAPS
from tests.render.studio import (
    ABOVE,
    BLUE,
    GREEN,
    QUADRANTS,
    RED,
    WHITE,
    card,
    colors,
    flat,
    floored,
    middle,
    on_floor,
    quadrants,
    sharp,
    showing,
    void,
)

PAINT = "/* two\n lines */\nvoid surface(inout Surface s) {{\n    s.color = {};\n}}\n"
TINTED = Shader(source="uniform vec3 tint = vec3(0, 0, 1); void surface(inout Surface s) { s.color = tint; }")


def test_materials_that_share_a_shader_keep_their_own_uniforms_or_its_defaults(renderer):
    scene, red = void(), flat(shader=TINTED, uniforms={"tint": (1, 0, 0), "unused": 1})
    scene.add(card(), red, position=(-1, 0, -1))
    scene.add(card(), flat(shader=TINTED), position=(1, 0, -1))
    assert quadrants(renderer, scene)[:2] == [RED, BLUE]
    red.uniforms["tint"] = np.array([0, 1, 0])
    assert quadrants(renderer, scene)[:2] == [GREEN, BLUE]


def test_a_shader_takes_textures_integers_and_arrays(renderer):
    source = """uniform sampler2D picture; uniform int pick; uniform float gains[2]; uniform bool on;
    void surface(inout Surface s) { if (on) s.color = texture(picture, s.uv).rgb * gains[pick]; }"""
    uniforms = {"picture": sharp(QUADRANTS), "pick": 1, "gains": [0, 1], "on": True}
    assert quadrants(renderer, showing(flat(shader=Shader(source=source), uniforms=uniforms))) == [
        RED,
        GREEN,
        BLUE,
        WHITE,
    ]


@pytest.mark.parametrize("value", [1.0, (1, 0, 0, 1), (1, 0, 0) * 2, "red", None])
def test_a_uniform_of_the_wrong_kind_is_named(renderer, value):
    with pytest.raises(ShaderError, match="tint"):
        colors(renderer, showing(flat(shader=TINTED, uniforms={"tint": value})))


def test_a_vertex_shader_moves_a_mesh_into_view_and_its_shadow_with_it(renderer):
    shader = Shader(source="uniform vec3 shift; void vertex(inout Vertex v) { v.position += shift; }")
    scene, material = floored(sun_direction=(1, 1, 0)), Material(shader=shader)
    box = scene.add(Mesh.box(), material, position=(1, 2, 100))
    for z in 0, 1.5:
        material.uniforms["shift"] = 0, 0, z - 100
        frame = renderer.capture(scene, ABOVE, (64, 64))
        assert box.id in frame.ids
        assert on_floor(frame.color, -1, z) < on_floor(frame.color, -1, 1.5 - z) - 25


def test_a_saved_shader_reloads_and_a_broken_save_keeps_the_last_good_one(renderer, tmp_path, capsys):
    path = tmp_path / "paint.glsl"
    path.write_text(PAINT.format("vec3(1, 0, 0)"))
    scene = showing(flat(shader=Shader(path)))
    assert middle(renderer, scene) == RED

    path.write_text(PAINT.format("no_such_colour"))
    assert middle(renderer, scene) == RED
    scene.find("card").material.double_sided = True  # needs a program that was never compiled
    assert middle(renderer, scene) == RED
    [error] = renderer.shader_errors
    assert error.startswith(f"{path}:4: ")
    assert "no_such_colour" in error
    assert capsys.readouterr().err.count(error) == 1

    path.unlink()
    assert middle(renderer, scene) == RED
    path.write_text(PAINT.format("vec3(0, 1, 0) "))
    assert (middle(renderer, scene), renderer.shader_errors) == (GREEN, [])


def test_an_included_file_reloads_and_is_named_in_errors(renderer, tmp_path):
    main, part = tmp_path / "main.glsl", tmp_path / "part.glsl"
    main.write_text('#include "part.glsl"\n' + PAINT.format("INK"))
    part.write_text("\nconst vec3 INK = oops;")
    scene = showing(flat(shader=Shader(main)))
    with pytest.raises(ShaderError, match=re.escape(f"{part}:2: ")):
        colors(renderer, scene)
    for text, color in ("const vec3 INK = vec3(1, 0, 0);", RED), ("const vec3 INK = vec3(0, 0, 1.0);", BLUE):
        part.write_text(text)
        assert middle(renderer, scene) == color


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_shader_as_notepad_saves_it_works(renderer, tmp_path, encoding):
    path = tmp_path / "paint.glsl"
    path.write_text("// caf\u00e9\n" + PAINT.format("vec3(1, 0, 0)"), encoding, newline="\r\n")
    assert middle(renderer, showing(flat(shader=Shader(path)))) == RED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "bad.glsl: No such file"),
        ("void main() {}", "bad.glsl:1: .* must define void surface"),
        ('\n#include "bad.glsl"', "bad.glsl:2: .* includes itself"),
        ("void surface(inout Surface s) {\n s.alpha = 1.0;\n", "bad.glsl:2: "),
        ("\n\nvoid vertex(inout Vertex v) { v.color = 1.0; }", "bad.glsl:3: "),
        ("int upsample_ssao(float depth);\nvoid surface(inout Surface s) {}", "bad.glsl"),
    ],
)
def test_a_shader_that_never_compiled_raises_with_its_file_and_line(renderer, tmp_path, text, cause):
    if text is not None:
        (tmp_path / "bad.glsl").write_text(text)
    with pytest.raises(ShaderError, match=cause):
        colors(renderer, showing(flat(shader=Shader(tmp_path / "bad.glsl"))))
    assert middle(renderer, showing(flat(RED))) == RED


@pytest.mark.parametrize(
    "report", ["0:12(5): error: no", "0(12) : error C1008: no", "0(3) : warning C7: so\nERROR: 0:12: 'x' : no"]
)
def test_each_makers_compiler_log_gives_its_line(report):
    assert programs._LOGGED_ERROR.search(report)[1] == "12"


def test_the_built_in_shaders_reload_too(renderer, tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "SHADERS", shutil.copytree(programs.SHADERS, tmp_path / "shaders"))
    path, scene = programs.SHADERS / "sky.frag.glsl", void(background=(1, 0, 0))
    with Renderer(renderer.ctx) as own:
        assert middle(own, scene) == RED
        path.write_text(path.read_text().replace("vec4(background,", "vec4(background.bgr,"))
        assert middle(own, scene) == BLUE


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslangValidator (Debian: glslang-tools)")
def test_khronos_reference_compiler_accepts_every_shader_as_strict_glsl_330(tmp_path):
    always = [f"DATA_TEXTURE_WIDTH {device.DATA_TEXTURE_WIDTH}"]
    switches = (
        "NORMALS UVS UVS2 TANGENTS COLORS MORPH SKIN NO_FACES DOUBLE_SIDED GRID MATTE PUNCTUAL_LIGHTS HAS_SSAO MASK"
        " CLEARCOAT ENVIRONMENT_MAP PROBES MULTISAMPLED OWN_IOR"
    )
    switches = [*switches.split(), *(f"{name.upper()} 15" for name in MAPS[:5])]
    layers = ["TRANSMITS", "REFRACTS", "CLEARCOAT", *(f"{name.upper()} 7" for name in MAPS[5:])]
    variants = [programs.ShaderVariant("rectangle", name) for name in ("copy_depth", "label")]
    variants += [programs.ShaderVariant("lines", "lines")]
    variants += [
        programs.ShaderVariant("fullscreen", name, tuple(defines))
        for name, *defines in map(
            str.split,
            [
                "sky",
                "sky BACKGROUND",
                "sky ENVIRONMENT_MAP",
                "ssao",
                "ssao_blur",
                "present",
                "stretch_depth",
                "meter",
                "bloom BRIGHT_PASS",
                "tone_map BLOOM WITH_DEPTH",
            ],
        )
    ]
    variants += [programs.ShaderVariant("fullscreen", "effect", shader=Shader(source="void effect(inout Pixel p) {}"))]
    variants += [
        programs.ShaderVariant("mesh", "mesh", defines) for defines in [(*layers,), ("TRANSMITS",), ("ADDS_LIGHT",)]
    ]
    dice = random.Random(0)
    for job in [
        "SHADOW_PASS",
        "DEPTH_PASS",
        "UNLIT",
        "BLEND",
        "OPAQUE_TEXELS",
        "TRANSLUCENT_TEXELS",
        "LIT",
        "GBUFFER_PASS",
    ] * 4:
        shadows = [f"CASCADES {dice.randint(1, 4)}", f"SHADOW_TAPS {dice.randint(1, 3)}", "LAMP_SHADOWS"]
        shadows *= dice.randint(0, 1)
        defines = *always, job, *shadows, *dice.sample(switches, len(switches) // 2)
        variants.append(programs.ShaderVariant("mesh", "mesh", defines, dice.choice([None, TINTED])))
    for variant in variants:
        paths = {"vertex": tmp_path / "shader.vert", "fragment": tmp_path / "shader.frag"}
        for stage, path in paths.items():
            path.write_text("\n".join(chunk.text for chunk in programs._assemble(variant, stage, Path.read_text)))
        done = subprocess.run(["glslangValidator", "-l", *paths.values()], capture_output=True, text=True)
        assert (done.returncode, "WARNING" in done.stdout) == (0, False), f"{variant}\n{done.stdout}"


def test_a_save_during_compiling_is_not_missed_even_with_the_same_size_and_time(renderer, tmp_path, monkeypatch):
    path, compile_program = tmp_path / "paint.glsl", renderer.ctx.program
    path.write_text(PAINT.format("vec3(1, 0, 0)"))
    scene, saves = showing(flat(shader=Shader(path))), ["vec3(0, 1, 0)"]

    def save_meanwhile(**stages):
        if saves and "vec3(1, 0, 0)" in stages["fragment_shader"]:
            status = path.stat()
            path.write_text(PAINT.format(saves.pop()))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return compile_program(**stages)

    monkeypatch.setattr(renderer.ctx, "program", save_meanwhile)
    assert [middle(renderer, scene) for _ in range(2)] == [RED, GREEN]
    saves.append("vec3(0, 0, 1)")
    path.write_text(PAINT.format("vec3(1, 0, 0)"))
    assert [middle(renderer, scene) for _ in range(2)] == [RED, BLUE]


def test_a_new_include_is_watched_while_it_is_missing_or_broken(renderer, tmp_path):
    main, part = tmp_path / "main.glsl", tmp_path / "part.glsl"
    main.write_text(PAINT.format("vec3(1, 0, 0)"))
    scene = showing(flat(shader=Shader(main)))
    colors(renderer, scene)
    main.write_text('#include "part.glsl"\n' + PAINT.format("INK"))
    assert middle(renderer, scene) == RED
    part.write_text("const vec3 INK = oops;")
    assert middle(renderer, scene) == RED
    assert "oops" in renderer.shader_errors[0]
    part.write_text("const vec3 INK = vec3(0, 0, 1);")
    assert (middle(renderer, scene), renderer.shader_errors) == (BLUE, [])
