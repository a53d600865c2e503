//! The floor, the walls, the window and what is seen through it.

use std::f32::consts::FRAC_PI_2;

use vck::prelude::*;
use vck_cookbook::scene::Transform;

use crate::{
    meshes::{rod, sheet},
    plan::{BRASS, Finish, Plan, ROOM, Stuff, WINDOW},
};

const WALL: f32 = 0.2;
const WHITE: Finish = (Stuff::Plaster, 0xe6dfd2);
const GREEN: Finish = (Stuff::Plaster, 0x5d7873);
const TRIM: Finish = (Stuff::Paint, 0xece8df);

pub fn add(plan: &mut Plan) {
    let ([min, max], [low, high]) = (ROOM, WINDOW);
    let (from, to) = (min - WALL, max + WALL);
    let left = to.with_x(min.x);
    for (from, to, finish) in [
        (from, to.with_y(min.y), (Stuff::Parquet, 0xb08658)),
        (from.with_y(max.y), to, WHITE),
        (from, to.with_z(min.z), GREEN),
        (from.with_z(max.z), to, WHITE),
        (from.with_x(max.x), to, WHITE),
        (from, left.with_z(low.z), WHITE),
        (from.with_z(high.z), left, WHITE),
        (low.with_y(0.0) - Vec3::X * WALL, high.with_y(low.y), WHITE),
        (low.with_y(high.y) - Vec3::X * WALL, high.with_y(max.y), WHITE),
    ] {
        let place = Transform::at(from.midpoint(to)).scaled(to - from);
        plan.add(shapes::cube(1.0), place, finish);
    }

    // Skirting and cornice, half sunk into each wall.
    for (bottom, top, depth) in [(-0.1, 0.13, 0.02), (2.68, 2.9, 0.025), (2.75, 2.9, 0.07)] {
        let (from, to) = (min.with_y(bottom), max.with_y(top));
        let out = vec3(depth, 0.0, depth);
        for (from, to) in [
            (from, to.with_x(min.x)),
            (from, to.with_z(min.z)),
            (from.with_x(max.x), to),
            (from.with_z(max.z), to),
        ] {
            plan.slab(from - out, to + out, 0.012, TRIM);
        }
    }
    // Panelling on the green wall.
    let (painted, z) = ((Stuff::Paint, GREEN.1), min.z);
    plan.slab(vec3(min.x, 1.0, z - 0.1), vec3(max.x, 1.045, z + 0.03), 0.008, painted);
    for x in (0..13).map(|at| min.x + 0.17 + 0.4 * at as f32) {
        plan.slab(vec3(x, 0.0, z - 0.1), vec3(x + 0.06, 1.01, z + 0.014), 0.005, painted);
    }
    window(plan);
    door(plan, vec3(-1.7, 0.0, max.z));
}

fn door(plan: &mut Plan, hinge: Vec3) {
    let mut board = |from: Vec2, to: Vec2, depth: f32| {
        plan.slab(hinge + from.extend(-depth), hinge + to.extend(0.05), 0.008, TRIM);
    };
    board(vec2(0.004, 0.008), vec2(0.856, 2.056), 0.028);
    board(vec2(-0.09, 2.06), vec2(0.95, 2.15), 0.047);
    for (frame, panel) in [(-0.09, 0.11), (0.86, 0.47)] {
        board(vec2(frame, 0.0), vec2(frame + 0.09, 2.07), 0.045);
        board(vec2(panel, 0.2), vec2(panel + 0.28, 0.85), 0.04);
        board(vec2(panel, 1.05), vec2(panel + 0.28, 1.92), 0.04);
    }
    plan.put(shapes::sphere(0.028, 24), hinge + vec3(0.8, 0.96, -0.054), BRASS);
}

fn window(plan: &mut Plan) {
    let [low, high] = WINDOW;
    let mut bar = |from: Vec3, to: Vec3, width: f32| {
        let (reach, back) = (vec3(0.012 + 0.5 * width, width, width), Vec3::X * 0.12);
        plan.slab(from - back - reach, to - back + reach, 0.005, TRIM);
    };
    for (share, width) in [(0.0, 0.05), (0.333, 0.025), (0.667, 0.025), (1.0, 0.05)] {
        let z = low.lerp(high, share).z;
        bar(low.with_z(z), high.with_z(z), width);
    }
    for (share, width) in [(0.0, 0.055), (0.37, 0.011), (0.72, 0.02), (1.0, 0.055)] {
        let y = low.lerp(high, share).y;
        bar(low.with_y(y), high.with_y(y), width);
    }
    let sill = high.with_y(low.y) + vec3(0.07, 0.012, 0.06);
    plan.slab(low - vec3(0.15, 0.03, 0.06), sill, 0.01, TRIM);

    let (x, top) = (low.x + 0.14, 2.58);
    let rail = rod(vec3(x, top, low.z - 0.5), vec3(x, top, high.z + 0.5), [0.012; 2]);
    plan.put(rail, Vec3::ZERO, BRASS);
    for z in [low.z + 0.12, high.z + 0.45] {
        let curtain = sheet(uvec2(96, 12), |uv| {
            let fold = 36.0 * uv.x + 1.6 * uv.y * (11.0 * uv.x + 2.0 * uv.y + z).sin();
            vec3((0.025 + 0.025 * uv.y) * fold.sin(), (0.02 - top) * uv.y, -0.55 * uv.x)
        });
        plan.put(curtain, vec3(x, top, z), (Stuff::Curtain, 0xe8dcc6));
    }
    let outside = Transform::at(vec3(-3.4, 1.5, 0.0)).rotated(Quat::from_rotation_y(FRAC_PI_2));
    plan.add(shapes::quad(40.0, 20.0), outside, (Stuff::Outdoors, 0));
}
