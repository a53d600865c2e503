//! What `renderer` draws, by derived pixels, as a scene changes.

use std::f32::consts::PI;

use anyhow::Result;
use vck::{Error, Features, GpuInfo, Picture, Tolerance, prelude::*};
use vck_cookbook::{
    lights::Light,
    materials::{Alpha, Material, MaterialInfo, MaterialShader, Shading},
    renderer::Renderer,
    scene::{MeshInstance, Parameters, Scene, Transform},
};
use vck_harness::{assert_error, assert_pixel, unless_unsupported};

use crate::studio::{BLUE, GREEN, RED, SIDE, Studio, at, empty_scene, encoded, mesh, unlit};

/// glTF's reflectance, straight from its formulas.
fn reflected(base: Vec3, metallic: f32, roughness: f32, normal: Vec3, light: Vec3) -> Vec3 {
    let (half, alpha2) = ((light + Vec3::Z).normalize(), roughness.powi(4));
    let (n_l, n_v) = (normal.dot(light), normal.z);
    let spread = alpha2 / (PI * (normal.dot(half).powi(2) * (alpha2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f32| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    let specular = spread * 0.5 / (n_l * root(n_v) + n_v * root(n_l));
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - half.z).powi(5);
    let dielectric =
        (1.0 - fresnel(Vec3::splat(0.04))) * base / PI + fresnel(Vec3::splat(0.04)) * specular;
    dielectric.lerp(fresnel(base) * specular, metallic) * n_l
}

#[test]
fn the_sun_lights_as_gltf_says_also_under_uneven_scale_and_mirroring() -> Result<()> {
    let mut studio = Studio::new()?;
    let (light, base) = (vec3(1.0, 1.0, 2.0).normalize(), vec3(0.8, 0.4, 0.1));
    studio
        .scene
        .spawn(Transform::at(light).looking_at(Vec3::ZERO), (Light::directional(Vec3::ONE, 2.0),));
    let cases = [
        (-2.0, 2.0, 0.0, Vec3::ONE),
        (2.0, 2.0, 1.0, Vec3::ONE),
        (-2.0, -2.0, 0.0, vec3(0.5, 1.0, 2.0)),
        (2.0, -2.0, 0.0, vec3(-2.0, 1.0, 1.0)),
    ];
    for (x, y, metallic, scale) in cases {
        let material = Material::new(MaterialInfo {
            base_color: base.extend(1.0),
            metallic,
            roughness: 0.6,
            ..MaterialInfo::default()
        });
        let (parent, square) = (
            studio.scene.spawn(Transform::at(vec3(x, y, 0.0)).scaled(scale), ()),
            studio.square(Vec3::ZERO, &material),
        );
        studio.scene.transform_mut(square).unwrap().rotation = Quat::from_rotation_y(0.5);
        studio.scene.set_parent(square, parent)?;
    }
    let picture = studio.picture()?;
    for (x, y, metallic, scale) in cases {
        let normal = (Quat::from_rotation_y(0.5) * Vec3::Z / scale).normalize();
        assert_pixel(
            &picture,
            at(x, y),
            encoded(2.0 * reflected(base, metallic, 0.6, normal, light)),
            1,
        );
    }
    Ok(())
}

#[test]
fn edits_to_materials_and_instances_show_in_the_next_frame() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.scene.materials.insert("paint".into(), unlit(RED));
    let paint = studio.scene.materials["paint"].clone();
    let [left, right] = [-2.0, 2.0].map(|x| studio.square(Vec3::X * x, &paint));
    let expect = |studio: &mut Studio, colors: [[u8; 3]; 2]| -> Result<()> {
        let picture = studio.picture()?;
        assert_pixel(&picture, at(-2.0, 0.0), colors[0], 1);
        assert_pixel(&picture, at(2.0, 0.0), colors[1], 1);
        Ok(())
    };
    expect(&mut studio, [[255, 0, 0]; 2])?;
    paint.edit(|info| info.base_color = GREEN.with_w(0.5));
    expect(&mut studio, [[0, 255, 0]; 2])?;
    paint.edit(|info| info.alpha = Alpha::Blend);
    expect(&mut studio, [[0, 188, 0]; 2])?;

    studio.scene.get_mut::<MeshInstance>(left).unwrap().visible = false;
    let small = mesh(shapes::cube(1.0));
    studio.scene.insert(
        right,
        (MeshInstance::new(&small, &unlit(BLUE)).with(&mesh(shapes::quad(2.0, 2.0)), &unlit(RED)),),
    );
    expect(&mut studio, [[0; 3], [0, 0, 255]])?;
    assert_pixel(&studio.picture()?, at(2.8, 0.0), [255, 0, 0], 0);
    Ok(())
}

#[test]
fn blended_objects_are_drawn_far_to_near() -> Result<()> {
    let mut studio = Studio::new()?;
    let glass = |color: Vec4| {
        Material::new(MaterialInfo {
            base_color: color.with_w(0.5),
            shading: Shading::Unlit,
            alpha: Alpha::Blend,
            ..MaterialInfo::default()
        })
    };
    let near = studio.square(Vec3::Z, &glass(RED));
    studio.square(Vec3::ZERO, &glass(GREEN));
    studio.square(Vec3::Z * -2.0, &unlit(BLUE));
    studio.square(Vec3::Z * -3.0, &glass(RED));
    assert_pixel(&studio.picture()?, at(0.0, 0.0), encoded(vec3(0.5, 0.25, 0.25)), 2);
    studio.scene.set_transform(near, Transform::at(Vec3::NEG_Z).scaled(vec3(-1.0, 1.0, 1.0)));
    assert_pixel(&studio.picture()?, at(0.0, 0.0), encoded(vec3(0.25, 0.5, 0.25)), 2);
    Ok(())
}

#[test]
fn an_entity_has_shader_parameters_of_its_own() -> Result<()> {
    let mut studio = Studio::new()?;
    let hook = "void surface(inout Surface s) { s.base_color.rgb = entity_parameter(3).rgb + material_parameter(1).rgb; }";
    let material = unlit(Vec4::ONE);
    material.edit(|info| {
        (info.shader, info.parameters[1]) =
            (Some(MaterialShader::surface(Shader::new("tint.glsl", hook))), BLUE)
    });
    let [first, _, third] = [-3.0, 0.0, 3.0].map(|x| studio.square(Vec3::X * x, &material));
    studio.scene.insert(first, (Parameters { values: [RED; 4] },));
    let picture = studio.picture()?;
    for (x, color) in [(-3.0, [255, 0, 255]), (0.0, [0, 0, 255]), (3.0, [0, 0, 255])] {
        assert_pixel(&picture, at(x, 0.0), color, 0);
    }

    // A new entity at the same index must not inherit them.
    studio.scene.despawn(first);
    studio.square(Vec3::X * -3.0, &material);
    studio.scene.insert(third, (Parameters { values: [GREEN; 4] },));
    let picture = studio.picture()?;
    assert_pixel(&picture, at(-3.0, 0.0), [0, 0, 255], 0);
    assert_pixel(&picture, at(3.0, 0.0), [0, 255, 255], 0);
    Ok(())
}

#[test]
fn scenes_can_be_switched_and_what_is_unused_is_unloaded() -> Result<()> {
    let mut studio = Studio::with(GpuInfo::default(), 1)?;
    for x in [-3.0, 0.0, 3.0] {
        studio.square(Vec3::X * x, &unlit(RED));
    }
    let first = studio.picture()?;
    let mut other = std::mem::replace(&mut studio.scene, empty_scene().0);
    studio.square(Vec3::ZERO, &unlit(GREEN));
    let second = studio.picture()?;
    assert_pixel(&second, at(0.0, 0.0), [0, 255, 0], 0);
    assert_pixel(&second, at(3.0, 0.0), [0; 3], 0);

    (0..65).try_for_each(|_| studio.step())?;
    assert_eq!((studio.renderer.stats().meshes, studio.renderer.stats().materials), (1, 1));
    std::mem::swap(&mut studio.scene, &mut other);
    studio.picture()?.compare(&first, Tolerance::EXACT)
}

#[test]
fn an_abandoned_frame_or_a_second_renderer_loses_no_change() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.step()?;
    studio.square(Vec3::X * -2.0, &unlit(RED));
    studio.renderer.draw_into(&mut studio.gpu.commands()?, &mut studio.scene, &studio.target)?;
    assert_pixel(&studio.picture()?, at(-2.0, 0.0), [255, 0, 0], 0);

    studio.square(Vec3::X * 2.0, &unlit(GREEN));
    let mut second = Renderer::new(&studio.gpu)?;
    studio.gpu.run(|commands| second.draw_into(commands, &mut studio.scene, &studio.target))?;
    assert_pixel(&studio.picture()?, at(2.0, 0.0), [0, 255, 0], 0);
    Ok(())
}

#[test]
fn a_scene_drawn_into_a_target_with_no_depth_can_be_a_texture() -> Result<()> {
    let mut studio = Studio::new()?;
    let screen = Target::new(
        &studio.gpu,
        UVec2::splat(SIDE),
        TargetLayout::new([vk::Format::R16G16B16A16_SFLOAT]),
    )?;
    studio.square(vec3(-2.0, 2.0, 1.0), &unlit(GREEN));
    studio.square(vec3(-2.0, 2.0, 0.0), &unlit(RED));
    studio.gpu.run(|commands| studio.renderer.draw_into(commands, &mut studio.scene, &screen))?;

    studio.scene = empty_scene().0;
    let material = unlit(Vec4::ONE);
    material.edit(|info| info.base_color_map = Some(screen.color().clone().into()));
    studio.square(Vec3::ZERO, &material);
    let Some(picture) = unless_unsupported(studio.picture())? else { return Ok(()) };
    assert_pixel(&picture, at(-0.5, 0.5), [0, 255, 0], 0);
    assert_pixel(&picture, at(0.5, -0.5), [0; 3], 0);
    Ok(())
}

#[test]
fn what_is_lacking_is_named_and_the_renderer_goes_on() -> Result<()> {
    let lacking = |choose: fn(&mut Features)| {
        Studio::with(GpuInfo { without: Features::with(choose), ..GpuInfo::default() }, 1)
    };
    let error = lacking(|f| f.core.draw_indirect_first_instance = vk::TRUE).err().unwrap();
    assert_eq!(
        error.downcast_ref(),
        Some(&Error::MissingFeatures(vec!["draw_indirect_first_instance".into()]))
    );

    let mut studio = lacking(|f| f.v12.runtime_descriptor_array = vk::TRUE)?;
    let (material, image) =
        (unlit(RED), Picture::from_fn(UVec2::ONE, |_| [255; 4]).to_texture(&studio.gpu)?);
    material.edit(|info| (info.name, info.base_color_map) = ("wood".into(), Some(image.into())));
    studio.square(Vec3::ZERO, &material);
    assert_error(studio.step(), &["wood", "runtime_descriptor_array"]);
    material.edit(|info| info.base_color_map = None);
    assert_pixel(&studio.picture()?, at(0.0, 0.0), [255, 0, 0], 0);

    studio.scene = Scene::new();
    assert_error(studio.step(), &["no camera"]);
    Ok(())
}

#[test]
fn a_ball_that_is_scaled_flat_is_lit_as_a_disc() -> Result<()> {
    let mut studio = Studio::new()?;
    let ball = MeshInstance::new(&mesh(shapes::sphere(3.0, 8)), &Material::color(RED));
    let facing = Transform::IDENTITY.rotated(Quat::from_rotation_x(PI / 2.0));
    studio.scene.spawn(facing.scaled(vec3(1.0, 0.0, 1.0)), (ball,));
    studio.scene.spawn(Transform::IDENTITY, (Light::directional(Vec3::ONE, 1.0),));
    let picture = studio.picture()?;
    let [red, green, blue, _] = picture.pixel(SIDE / 2, SIDE / 2);
    assert!(red > 100 && red > green, "{red} {green} {blue}");
    assert_pixel(&picture, at(2.5, 0.1), [red, green, blue], 2);
    Ok(())
}

#[test]
fn images_of_a_size_that_is_no_longer_drawn_are_freed() -> Result<()> {
    let mut studio = Studio::new()?;
    studio.scene.environment.post.fxaa = true;
    let mut used = Vec::new();
    for (side, frames) in [(16, 4), (512, 1), (16, 70)] {
        studio.target = Target::new(&studio.gpu, UVec2::splat(side), studio.target.layout())?;
        (0..frames).try_for_each(|_| studio.step())?;
        let memory = studio.gpu.memory();
        used.push(memory.used - memory.scratch);
    }
    assert!(used[2] < used[0] + 512 * 512, "{used:?}");
    Ok(())
}
