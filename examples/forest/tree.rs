//! Growing a tree from a few numbers.

use fastrand::Rng;
use vck::prelude::*;

use crate::{
    noise::{Dice, noise, ramp},
    paint::OUTLINE,
    shape::Shape,
};

/// A kind of tree. Lengths are in metres.
#[derive(Clone, Copy)]
pub struct Species {
    pub needles: bool,
    pub white_bark: bool,
    pub height: f32,
    /// The share of the trunk that has no branches.
    pub bare: f32,
    /// The longest branch.
    pub spread: f32,
    pub branches: u32,
    /// The length of a spray of leaves, and how many a metre of branch has.
    pub spray: f32,
    pub density: f32,
    /// The sRGB colours that its leaves lie between.
    pub colors: [u32; 2],
}

pub const SPRUCE: Species = Species {
    needles: true,
    white_bark: false,
    height: 19.0,
    bare: 0.07,
    spread: 3.9,
    branches: 150,
    spray: 1.4,
    density: 2.5,
    colors: [0x42623e, 0x6c7e3e],
};
pub const LARCH: Species =
    Species { height: 17.0, bare: 0.16, spread: 3.4, colors: [0xa89a38, 0xd0a434], ..SPRUCE };
pub const BIRCH: Species = Species {
    needles: false,
    white_bark: true,
    height: 13.0,
    bare: 0.22,
    spread: 3.3,
    branches: 44,
    spray: 1.05,
    density: 5.6,
    colors: [0xc8bc40, 0xffc436],
};
pub const BEECH: Species = Species {
    white_bark: false,
    height: 12.0,
    bare: 0.17,
    spread: 4.7,
    branches: 38,
    spray: 1.35,
    density: 4.2,
    colors: [0x5c7c2e, 0x9ea338],
    ..BIRCH
};
pub const MAPLE: Species =
    Species { height: 10.0, spread: 4.2, density: 4.6, colors: [0xe0962c, 0xc05c2a], ..BEECH };
pub const BUSH: Species = Species {
    height: 1.7,
    bare: 0.05,
    spread: 1.3,
    branches: 16,
    spray: 0.7,
    density: 6.0,
    colors: [0x6f8234, 0xbf9c3a],
    ..BEECH
};

/// Where a spray of leaves is on its tree.
struct Spray {
    root: Vec3,
    way: Vec3,
    /// The side that its face is turned to.
    face: Vec3,
    /// The normal of the crown there. Lit by that and not as a flat card, a crown looks round.
    outward: Vec3,
    color: Vec3,
    /// From 0 at the trunk to 1 at the tip of its branch.
    exposure: f32,
}

impl Species {
    /// The wood and the leaves of one tree. A coarse one is the same tree with fewer, larger sprays.
    pub fn grow(&self, seed: u64, coarse: bool) -> [Shape; 2] {
        let (mut dice, mut wood, mut sprays) = (Rng::with_seed(seed), Shape::default(), Vec::new());
        let crook = if self.needles { 0.004 } else { 0.035 } * self.height;
        let trunk = |share: f32| {
            let drift = |lane: f32| crook * share.sqrt() * noise(3.0 * share, lane + seed as f32);
            let girth = if self.white_bark { 0.0095 } else { 0.014 } * self.height;
            let radius = girth * (1.08 - share + 0.6 * (-40.0 * share).exp());
            vec4(drift(0.0), share * (self.height + 0.3) - 0.3, drift(50.0), radius)
        };
        let (rings, sides) = if coarse { (6, 4) } else { (16, 10) };
        let path: Vec<Vec4> =
            (0..=rings).map(|it| trunk((it as f32 / rings as f32).powf(1.5))).collect();
        wood.tube(&path, sides, 0.9);

        for branch in 0..self.branches {
            let up = (branch as f32 + dice.between(0.0, 1.0)) / self.branches as f32;
            // Short boughs must stand closer to hide the trunk.
            let up = if self.needles { up.powf(0.85) } else { up };
            let base = trunk(self.bare + (1.0 - self.bare) * up);
            let (sin, cos) = (2.4 * branch as f32 + 0.5 * dice.signed()).sin_cos();
            let out = vec3(cos, 0.0, sin);
            // Boughs of a conifer sag and turn up. Those of other trees rise and bend over.
            let (profile, rise, curl) = match self.needles {
                true => ((1.06 - up) * (0.75 + 3.0 * up).min(1.0), 1.1 * up * up - 0.5, 0.25),
                false => ((0.45 + 2.7 * up).min(1.0) * (1.1 - up * up).sqrt(), 0.45 + up, -0.35),
            };
            let length = self.spread * profile * dice.between(0.65, 1.1);
            let way = (out + Vec3::Y * (rise + 0.15 * dice.signed())).normalize();
            let limb = |t: f32| base.truncate() + (way * t + Vec3::Y * curl * t * t) * length;
            if !coarse && length > 0.3 * self.spread {
                let radius = (0.014 * length).min(0.6 * base.w);
                let path = [0.0, 0.3, 0.6, 0.95].map(|t| limb(t).extend(radius * (1.05 - t)));
                wood.tube(&path, if self.needles { 3 } else { 4 }, 0.35);
            }

            let (count, hue) = ((length * self.density).ceil() as u32, dice.between(0.0, 0.7));
            let [first, second] = self.colors.map(|hex| srgb(hex).truncate());
            for index in 0..count {
                let t = 1.0 - 0.75 * index as f32 / count as f32;
                let (aside, jitter) =
                    (out.cross(Vec3::Y) * [-1.0, 1.0][index as usize % 2], dice.offset());
                let (root, way, face) = if self.needles {
                    let fan =
                        if index == 0 { Vec3::Y * 0.1 } else { aside * 0.75 - Vec3::Y * 0.45 };
                    (limb(t - 0.2), way + fan + 0.2 * jitter, Vec3::Y + 0.7 * dice.offset())
                } else {
                    let root = limb(t) + dice.offset() * 0.13 * length;
                    (root, 0.6 * out + jitter - Vec3::Y * 0.35, out + Vec3::Y * 0.6 + dice.offset())
                };
                let clump = (root + 0.3 * way - limb(0.6)).normalize_or_zero();
                sprays.push(Spray {
                    root,
                    way: way.normalize() * if self.needles { 1.1 - 0.5 * up } else { 1.0 },
                    face,
                    outward: out
                        + Vec3::Y * (0.2 + 0.7 * up * up)
                        + 0.5 * clump
                        + 0.3 * dice.offset(),
                    color: first.lerp(second, hue + dice.between(0.0, 0.3)) * (0.7 + 0.3 * up),
                    exposure: t.max(up),
                });
            }
        }
        if self.needles {
            let (root, color) = (trunk(0.955).truncate(), srgb(self.colors[1]).truncate());
            let leader = |face| Spray {
                root,
                way: Vec3::Y * 0.9,
                face,
                outward: Vec3::Y,
                color,
                exposure: 1.0,
            };
            sprays.extend([Vec3::X, Vec3::Z].map(leader));
        }

        // The outermost come first, so that the depth test spares what they hide.
        sprays.sort_by(|a, b| b.exposure.total_cmp(&a.exposure));
        let (every, size) = if coarse { (2, 1.3 * self.spray) } else { (1, self.spray) };
        let mut leaves = Shape::default();
        sprays.iter().step_by(every).for_each(|spray| spray.add_card(&mut leaves, size));
        [wood, leaves]
    }
}

impl Spray {
    fn add_card(&self, shape: &mut Shape, size: f32) {
        let along = self.way * size;
        let across = along.cross(self.face).normalize() * along.length() * 0.85;
        shape.join([0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4]);
        for (v, half) in OUTLINE {
            for u in [half, -half].into_iter().take(if half > 0.0 { 2 } else { 1 }) {
                let offset = along * v + across * u - Vec3::Y * 0.2 * v * v * along.length();
                let light = 0.35 + 0.65 * ramp(0.2, 1.1, self.exposure + 0.4 * (v - 0.4));
                let (normal, color) = (self.outward + 0.5 * offset / size, self.color * light);
                shape.vertex(self.root + offset, normal, vec2(0.5 + u, v), color.extend(v));
            }
        }
    }
}
