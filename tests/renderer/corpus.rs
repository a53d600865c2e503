//! What each public test model is built to show, as `renderer` draws it.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    lights::Light,
    scene::{Camera, CastsShadows, Entity, MeshInstance, Transform},
};

use crate::{
    gallery::Gallery,
    studio::{encoded, mesh},
};

/// A test of one model, which is skipped without the corpus.
macro_rules! shows {
    ($name:ident, $path:literal, |$gallery:pat_param| $body:block) => {
        #[test]
        fn $name() -> Result<()> {
            let Some($gallery) = Gallery::open(concat!("gltf/", $path))? else { return Ok(()) };
            $body;
            Ok(())
        }
    };
}

#[track_caller]
fn assert_near(found: IVec3, expected: impl Into<IVec3>, within: i32) {
    let expected = expected.into();
    assert!((found - expected).abs().max_element() <= within, "{found} is not {expected}");
}

fn linear(color: Vec3) -> IVec3 {
    encoded(color).map(i32::from).into()
}

shows!(a_base_colour, "Box/glTF-Binary/Box.glb", |g| {
    assert_near(g.at(0.0, 0.0), linear(vec3(0.8, 0.0, 0.0) * 0.96 + 0.04), 1);
});

shows!(vertex_colours_multiply_a_texture, "VertexColorTest/glTF-Binary/VertexColorTest.glb", |g| {
    // Left out, they leave a cross of the other two colours under each tick.
    let mixed = g
        .inside([-0.75, 0.15], [0.75, 0.55])
        .filter(|it| it.cmpgt(IVec3::splat(150)).bitmask().count_ones() > 1);
    assert_eq!(mixed.count(), 0);
    assert!(g.crosses_and_ticks([-0.75, 0.15], [0.75, 0.55]).iter().all(|&count| count > 200));
});

shows!(alpha_modes_and_cutoffs, "AlphaBlendModeTest/glTF-Binary/AlphaBlendModeTest.glb", |g| {
    // Each panel's green fades from the bottom to the top.
    let green =
        |x: f32| g.inside([x - 0.2, 0.2], [x + 0.2, 1.9]).filter(|it| it.y > it.x + 40).count();
    let [opaque, blend, low, half, high] = [-3.0, -1.5, 0.0, 1.5, 3.0].map(green);
    assert!(opaque > low && low > half && half > high && high > 0, "{opaque} {low} {half} {high}");
    assert!(opaque > blend && blend > 0);
    assert_eq!(g.crosses_and_ticks([-4.0, -0.1], [4.0, 2.0])[0], 0);
});

shows!(
    mirrored_nodes_keep_their_faces_and_normals,
    "NegativeScaleTest/glTF-Binary/NegativeScaleTest.glb",
    |mut g| {
        for (x, y) in [0.0, 1.9, 3.8].into_iter().flat_map(|x| [(x, 1.5), (x, 2.7)]) {
            let [crosses, ticks] = g.crosses_and_ticks([x - 0.4, y - 0.4], [x + 0.4, y + 0.4]);
            assert!(crosses == 0 && ticks > 20, "at {x}, {y}");
        }
        g.light_from(vec3(1.0, 1.0, 0.5))?;
        for x in [1.0, 3.0] {
            assert!(g.at(x + 0.25, -0.75).x > 150 && g.at(x - 0.3, -1.3).x < 20);
        }
    }
);

shows!(
    normal_maps_light_as_geometry_does,
    "NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb",
    |mut g| {
        for direction in [Vec2::X, Vec2::Y] {
            g.light_from(direction.extend(0.3))?;
            // The first column is real bumps. The rest are mapped, turned and mirrored in every way.
            for x in [-1.275, -0.95, -0.625, -0.3] {
                for y in [0.8, 0.4, 0.0, -0.4, -0.8] {
                    let [towards, away] = [0.06, -0.06]
                        .map(|by| vec2(x, y) + direction * by)
                        .map(|at| g.at(at.x, at.y).x);
                    assert!(towards > away + 40, "{towards} and {away} at {x}, {y}");
                }
            }
        }
    }
);

shows!(wrap_modes_and_sidedness, "TextureSettingsTest/glTF-Binary/TextureSettingsTest.glb", |g| {
    let [low, high] = g.extent();
    assert_eq!(g.crosses_and_ticks(low.into(), high.into())[0], 0);
    for row in 0..8 {
        let y = high.y - 1.9 - 1.035 * row as f32;
        assert!(g.crosses_and_ticks([0.0, y - 0.3], [0.9, y + 0.3])[1] > 20, "row {row}");
    }
});

shows!(texture_transforms, "TextureTransformTest/glTF/TextureTransformTest.gltf", |g| {
    let is_high = |x: f32| g.at(x - 0.4, 0.95).cmpgt(IVec3::splat(120)).bitmask();
    assert_eq!([-1.1, 0.0, 1.1].map(is_high), [0b010, 0b100, 0b110]);
    // Each arrow passes through here on its way to the green marker.
    for (x, y) in [(-1.39, -0.56), (-0.24, -0.31), (0.96, -0.65)] {
        assert!(
            g.inside([x - 0.02, y - 0.02], [x + 0.02, y + 0.02]).any(|it| it.max_element() < 70),
            "at {x}, {y}"
        );
    }
});

shows!(
    texture_coordinates_start_at_the_top_left,
    "TextureCoordinateTest/glTF-Binary/TextureCoordinateTest.glb",
    |g| {
        // Each square has its checks in its outer corner.
        for corner in [vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)] {
            let dark = |at: Vec2| {
                g.inside((at - 0.1).into(), (at + 0.1).into())
                    .filter(|it| it.max_element() < 90)
                    .count()
            };
            assert!(dark(corner * 1.05) > 100 && dark(corner * 0.45) == 0, "{corner}");
        }
    }
);

shows!(
    colour_maps_are_srgb_and_data_maps_linear,
    "TextureEncodingTest/glTF-Binary/TextureEncodingTest.glb",
    |mut g| {
        g.light_from(vec3(0.4, 0.6, 1.0))?;
        let scene = &g.studio.scene;
        let mut query = scene.query::<(Entity, &MeshInstance)>();
        let balls = query.iter().filter(|(_, it)| it.parts[0].mesh.bounds().half_size().z > 0.5);
        let mut balls: Vec<Vec3> = balls
            .map(|(entity, _)| scene.world_transform(entity).unwrap().translation.into())
            .collect();
        balls.sort_by(|a, b| a.y.total_cmp(&b.y));
        assert_eq!(balls.len(), 12);
        for row in balls.chunks(4) {
            let highlight = |at: &Vec3| {
                g.inside([at.x - 0.9, at.y - 0.9], [at.x + 0.9, at.y + 0.9])
                    .fold(IVec3::ZERO, IVec3::max)
            };
            assert!(highlight(&row[0]).y > 60);
            row.iter().for_each(|ball| assert_near(highlight(ball), highlight(&row[0]), 3));
        }
    }
);

shows!(emissive_strength, "EmissiveStrengthTest/glTF-Binary/EmissiveStrengthTest.glb", |mut g| {
    g.studio.scene.environment.ambient = Vec3::ZERO;
    g.studio.scene.environment.post.exposure = 1.0 / 16.0;
    g.redraw()?;
    for (x, strength) in [(-6.0, 1.0), (-3.0, 2.0), (0.0, 4.0), (3.0, 8.0), (6.0, 16.0)] {
        assert_near(g.at(x, 0.0), linear(vec3(0.1, 0.5, 0.9) * strength / 16.0), 1);
    }
});

shows!(unlit_ignores_light, "UnlitTest/glTF-Binary/UnlitTest.glb", |mut g| {
    g.light_from(Vec3::NEG_Z)?;
    assert_near(g.at(-1.2, 0.0), [255, 128, 0], 1);
    assert_near(g.at(1.2, 0.9), [0, 128, 255], 1);
});

shows!(a_second_uv_set, "MultiUVTest/glTF-Binary/MultiUVTest.glb", |mut g| {
    let emitting = |g: &mut Gallery| {
        g.light_from(Vec3::NEG_Z)?;
        anyhow::Ok(g.picture.clone())
    };
    let own = emitting(&mut g)?;
    assert!(own.pixels.iter().filter(|it| it[0] > 50).count() > 5000);
    g.prefab.materials()[0].edit(|info| info.emissive_map.as_mut().unwrap().uv_set = 0);
    assert!(emitting(&mut g)?.compare(&own, vck::Tolerance::ANY_GPU).is_err());
});

shows!(node_rotations_and_matrices, "OrientationTest/glTF-Binary/OrientationTest.glb", |mut g| {
    // Turned to show each side in turn, an arrow reaches from the middle towards its target.
    let targets = [
        vec3(5.0, 2.95, -2.13),
        vec3(-5.0, 3.52, 0.35),
        vec3(3.34, 5.0, -1.35),
        vec3(-0.82, -5.0, 3.47),
        vec3(-1.02, 3.43, 5.0),
        vec3(1.15, 3.4, -5.0),
    ];
    for target in targets {
        let turn = Quat::from_rotation_arc((target / 5.0).trunc(), Vec3::Z);
        g.studio.scene.set_transform(g.root, Transform::IDENTITY.rotated(turn));
        g.redraw()?;
        let at = (turn * target).truncate();
        assert_near(g.at(0.72 * at.x, 0.72 * at.y), g.at(at.x, at.y), 1);
        assert_ne!(g.at(0.72 * at.x, 0.72 * at.y), g.at(-0.72 * at.x, -0.72 * at.y));
    }
});

shows!(every_primitive_mode, "MeshPrimitiveModes/glTF/MeshPrimitiveModes.gltf", |g| {
    let drawn = |x: f32, y: f32| {
        g.inside([x - 0.95, y - 1.1], [x + 0.95, y + 1.1]).filter(|it| it.x > 0).count()
    };
    assert_eq!(drawn(0.0, 3.0), 7);
    assert!(
        [-2.0, 0.0, 2.0]
            .iter()
            .all(|&x| (200..400).contains(&drawn(x, 0.0)) && drawn(x, -3.0) > 4000)
    );
    assert!(drawn(0.0, 0.0) > drawn(2.0, 0.0), "a loop has one more line than a strip");
});

shows!(a_sparse_accessor, "SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf", |g| {
    for (x, peak) in [(1.0, 2.0), (3.0, 3.0), (5.0, 4.0)] {
        assert!(g.at(x, peak - 0.1).x > 0 && g.at(x, peak + 0.1).x == 0);
    }
});

shows!(another_scene, "MultipleScenes/glTF/MultipleScenes.gltf", |mut g| {
    assert!(g.at(0.8, 0.8).x > 0);
    g.studio.scene.despawn(g.root);
    g.prefab.spawn_scene(&mut g.studio.scene, 0, Transform::IDENTITY)?;
    g.redraw()?;
    assert!(g.at(0.8, 0.8).x == 0 && g.at(0.2, 0.2).x > 0);
    assert!(g.prefab.spawn_scene(&mut g.studio.scene, 2, Transform::IDENTITY).is_err());
});

shows!(the_cameras_of_a_file, "Cameras/glTF/Cameras.gltf", |mut g| {
    let own = g.studio.camera;
    let cameras: Vec<Entity> = g
        .studio
        .scene
        .query::<(Entity, &Camera)>()
        .iter()
        .map(|it| it.0)
        .filter(|&it| it != own)
        .collect();
    let mut narrowing = Vec::new();
    for camera in cameras {
        g.studio.scene.set_camera(camera)?;
        g.redraw()?;
        let widths: Vec<usize> = g
            .picture
            .pixels
            .chunks(384)
            .map(|row| row.iter().filter(|it| it[0] > 0).count())
            .filter(|&it| it > 0)
            .collect();
        narrowing.push(widths[0] + 20 < widths[widths.len() - 1]);
    }
    narrowing.sort();
    assert_eq!(narrowing, [false, true], "the square leans away, which only a perspective shows");
});

shows!(a_node_animation, "BoxAnimated/glTF-Binary/BoxAnimated.glb", |mut g| {
    assert_eq!(g.at(0.0, 0.6), IVec3::ZERO);
    g.pose(0, 0.3)?;
    assert_ne!(g.at(0.0, 0.6), IVec3::ZERO);
});

shows!(a_morph_animation, "AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb", |mut g| {
    g.studio.scene.set_transform(
        g.root,
        Transform::IDENTITY.rotated(Quat::from_rotation_y(90f32.to_radians())),
    );
    let mut area = |time: f32| {
        g.pose(0, time)?;
        anyhow::Ok(g.inside([-1.0, -1.0], [1.0, 1.0]).filter(|it| it.x > 0).count())
    };
    let (whole, thin) = (area(0.0)?, area(1.3)?);
    assert!(thin > 0 && thin < whole / 2, "{thin} of {whole}");
});

shows!(
    a_skin_is_culled_and_shadowed_where_it_is_posed,
    "SimpleSkin/glTF/SimpleSkin.gltf",
    |mut g| {
        // At one second its upper half has bent a quarter turn to the left, out of its resting box.
        g.pose(0, 1.0)?;
        assert!((g.extent()[0].x + 1.0).abs() < 0.02 && g.at(0.0, 1.9).x == 0);

        // Only the tip is in view, and then only its shadow on a wall, which the sun casts to the left.
        let scene = &mut g.studio.scene;
        scene.transform_mut(g.root).unwrap().translation.x = 1.9;
        g.redraw()?;
        assert!(g.at(1.0, 1.0).x > 0);
        let scene = &mut g.studio.scene;
        scene.transform_mut(g.root).unwrap().translation.x = 3.0;
        scene.spawn(
            Transform::at(Vec3::Z * -2.0),
            (MeshInstance::new(&mesh(shapes::quad(20.0, 20.0)), &g.prefab.materials()[0]),),
        );
        scene.insert(g.sun, (Light::default(), CastsShadows));
        (scene.environment.shadows.size, scene.environment.shadows.distance) = (256, 10.0);
        g.light_from(vec3(1.0, 0.0, 1.0))?;
        assert!(g.at(0.2, 1.0).x == 0 && g.at(-0.2, 1.0).x > 0 && g.at(0.2, 0.2).x > 0);
    }
);

shows!(
    textures_in_files_with_awkward_names,
    "Unicode❤♻Test/glTF/Unicode❤♻Test.gltf",
    |g| {
        let [low, high] = g.extent();
        assert!(g.crosses_and_ticks(low.into(), high.into()).iter().all(|&count| count > 1000));
    }
);
