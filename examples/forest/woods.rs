//! Where everything grows, and which of its levels of detail shows.

use std::{collections::HashSet, f32::consts::TAU};

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use vck::prelude::*;
use vck_cookbook::scene::{Entity, Parameters, Scene, Transform};

use crate::{
    land::{LAKE, Land, WORLD, inland},
    models::{self, Model, Nursery},
    noise::{Dice, noise, ramp},
    tree::{self, Species},
};

const SPECIES: [Species; 8] = {
    use tree::{BEECH, BIRCH, BUSH, LARCH, MAPLE, SPRUCE};
    [
        SPRUCE,
        Species { spread: 3.3, height: 21.0, ..SPRUCE },
        LARCH,
        BIRCH,
        BIRCH,
        BEECH,
        MAPLE,
        BUSH,
    ]
};
/// Models: those of [`SPECIES`], and two more.
const SPRUCE: usize = 0;
const LARCH: usize = 2;
const BIRCH: usize = 3;
const BEECH: usize = 5;
const MAPLE: usize = 6;
const BUSH: usize = 7;
const GRASS: usize = 8;
const BOULDER: usize = 9;

/// The trees and the boulders that frame the opening view: model, X, Z and size.
const FRAME: [(usize, f32, f32, f32); 5] = [
    (BIRCH, -10.9, -15.5, 0.95),
    (BIRCH + 1, -13.4, -17.0, 0.8),
    (SPRUCE, 19.0, -27.0, 0.72),
    (SPRUCE + 1, 15.0, -25.5, 0.33),
    (MAPLE, 26.0, -28.0, 0.7),
];
const STONES: [(f32, f32, f32); 6] = [
    (4.6, -9.2, 0.9),
    (6.1, -11.0, 0.55),
    (3.2, -9.5, 0.4),
    (-5.2, -11.5, 0.7),
    (-3.9, -12.2, 0.35),
    (10.0, -22.0, 1.1),
];
/// No two trees share a square of this side.
const SPACING: f32 = 4.5;
const TREE_LINE: f32 = 300.0;

struct Placed {
    entity: Entity,
    position: Vec3,
    model: usize,
    level: Option<usize>,
}

/// All that stands on the land.
pub struct Woods {
    models: Vec<Model>,
    placed: Vec<Placed>,
    dice: Rng,
}

impl Woods {
    pub fn spawn(gpu: &Gpu, scene: &mut Scene, land: &Land, trees: usize) -> Result<Self> {
        let nursery = Nursery::new(gpu)?;
        let grown = SPECIES.par_iter().enumerate().map(|(seed, it)| nursery.tree(it, seed as u64));
        let mut models = grown.collect::<Result<Vec<Model>>>()?;
        models.extend([models::grass()?, models::boulder(gpu)?]);
        let mut woods = Self { models, placed: Vec::new(), dice: Rng::with_seed(11) };
        woods.add_undergrowth(scene, land);
        woods.add_trees(scene, land, trees);
        Ok(woods)
    }

    /// The first trees line the shore, and later ones climb ever further up the hills.
    fn add_trees(&mut self, scene: &mut Scene, land: &Land, count: usize) {
        for (model, x, z, size) in FRAME.into_iter().take(count) {
            self.add(scene, model, land.point(vec2(x, z)), size);
        }
        let (mut dice, mut taken) = (Rng::with_seed(5), HashSet::new());
        while FRAME.len() + taken.len() < count {
            let depth = 16.0 + 0.03 * taken.len() as f32;
            let at = LAKE + dice.offset().truncate() * (130.0 + 3.0 * depth).min(0.45 * WORLD);
            let (inland, behind) = (inland(at), ramp(-90.0, 0.0, at.y));
            let chance = (-inland / depth).exp() * (1.0 - 0.8 * behind);
            if inland < 2.0 || at.length() < 34.0 || dice.between(0.0, 1.0) > chance {
                continue;
            }
            let ground = land.point(at);
            if ground.y > TREE_LINE || !taken.insert((at / SPACING).floor().as_ivec2()) {
                continue;
            }
            // Each kind keeps company with its own, and the broad-leaved ones like the shore.
            let grove = noise(at.x / 28.0, at.y / 28.0) + 0.7 * dice.signed();
            let model = match grove + 0.75 * ramp(35.0, 0.0, inland) {
                ..0.4 => SPRUCE + usize::from(dice.bool()),
                ..0.55 => LARCH,
                ..0.72 => BEECH,
                ..1.3 => BIRCH + usize::from(dice.bool()),
                _ => MAPLE,
            };
            let size = dice.between(0.6, 1.15) * (0.75 + 0.25 * ramp(2.0, 12.0, inland));
            self.add(scene, model, ground, size);
        }
    }

    fn add_undergrowth(&mut self, scene: &mut Scene, land: &Land) {
        for (x, z, size) in STONES {
            self.add(scene, BOULDER, land.point(vec2(x, z)).max(Vec3::MIN.with_y(-0.1)), size);
        }
        let (mut dice, near) = (Rng::with_seed(2), vec2(0.0, -11.0));
        for (model, count, middle, radius, band, [small, large]) in [
            (BUSH, 420, LAKE, 150.0, 0.8..5.0, [0.7, 1.9]),
            (BOULDER, 220, LAKE, 150.0, -1.5..1.5, [0.3, 1.1]),
            (BOULDER, 260, near, 20.0, -1.6..0.8, [0.05, 0.3]),
            (GRASS, 1300, near, 16.0, 0.4..7.0, [0.55, 1.3]),
            (GRASS, 900, near, 40.0, 0.0..20.0, [0.9, 1.6]),
            (GRASS, 3500, LAKE, 150.0, -0.5..4.0, [1.3, 2.4]),
        ] {
            for _ in 0..count {
                let mut places =
                    std::iter::repeat_with(|| middle + dice.offset().truncate() * radius);
                // Nothing large may stand in front of the opening view.
                let free = |at: Vec2| middle == near && radius < 30.0 || at.length() > 24.0;
                let at =
                    places.find(|&at| free(at) && band.contains(&inland(at))).unwrap_or(middle);
                let size = small + (large - small) * dice.between(0.0, 1.0).powi(2);
                self.add(scene, model, land.point(at), size);
            }
        }
    }

    fn add(&mut self, scene: &mut Scene, model: usize, position: Vec3, size: f32) {
        let dice = &mut self.dice;
        let (lean, squat) = if model == BOULDER { (0.4, 0.7) } else { (0.05, 1.0) };
        let turn = Quat::from_scaled_axis(dice.offset() * lean)
            * Quat::from_rotation_y(dice.between(0.0, TAU));
        let scale = vec3(1.0, squat * dice.between(0.9, 1.15), 1.0) * size;
        let tint =
            vec3(dice.between(0.82, 1.15), dice.between(0.9, 1.08), 1.0) * dice.between(0.8, 1.15);
        let parameters = Parameters { values: [tint.extend(0.0); 4] };
        let entity =
            scene.spawn(Transform::at(position).rotated(turn).scaled(scale), (parameters,));
        self.placed.push(Placed { entity, position, model, level: None });
    }

    /// Gives each its level of detail. Only those that change cost the renderer anything.
    pub fn update(&mut self, scene: &mut Scene, eye: Vec3) {
        for placed in &mut self.placed {
            let (levels, away) = (&self.models[placed.model], placed.position.distance(eye));
            let level_at = |away: f32| levels.partition_point(|(reach, _)| *reach < away);
            // The slack keeps a tree from flickering between two levels.
            let fitting = level_at(away * 0.95)..=level_at(away * 1.05);
            if !placed.level.is_some_and(|level| fitting.contains(&level)) {
                let level = *placed.level.insert(level_at(away));
                scene.insert(placed.entity, (levels[level].1.clone(),));
            }
        }
    }
}
