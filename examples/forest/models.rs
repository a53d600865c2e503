//! Trees, grass and boulders, each at its levels of detail.

use anyhow::Result;
use fastrand::Rng;
use vck::prelude::*;
use vck_cookbook::{
    materials::{Alpha, Hooks, Material, MaterialInfo, MaterialShader, Shading},
    scene::MeshInstance,
};

use crate::{
    billboard::Billboard,
    noise::Dice,
    paint::{self, Painting},
    shape::Shape,
    tree::Species,
    weather::SHADOW_DISTANCE,
};

/// What is drawn up to each distance from the eye. The last distance is infinite.
pub type Model = Vec<(f32, MeshInstance)>;

/// What all trees share.
pub struct Nursery {
    gpu: Gpu,
    /// Leaves then needles, and brown bark then white.
    sprays: [(Painting, Material); 2],
    barks: [(Painting, Material); 2],
    billboard: MaterialInfo,
}

/// A matt material that sways in the wind.
fn plant(surface: Option<Shader>, vertex: Shader, reach: f32) -> MaterialInfo {
    MaterialInfo {
        // With normals that are bent on purpose, a Fresnel term would turn crowns grey.
        shading: Shading::BlinnPhong,
        specular: Vec3::ZERO,
        shininess: 1.0,
        double_sided: surface.is_some(),
        shader: Some(MaterialShader::new(Hooks { vertex: Some(vertex), surface, reach })),
        ..MaterialInfo::default()
    }
}

const SWAY: Shader = shader!("../../shaders/forest/sway.glsl");

impl Nursery {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let painted = |painting: Painting, info: &MaterialInfo| -> Result<(Painting, Material)> {
            let base_color_map = Some(painting.texture(gpu)?);
            Ok((painting, Material::new(MaterialInfo { base_color_map, ..info.clone() })))
        };
        let masked = |info| MaterialInfo { alpha: Alpha::Mask, ..info };
        let leaves = masked(plant(Some(shader!("../../shaders/forest/leaves.glsl")), SWAY, 1.0));
        let passing = |share: f32| MaterialInfo {
            parameters: [vec4(0.6 * share, share, 0.0, 0.0); 2],
            ..leaves.clone()
        };
        let wood = plant(None, SWAY, 1.0);
        let billboard = masked(plant(
            Some(shader!("../../shaders/forest/crown.glsl")),
            shader!("../../shaders/forest/billboard.glsl"),
            8.0,
        ));
        Ok(Self {
            gpu: gpu.clone(),
            sprays: [
                painted(paint::spray(false), &passing(1.0))?,
                painted(paint::spray(true), &passing(0.45))?,
            ],
            barks: [painted(paint::bark(false), &wood)?, painted(paint::bark(true), &wood)?],
            billboard,
        })
    }

    pub fn tree(&self, species: &Species, seed: u64) -> Result<Model> {
        let (spray, leaves) = &self.sprays[usize::from(species.needles)];
        let (bark, wood) = &self.barks[usize::from(species.white_bark)];
        let [fine, coarse] = [false, true].map(|coarse| species.grow(seed, coarse));
        let solid = |[trunk, crown]: &[Shape; 2]| -> Result<MeshInstance> {
            Ok(MeshInstance::new(&trunk.mesh()?, wood).with(&crown.mesh()?, leaves))
        };

        let Billboard { shape, colors, normals } =
            Billboard::of([(&fine[0], bark), (&fine[1], spray)]);
        let material = Material::new(MaterialInfo {
            base_color_map: Some(colors.texture(&self.gpu)?),
            textures: [Some(normals.texture(&self.gpu)?), None, None],
            parameters: [leaves.info().parameters[0].with_x(species.spread); 2],
            ..self.billboard.clone()
        });
        let flat = MeshInstance::new(&shape.mesh()?, &material);
        let size = (species.height / 10.0).clamp(0.75, 1.0);
        Ok(vec![
            (42.0 * size, solid(&fine)?),
            (78.0 * size, solid(&coarse)?),
            (1.2 * SHADOW_DISTANCE, flat.clone()),
            (f32::INFINITY, MeshInstance { casts_shadows: false, ..flat }),
        ])
    }
}

/// A patch of grass, whose blades are triangles and so need no mask.
pub fn grass() -> Result<Model> {
    let info = plant(Some(shader!("../../shaders/forest/grass.glsl")), SWAY, 0.2);
    let material =
        Material::new(MaterialInfo { parameters: [vec4(0.0, 0.8, 0.0, 0.0); 2], ..info });
    let patch = |blades: u32, width: f32| -> Result<MeshInstance> {
        let (mut dice, mut shape) = (Rng::with_seed(1), Shape::default());
        for _ in 0..blades {
            let root = dice.offset().with_y(0.0) * 0.3;
            let (lean, height) = (root + dice.offset().with_y(0.0) * 0.45, dice.between(0.2, 0.6));
            let across = dice.offset().with_y(0.0).normalize() * width;
            let tip =
                srgb(0x5a6c30).lerp(srgb(0xb8985a), dice.between(0.0, 1.0).powf(1.5)).truncate();
            shape.join([0, 1, 2, 2, 1, 3, 2, 3, 4]);
            for (t, side) in [(0.0, -1.0), (0.0, 1.0), (0.6, -0.8), (0.6, 0.8), (1.0, 0.0)] {
                let position = root + (Vec3::Y * t + lean * t * t) * height + across * side;
                let color = (tip * (0.2 + 0.8 * t)).extend(t * t);
                shape.vertex(position, Vec3::Y * 0.6 + lean, Vec2::ZERO, color);
            }
        }
        Ok(MeshInstance { casts_shadows: false, ..MeshInstance::new(&shape.mesh()?, &material) })
    };
    let (fine, coarse) = (patch(56, 0.007)?, patch(18, 0.018)?);
    let hidden = MeshInstance { visible: false, ..coarse.clone() };
    Ok(vec![(16.0, fine), (45.0, coarse), (140.0, patch(7, 0.05)?), (f32::INFINITY, hidden)])
}

/// A ball with flat faces knocked off it.
pub fn boulder(gpu: &Gpu) -> Result<Model> {
    let material = Material::new(MaterialInfo {
        base_color: srgb(0x7a7770),
        roughness: 0.85,
        textures: [Some(paint::grain().texture(gpu)?), None, None],
        shader: Some(MaterialShader::surface(shader!("../../shaders/forest/stone.glsl"))),
        ..MaterialInfo::default()
    });
    let mut dice = Rng::with_seed(3);
    let faces: Vec<Vec3> =
        (0..26).map(|_| dice.offset().normalize() * dice.between(1.0, 1.45)).collect();
    let stone = |segments: u32| -> Result<MeshInstance> {
        let (ball, mut shape) = (shapes::sphere(1.0, segments), Shape::default());
        shape.join(ball.indices);
        for Vertex { normal: way, .. } in ball.vertices {
            // A high power picks the nearest face, and rounds the edges between two.
            let pull = |face: &Vec3| face.dot(way).max(0.0).powi(19);
            let sum: f32 = faces.iter().map(|face| pull(face) * face.dot(way)).sum();
            let normal = faces.iter().map(|face| *face * pull(face)).sum();
            shape.vertex(way / sum.powf(0.05), normal, Vec2::ZERO, Vec4::ONE);
        }
        Ok(MeshInstance::new(&shape.mesh()?, &material))
    };
    Ok(vec![(25.0, stone(28)?), (f32::INFINITY, stone(8)?)])
}
