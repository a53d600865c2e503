//! OBJ geometry.

use std::{f32::consts::TAU, fmt::Write};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::models::{self, Model, Topology};
use vck_harness::assert_error;

use crate::make::{self, areas, assert_bounds, assert_near, first, primitives};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn load(text: impl AsRef<[u8]>) -> Result<Model> {
    make::loader(&[("a.OBJ", text.as_ref())]).load("a.OBJ").inspect(make::assert_sound)
}

#[test]
fn public_files() -> Result<()> {
    let Some(folder) = vck_harness::corpus("obj") else { return Ok(()) };
    let load = |name: &str| -> Result<Model> {
        let path = folder.join(name).with_extension("obj");
        let (model, text) = (models::load(&path)?, std::fs::read_to_string(path)?);
        let faces = text.lines().filter(|line| line.starts_with("f "));
        let triangles: usize = faces.map(|line| line.split_whitespace().count() - 3).sum();
        assert_eq!(
            (model.triangles(0), &model.warnings[..]),
            (triangles as u64, &[][..]),
            "{name}"
        );
        make::assert_sound(&model);
        Ok(model)
    };
    for name in ["kaykit/building_A", "kaykit/car_taxi", "kaykit/watertower"] {
        let model = load(name)?;
        assert!(model.images.len() == 1 && !model.images[0].is_placeholder);
    }
    for name in ["spot/spot_control_mesh", "spot/spot_quadrangulated"] {
        // The faces of a closed surface cancel out only if all wind the same way.
        assert_near(areas(first(&load(name)?)).sum(), Vec3::ZERO);
    }
    let cube = load("tinyobjloader/cube")?;
    assert_bounds(cube.bounds(0), [0.0; 3], [2.0; 3]);
    let colors = primitives(&cube).map(|it| cube.materials[it.material].base_color.truncate());
    assert!(colors.eq([Vec3::ONE, Vec3::ONE, Vec3::X, Vec3::ONE, Vec3::Y, Vec3::ONE]));
    assert_eq!(first(&load("tinyobjloader/cube-vertexcol")?).colors[1], vec4(0.0, 0.0, 1.0, 1.0));
    let groups = load("tinyobjloader/issue-162-smoothing-group")?;
    assert!(primitives(&groups).flat_map(|it| &it.normals).all(|it| it.abs().max_element() == 1.0));
    let far = load("tinyobjloader/issue-295-trianguation-failure")?;
    assert_eq!(areas(first(&far)).map(Vec3::length).sum::<f32>(), 14.0);
    Ok(())
}

#[test]
fn every_spelling_of_a_square_is_the_same() -> Result<()> {
    let clean = format!("{SQUARE}vt 0 0.25\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1\n");
    let expected = load(&clean)?;
    assert_eq!(
        (first(&expected).uvs[0][0], first(&expected).positions.len()),
        (vec2(0.0, 0.75), 4)
    );
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(utf16)?, expected);
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(' ', " \t").replace('\n', " # note\n\n  "),
        clean.replace(" 3/", " \\\r\n3/"),
        format!("# from C:\\models\\\n{}", clean.trim_end()),
        clean.replace("v 1 1 0", "v +1. 10e-1 .0 1.0").replace("vn 0 0 1", "vn 0 0 5"),
        clean.replace("vn 0 0 1", "vn -nan(ind) -1.#IND00 nan"),
        format!("{SQUARE}vt 0 0.25 0\nf -4/-1 -3/-1 -2/-1 -1/-1\nv 9 9 9\n"),
        format!("f 1/1/0 2/1/ 3/1 4/1\n{SQUARE}vt 0 0.25\n"),
    ] {
        assert_eq!(load(&text)?, expected, "{text}");
    }
    Ok(())
}

#[test]
fn concave_polygons_are_covered_exactly() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    for sides in (4..24).cycle().take(200) {
        let mut number = || random.f32() * 2.0 - 1.0;
        let turn = Quat::from_vec4(vec4(number(), number(), number(), number()).normalize());
        let corner = |at: i32| {
            Vec2::from_angle(TAU * (at as f32 + 0.4 * number()) / sides as f32) * (1.1 + number())
        };
        let star: Vec<Vec2> = (0..sides).map(corner).collect();
        let area: f32 =
            (0..star.len()).map(|at| star[at].perp_dot(star[(at + 1) % star.len()]) / 2.0).sum();
        let points = star.iter().map(|point| turn * point.extend(0.0));
        let mut text: String = points.map(|it| format!("v {} {} {}\n", it.x, it.y, it.z)).collect();
        text.push('f');
        (1..=sides).try_for_each(|at| write!(text, " {at}"))?;
        let model = load(text)?;
        assert_near(areas(first(&model)).sum(), turn * Vec3::Z * area);
        assert!((areas(first(&model)).map(Vec3::length).sum::<f32>() - area).abs() < 1e-4);
    }
    Ok(())
}

#[test]
fn smoothing_groups_share_normals_across_materials() -> Result<()> {
    let fold =
        |between: &str| load(format!("{SQUARE}v 0 0 1\ns 1\nf 1 2 3 4\n{between}\nf 1 4 5\n"));
    let at_origin = |model: &Model| {
        primitives(model).last().map(|it| it.normals[it.indices[it.indices.len() - 3] as usize])
    };
    for (between, normal) in [
        ("", vec3(1.0, 0.0, 1.0)),
        ("usemtl b", vec3(1.0, 0.0, 1.0)),
        ("s 2", Vec3::X),
        ("s off", Vec3::X),
    ] {
        assert_near(at_origin(&fold(between)?).unwrap_or_default(), normal.normalize());
    }
    Ok(())
}

#[test]
fn objects_lines_points_and_byte_colours() -> Result<()> {
    let model = load(format!(
        "{SQUARE}v 2 2 2 255 0 0\no wire\ng a\nl 1 2 3\ng b\nf 1 2\no dots\np 4 5\n"
    ))?;
    assert!(model.nodes.iter().map(|node| &node.name).eq(["wire", "dots"]));
    let found: Vec<_> = primitives(&model).map(|it| (it.topology, &it.indices[..])).collect();
    assert_eq!(found, [(Topology::Lines, &[0, 1, 1, 2][..]), (Topology::Points, &[0, 1])]);
    assert_eq!(model.meshes[1].primitives[0].colors, [Vec4::ONE, vec4(1.0, 0.0, 0.0, 1.0)]);
    assert!(model.warnings[0].contains("too few corners"));
    Ok(())
}

#[test]
fn state_and_line_numbers_carry_across_a_long_file() -> Result<()> {
    let mut text = String::from("usemtl only\n");
    for at in 0..30_000 {
        writeln!(text, "v {at} 0 0\nv {at} 1 0\nv {at} 0 1\nf -3 -2 \\\n -1")?;
    }
    let model = load(&text)?;
    assert_eq!((model.triangles(0), model.materials.len()), (30_000, 1));
    assert!(areas(first(&model)).all(|area| area == Vec3::X / 2.0));
    assert_error(load(text + "f 1 2 x\n"), &["line 150002", "`x` is not an index"]);
    Ok(())
}

#[test]
fn faults_name_the_file_the_line_and_the_cause() {
    for (ending, cause) in [
        ("f 1 2 5", "line 5: vertex index 5 is out of range"),
        ("f 1 2 0", "line 5: vertex index 0 is out of range"),
        ("f 1 2 -5", "line 5: vertex index -5 is out of range"),
        ("f 1 2 99999999999999999999", "line 5: `99999999999999999999` is not an index"),
        ("f 1/1 2/1 3/1", "line 5: texture coordinate index 1 is out of range"),
        ("f 1//2 2//2 3//2", "line 5: normal index 2 is out of range"),
        ("v 1 2", "line 5: the vertex is truncated"),
        ("v 1,5 2 3", "line 5: `1,5` is not a finite number"),
        ("v 1 nan 3", "line 5: `nan` is not a finite number"),
        ("f 1 2 3\nf 1 2", "truncated"),
        ("", "no faces"),
        (&format!("f{}", " 1".repeat(70_000)), "past the limit"),
    ] {
        assert_error(load(format!("{SQUARE}{ending}")), &["a.OBJ", cause]);
    }
}
