//! Parts of glTF that the samples leave out.

use anyhow::{Context, Result};
use serde_json::json;
use vck::prelude::*;
use vck_cookbook::models::{Camera, LightKind};

use crate::make::{self, Gltf, assert_bounds, assert_near, first};

#[test]
fn quantized_attributes() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let shorts = |values: &[i16]| values.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    // The last element of a strided view has no padding after it.
    let position = gltf.accessor(5122, 3, 3, &shorts(&[-300, 0, 0, 9, 500, 0, 0, 9, 0, 200, 0]));
    let normal = gltf.accessor(5120, 3, 3, &[0, 0, 128, 9].repeat(3));
    let uv = gltf.accessor(5123, 2, 3, &shorts(&[0, 0, -1, 0, 0, -1]));
    let color = gltf.accessor(5121, 4, 3, &[255, 51, 0, 255].repeat(3));
    gltf.json["bufferViews"][position]["byteStride"] = 8.into();
    gltf.json["bufferViews"][normal]["byteStride"] = 4.into();
    for accessor in [normal, uv, color] {
        gltf.json["accessors"][accessor]["normalized"] = true.into();
    }
    gltf.primitive()["attributes"] =
        json!({ "POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv, "COLOR_0": color });
    gltf.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    let model = gltf.load()?;
    assert_bounds(model.bounds(0), [-3.0, 0.0, 0.0], [5.0, 2.0, 0.0]);
    assert_eq!(first(&model).normals, [Vec3::NEG_Z; 3]);
    assert_eq!(first(&model).uvs[0], [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(first(&model).colors, [vec4(1.0, 0.2, 0.0, 1.0); 3]);
    Ok(())
}

#[test]
fn instances_count_and_apply_before_their_node() -> Result<()> {
    let mut gltf = Gltf::triangle();
    let moves = gltf.floats(&[[0.0; 3], [10.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    let turns = gltf.accessor(5120, 4, 3, &[0, 0, 0, 127, 0, 0, 0, 127, 127, 0, 0, 0]);
    let scales = gltf.floats(&[[1.0; 3], [1.0; 3], [3.0; 3]]);
    gltf.json["accessors"][turns]["normalized"] = true.into();
    let attributes = json!({ "TRANSLATION": moves, "ROTATION": turns, "SCALE": scales });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    gltf.json["nodes"][0]["scale"] = json!([2, 1, 1]);
    let model = gltf.load()?;
    assert_eq!(model.triangles(0), 3);
    assert_bounds(model.bounds(0), [0.0, -3.0, 0.0], [22.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn bounds_are_those_of_the_vertices_and_not_of_a_turned_box() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["rotation"] = json!(Quat::from_rotation_z(45f32.to_radians()).to_array());
    let half = 0.5f32.sqrt();
    assert_bounds(gltf.load()?.bounds(0), [-half, 0.0, 0.0], [half, half, 0.0]);
    Ok(())
}

#[test]
fn a_sparse_morph_target_with_default_weights() -> Result<()> {
    let mut gltf = Gltf::triangle();
    let (indices, values) = (gltf.view(&[2]), gltf.floats(&[[0.0, -1.0, 1.0]]));
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": indices, "componentType": 5121 },
        "values": { "bufferView": gltf.json["accessors"][values]["bufferView"] },
    });
    let target = json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse });
    gltf.primitive()["targets"] = json!([{ "POSITION": gltf.push("accessors", target) }]);
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    let model = gltf.load()?;
    assert_bounds(model.bounds(0), [0.0; 3], [1.0, 0.75, 0.25]);
    // The flat normal turns with the face.
    assert_near(first(&model).normals[0] + first(&model).targets[0].normals[0], Vec3::NEG_Y);
    gltf.json["nodes"][0]["weights"] = json!([2]);
    assert_bounds(gltf.load()?.bounds(0), [0.0, -1.0, 0.0], [1.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn a_skin_ignores_its_own_node_and_keeps_the_strongest_joints() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.joints(0, [0, 255, 0, 0], [0.01, 0.0, 1.0, 1.0]);
    gltf.joints(1, [1, 1, 0, 0], [1.0, 1.0, 0.0, 0.0]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [100, 0, 0] }, {}, { "translation": [0, 0, 8] },
    ]);
    gltf.json["skins"] = json!([{ "joints": [1, 2] }]);
    let model = gltf.load()?;
    assert_bounds(model.bounds(0), [0.0, 0.0, 4.0], [1.0, 1.0, 4.0]);
    assert!(model.warnings[0].contains("four strongest"));
    Ok(())
}

#[test]
fn matrices_that_mirror_shear_or_flatten_are_kept() -> Result<()> {
    let shear = Mat4::from_cols(Vec4::X, vec4(2.0, 1.0, 0.0, 0.0), Vec4::Z, Vec4::W);
    let mirror = Mat4::from_rotation_y(1.0) * Mat4::from_scale(vec3(1e-3, -2e-3, 1e-3));
    for (matrix, splits) in
        [(mirror, true), (shear, false), (mirror * Mat4::from_scale(Vec3::X), false)]
    {
        let mut gltf = Gltf::triangle();
        gltf.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        let node = &gltf.load()?.nodes[0];
        assert!(node.local().abs_diff_eq(matrix, 1e-8) && node.matrix.is_none() == splits);
    }
    Ok(())
}

#[test]
fn lights_and_cameras_have_their_defaults() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [
        { "type": "directional" },
        { "type": "point", "color": [1, 0, 0], "intensity": 40, "range": 5 },
        { "type": "spot", "spot": { "innerConeAngle": 0.25 } },
    ] } });
    gltf.json["cameras"] =
        json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 2 } });
    let model = gltf.load()?;
    let lights: Vec<_> =
        model.lights.iter().map(|it| (it.kind, it.color, it.intensity, it.range)).collect();
    let spot = LightKind::Spot { inner: 0.25, outer: std::f32::consts::FRAC_PI_4 };
    assert_eq!(lights[0], (LightKind::Directional, Vec3::ONE, 1.0, None));
    assert_eq!(lights[1], (LightKind::Point, Vec3::X, 40.0, Some(5.0)));
    assert_eq!((lights[2].0, model.nodes[0].light), (spot, Some(2)));
    assert_eq!(
        model.cameras,
        [Camera::Perspective { fov_y: 1.0, aspect: None, near: 1.0, far: f32::INFINITY }]
    );
    Ok(())
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() -> Result<()> {
    for count in [6, 200] {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &(0..count).map(|at| [at as f32, 0.0, 0.0]).collect::<Vec<_>>());
        gltf.indices(&[5, 1, 1, 3, 4]);
        gltf.primitive()["mode"] = 1.into();
        let model = gltf.load()?;
        assert_eq!(first(&model).indices, [2, 0, 0, 1]);
        assert_eq!(first(&model).positions, [1.0, 3.0, 5.0].map(|x| Vec3::X * x));
    }
    Ok(())
}

#[test]
fn tangents_are_made_for_the_normal_maps_set_and_split_at_a_mirror() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &[[0.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]]);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    gltf.attribute("TEXCOORD_0", &[[0.0; 2]; 4]);
    gltf.attribute("TEXCOORD_3", &[[0.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 1.0]]);
    gltf.indices(&[0, 2, 1, 0, 1, 3]);
    assert!(first(&gltf.load()?).tangents.is_empty());
    let normal =
        json!({ "index": 0, "extensions": { "KHR_texture_transform": { "texCoord": 3 } } });
    gltf.material(json!({ "normalTexture": normal, "emissiveTexture": { "index": 0 } }), "a.png");
    let model = gltf.load()?;
    assert_eq!(model.materials[0].normal_texture.context("a map")?.uv_set, 1);
    let (right, left) = (vec4(1.0, 0.0, 0.0, 1.0), vec4(-1.0, 0.0, 0.0, -1.0));
    assert_eq!(first(&model).tangents, [right, right, right, left, left, left]);
    Ok(())
}

#[test]
fn a_large_mesh_gets_the_tangents_that_its_rows_get_alone() -> Result<()> {
    const SIDE: u32 = 72;
    // The tangent of each corner of these rows of squares, on a grid with uneven heights and UVs.
    let tangents = |rows: std::ops::Range<u32>| -> Result<Vec<Vec4>> {
        let square = |at: UVec2| [0, 1, 3, 0, 3, 2].map(|it| at + uvec2(it % 2, it / 2));
        let squares = rows.flat_map(|y| (0..SIDE).map(move |x| uvec2(x, y)));
        let corners: Vec<Vec2> = squares.flat_map(square).map(|it| it.as_vec2() - 30.0).collect();
        let bump = |at: &Vec2| 0.2 * (at.x * 1.7 + at.y * at.y).sin();
        let positions: Vec<_> = corners.iter().map(|at| [at.x, at.y, bump(at)]).collect();
        let uvs: Vec<_> = corners.iter().map(|at| [at.x, at.y + bump(at)]).collect();
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &positions);
        gltf.attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; corners.len()]);
        gltf.attribute("TEXCOORD_0", &uvs);
        gltf.material(json!({ "normalTexture": { "index": 0 } }), "a.png");
        let model = gltf.load()?;
        let mesh = first(&model);
        Ok(mesh.indices.iter().map(|&at| mesh.tangents[at as usize]).collect())
    };
    let (whole, row) = (tangents(0..SIDE)?, 6 * SIDE as usize);
    assert!(whole.iter().any(|it| it.y.abs() > 0.1));
    for first in (0..SIDE).step_by(6) {
        let (start, end) = (first.saturating_sub(1), (first + 7).min(SIDE));
        let alone = &tangents(start..end)?[(first - start) as usize * row..][..6 * row];
        assert!(alone == &whole[first as usize * row..][..6 * row], "rows from {first} differ");
    }
    Ok(())
}

#[test]
fn sampler_filters() -> Result<()> {
    use vk::{Filter as F, SamplerMipmapMode as M};
    let cases =
        [(9728, F::NEAREST, None), (9729, F::LINEAR, None), (9984, F::NEAREST, Some(M::NEAREST))];
    let more = [(9985, F::LINEAR, Some(M::NEAREST)), (9986, F::NEAREST, Some(M::LINEAR))];
    for (code, min, mips) in cases.into_iter().chain(more) {
        let mut gltf = Gltf::triangle();
        gltf.material(json!({ "emissiveTexture": { "index": 0 } }), "a.png");
        gltf.json["samplers"] = json!([{ "minFilter": code, "magFilter": 9728 }]);
        gltf.json["textures"][0]["sampler"] = 0.into();
        let found = gltf.load()?.materials[0].emissive_texture.context("a map")?.sampler;
        assert_eq!(found, SamplerInfo { mag: F::NEAREST, min, mips, ..SamplerInfo::LINEAR });
    }
    Ok(())
}

#[test]
fn unusual_but_valid_documents() -> Result<()> {
    let mut gltf = Gltf::triangle();
    gltf.json["scenes"] = json!([{ "name": "empty" }, { "nodes": [0.0] }]);
    gltf.json["accessors"][0]["count"] = 3.0.into();
    let pointer = json!({ "sampler": 0, "target": { "path": "pointer" } });
    gltf.json["animations"] =
        json!([{ "channels": [pointer], "samplers": [{ "input": 0, "output": 0 }] }]);
    let model = gltf.load()?;
    assert!(model.bounds(0).is_empty() && model.clips[0].channels.is_empty());
    assert_eq!((model.triangles(0), model.triangles(1)), (0, 1));

    // With no scene, all roots are shown. A very deep tree needs no stack.
    gltf.json["scenes"] = json!([]);
    let chain = (1..20_000).map(|next| json!({ "children": [next], "translation": [1, 0, 0] }));
    gltf.json["nodes"] = chain.chain([json!({ "mesh": 0 })]).collect();
    assert_eq!(gltf.load()?.bounds(0).max.x, 20_000.0);
    assert_eq!(
        make::loader(&[("a.gltf", br#"{"asset":{"version":"2.0"}}"#)]).load("a.gltf")?.triangles(0),
        0
    );
    Ok(())
}
