//! What the demo shows: a colonnade, spheres from polished to rough, trees, and lamps.

use std::f32::consts::TAU;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    lights::{Light, PlacedLight},
    shadows::SpotShadow,
};

/// One box or ellipsoid.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
pub struct Thing {
    centre: Vec3,
    size: Vec3,
    color: Vec3,
    /// Roughness, metalness, and how brightly it glows at night.
    finish: Vec3,
}

impl Thing {
    /// A matte thing that stands on `foot`.
    fn new(foot: Vec3, size: Vec3, color: u32) -> Self {
        let centre = foot + Vec3::Y * size.y / 2.0;
        Self { centre, size, color: srgb(color).truncate(), finish: vec3(0.8, 0.0, 0.0) }
    }
}

pub struct Garden {
    /// Boxes, balls, and the bulbs, which cast no shadows.
    batches: Vec<(Mesh, Buffer<Thing>)>,
    bulbs: Vec<Thing>,
}

impl Garden {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let stone = 0xd8cdb8;
        let mut boxes = vec![
            Thing::new(Vec3::NEG_Y, vec3(3000.0, 1.0, 3000.0), 0x7d9450),
            Thing::new(vec3(0.0, 0.0, -28.0), vec3(15.0, 0.2, 88.0), 0xbfb198),
        ];
        let (mut balls, mut bulbs) = (Vec::new(), Vec::new());
        for x in [-6.0, 6.0] {
            boxes.push(Thing::new(vec3(x, 4.7, -34.0), vec3(1.0, 0.5, 66.0), stone));
            for foot in (0..17).map(|row| vec3(x, 0.2, -2.0 - 4.0 * row as f32)) {
                boxes.push(Thing::new(foot, vec3(0.6, 4.5, 0.6), stone));
                boxes.push(Thing::new(foot, vec3(1.0, 0.3, 1.0), stone));
            }
        }
        for (index, color) in
            [0xf5f5f5, 0xc03020, 0xffd27a, 0x2a62b8, 0xf0a888].into_iter().enumerate()
        {
            let foot = vec3(2.2 * (index as f32 - 2.0), 0.2, 3.0);
            let finish = vec3(0.05 + 0.12 * index as f32, f32::from(index % 2 == 0), 0.0);
            boxes.push(Thing::new(foot, vec3(0.9, 0.6, 0.9), stone));
            balls.push(Thing {
                finish,
                ..Thing::new(foot + Vec3::Y * 0.6, Vec3::splat(1.5), color)
            });
        }
        for index in 0..400 {
            let share = |step: f32| (index as f32 * step).fract();
            let around = Vec2::from_angle(share(0.618_034) * TAU);
            let (at, height) = (around * (22.0 + 0.5 * index as f32), 4.0 + 4.0 * share(0.754_878));
            if index % 2 == 0 && at.x.abs() > 11.0 {
                let foot = vec3(at.x, 0.0, at.y);
                boxes.push(Thing::new(foot, vec3(0.35, 2.0, 0.35), 0x5a4632));
                balls.push(Thing::new(
                    foot + Vec3::Y * 1.3,
                    vec3(0.45, 1.0, 0.45) * height,
                    0x3c6632,
                ));
            }
            let at = around * 2.4 * (index as f32 + 6.0).sqrt();
            let color = [0xffb060, 0xff7060, 0x70c0ff, 0xffe090][index % 4];
            let bulb = Thing::new(vec3(at.x, 0.55, at.y), Vec3::splat(0.1), color);
            bulbs.push(Thing { finish: vec3(0.3, 0.0, 30.0), ..bulb });
        }
        let shapes = [shapes::cube(1.0), shapes::sphere(0.5, 40), shapes::sphere(0.5, 8)];
        let upload = |(shape, things): (&Geometry, &Vec<Thing>)| {
            Ok((
                Mesh::new(gpu, shape)?,
                Buffer::new(gpu, vk::BufferUsageFlags::VERTEX_BUFFER, things)?,
            ))
        };
        let batches =
            shapes.iter().zip([&boxes, &balls, &bulbs]).map(upload).collect::<Result<_>>()?;
        Ok(Self { batches, bulbs })
    }

    /// The lamps at a brightness from 0 to 1, and the shadow of the floodlight among them.
    pub fn lamps(&self, brightness: f32) -> (Vec<PlacedLight>, Vec<SpotShadow>) {
        if brightness == 0.0 {
            return Default::default();
        }
        let (position, direction) = (vec3(-7.0, 6.0, 8.0), vec3(7.0, -5.0, -5.5));
        let (outer_angle, range) = (0.55, 30.0);
        let flood =
            Light::point(vec3(1.0, 0.9, 0.75), 220.0 * brightness, range).cone(0.35, outer_angle);
        let glow = |bulb: &Thing| Light::point(bulb.color, 1.5 * brightness, 3.0).at(bulb.centre);
        let flood = flood.at(position).towards(direction).with_shadow(0);
        let lights = self.bulbs.iter().map(glow).chain([flood]).collect();
        (lights, vec![SpotShadow { position, direction, outer_angle, range }])
    }

    pub fn draw(&self, pass: &mut Pass<'_>, with_bulbs: bool) {
        for (mesh, things) in &self.batches[..2 + usize::from(with_bulbs)] {
            pass.instances(things).draw_instanced(mesh, 0..things.len() as u32);
        }
    }
}
