//! A list of what is in the room, and how it becomes entities and a grid of bounced light.

use std::collections::HashMap;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    materials::{Material, MaterialInfo, MaterialShader, Texture},
    mesh_pool::MeshData,
    scene::{MeshInstance, Scene, Transform},
};

use crate::meshes::rounded_box;

/// The least and greatest corners of the room, and of the window in its −X wall.
pub const ROOM: [Vec3; 2] = [vec3(-2.6, 0.0, -2.4), vec3(2.6, 2.8, 2.6)];
pub const WINDOW: [Vec3; 2] = [vec3(-2.6, 0.6, -1.65), vec3(-2.6, 2.45, 0.35)];
pub const TO_SUN: Vec3 = vec3(-0.84, 0.36, 0.41);
pub const SUNLIGHT: Vec3 = vec3(12.0, 9.2, 6.0);
pub const LAMPLIGHT: Vec3 = vec3(1.0, 0.52, 0.22);
/// How many light probes there are along each axis.
const PROBES: UVec3 = uvec3(40, 24, 40);

/// The cases of `surface` in `furnishings.glsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stuff {
    Paint,
    Plaster,
    Parquet,
    Wood,
    Fabric,
    Rug,
    Leather,
    Glaze,
    Brass,
    Canvas,
    Curtain,
    Leaf,
    Shade,
    Outdoors,
}

/// What a thing is made of, and its sRGB colour.
pub type Finish = (Stuff, u32);
pub const BRASS: Finish = (Stuff::Brass, 0xe8c482);

#[derive(Default)]
pub struct Plan {
    things: Vec<(Geometry, Transform, Finish)>,
    /// The boxes that stop and bounce light, as GLSL.
    blocks: String,
    /// Where the bulbs are.
    pub lamps: Vec<Vec3>,
}

impl Plan {
    pub fn add(&mut self, shape: Geometry, place: Transform, finish: Finish) {
        self.things.push((shape, place, finish));
    }

    pub fn put(&mut self, shape: Geometry, at: Vec3, finish: Finish) {
        self.add(shape, Transform::at(at), finish);
    }

    /// A box with round edges, between two corners.
    pub fn slab(&mut self, min: Vec3, max: Vec3, radius: f32, finish: Finish) {
        self.put(rounded_box(max - min, radius), min.midpoint(max), finish);
    }

    /// An unseen box that stands for a thing in the bounced light and the contact shadows.
    pub fn block(&mut self, min: Vec3, max: Vec3, radius: f32, (_, color): Finish) {
        let (center, reach, albedo) = (min.midpoint(max), (max - min) / 2.0, srgb(color));
        self.blocks += &format!("visit({center:?}, {reach:?}, {radius:?}, {albedo:?}); ");
    }

    /// A slab that is big enough to be a block too.
    pub fn solid(&mut self, min: Vec3, max: Vec3, radius: f32, finish: Finish) {
        self.slab(min, max, radius, finish);
        self.block(min, max, radius, finish);
    }

    /// The plan as shaders see it. In lower case, glam prints its vectors as GLSL.
    fn glsl(&self) -> Shader {
        let lamps: String = self.lamps.iter().map(|bulb| format!("visit({bulb:?}); ")).collect();
        let defines = [
            ("ROOM_MIN", format!("{:?}", ROOM[0])),
            ("ROOM_MAX", format!("{:?}", ROOM[1])),
            ("WINDOW_MIN", format!("{:?}", WINDOW[0])),
            ("WINDOW_MAX", format!("{:?}", WINDOW[1])),
            ("TO_SUN", format!("{:?}", TO_SUN.normalize())),
            ("SUNLIGHT", format!("{SUNLIGHT:?}")),
            ("LAMPLIGHT", format!("{LAMPLIGHT:?}")),
            ("PROBES", format!("{:?}", PROBES.as_ivec3())),
            ("EACH_LAMP(visit)", lamps),
            ("EACH_BLOCK(visit)", self.blocks.clone()),
        ];
        let lines = defines.map(|(name, it)| format!("#define {name} {}\n", it.to_lowercase()));
        Shader::new("plan.glsl", lines.concat())
    }

    /// Works out the light that does not come straight from the sun or a spot.
    fn bake(&self, gpu: &Gpu) -> Result<Texture> {
        let size = uvec2(6 * PROBES.x, PROBES.y * PROBES.z);
        let image =
            || Image::new(gpu, ImageInfo::new(size, vk::Format::R16G16B16A16_SFLOAT).storage());
        let (direct, even, odd) = (image()?, image()?, image()?);
        let build = |shader: Shader| Pipeline::compute(shader.include(self.glsl())).build(gpu);
        let shine = build(shader!("../../shaders/room/shine.comp"))?;
        let bounce = build(shader!("../../shaders/room/bounce.comp"))?;
        let linear = SamplerInfo::LINEAR.clamp();
        let sampler = Sampler::new(gpu, linear)?;
        gpu.run(|commands| {
            commands.compute("shine", |pass| {
                pass.bind(&shine).set("result", &direct).dispatch(PROBES);
            })?;
            [(&direct, &odd), (&odd, &even), (&even, &odd)].into_iter().try_for_each(
                |(from, to)| {
                    commands.compute("bounce", |pass| {
                        pass.bind(&bounce).set("direct", (&direct, &sampler));
                        pass.set("previous", (from, &sampler)).set("result", to).dispatch(PROBES);
                    })
                },
            )
        })?;
        Ok(Texture { sampler: linear, ..odd.into() })
    }

    pub fn spawn(&self, gpu: &Gpu, scene: &mut Scene) -> Result<()> {
        let probes = self.bake(gpu)?;
        let hook = shader!("../../shaders/room/furnishings.glsl").include(self.glsl());
        let shader = MaterialShader::surface(hook);
        let mut materials = HashMap::new();
        for &(ref shape, place, (stuff, color)) in &self.things {
            let material = materials.entry((stuff, color)).or_insert_with(|| {
                Material::new(MaterialInfo {
                    base_color: srgb(color),
                    double_sided: matches!(stuff, Stuff::Curtain | Stuff::Leaf | Stuff::Shade),
                    shader: Some(shader.clone()),
                    parameters: [Vec4::splat(stuff as u8 as f32), Vec4::ZERO],
                    textures: [Some(probes.clone()), None, None],
                    ..Default::default()
                })
            });
            let mut instance = MeshInstance::new(&MeshData::from_geometry(shape)?, material);
            instance.casts_shadows = stuff != Stuff::Outdoors;
            scene.spawn(place, (instance,));
        }
        Ok(())
    }
}
