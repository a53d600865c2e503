//! What stands in the room. Lengths are in metres.

use vck::prelude::*;
use vck_cookbook::scene::Transform;

use crate::{
    meshes::{lathe, leaf, pillow, rod, rounded_box},
    plan::{BRASS, Finish, Plan, ROOM, Stuff},
};

const WALNUT: Finish = (Stuff::Wood, 0x7d583c);
const OAK: Finish = (Stuff::Wood, 0xc09a68);
const LINEN: Finish = (Stuff::Fabric, 0xcfc4b2);
const PAPER: Finish = (Stuff::Paint, 0xeee9dd);
const COVERS: [u32; 7] = [0x9c4630, 0xe0d6c0, 0x2c4a5c, 0xc79a45, 0x35332f, 0x76876c, 0xb9a88e];

pub fn add(plan: &mut Plan) {
    plan.slab(vec3(-1.45, -0.02, -1.65), vec3(1.55, 0.014, 0.55), 0.012, (Stuff::Rug, 0xd9cdb6));
    sofa(plan);
    coffee_table(plan, vec3(0.1, 0.39, -0.5));
    bookcase(plan);
    sideboard(plan);
    plant(plan, vec3(-2.08, 0.0, -1.15), 1.5, 34);
    pouffe(plan, vec3(-1.15, 0.0, -0.05));
    picture(plan, vec2(-0.18, 1.75), vec2(0.36, 0.46), 0xb8552f);
    picture(plan, vec2(0.66, 1.75), vec2(0.36, 0.46), 0x2b4658);

    let foot = vec3(1.68, 0.0, -2.0);
    for way in [-0.15, 1.95, 4.05].map(|angle| Quat::from_rotation_y(angle) * Vec3::Z) {
        plan.put(rod(way * 0.02 + Vec3::Y * 1.3, way * 0.27, [0.014, 0.01]), foot, WALNUT);
    }
    plan.put(rod(Vec3::Y * 1.36, Vec3::Y * 1.24, [0.012, 0.042]), foot, BRASS);
    lampshade(plan, foot + Vec3::Y * 1.53, 0.24);
}

fn lampshade(plan: &mut Plan, bulb: Vec3, radius: f32) {
    let shade = lathe(&[(0.75 * radius, 0.65 * radius), (radius, -0.65 * radius)]);
    plan.put(shade, bulb, (Stuff::Shade, 0xe8dcc4));
    plan.lamps.push(bulb);
}

fn sofa(plan: &mut Plan) {
    let (left, right, back, front) = (-0.85, 1.3, -2.32, -1.4);
    plan.solid(vec3(left + 0.04, 0.15, back), vec3(right - 0.04, 0.31, front - 0.03), 0.03, LINEN);
    plan.solid(vec3(left + 0.04, 0.2, back), vec3(right - 0.04, 0.76, back + 0.17), 0.06, LINEN);
    for x in [left, right - 0.18] {
        plan.solid(vec3(x, 0.145, back), vec3(x + 0.18, 0.62, front), 0.06, LINEN);
        for z in [back + 0.08, front - 0.09] {
            let leg = rod(Vec3::Y * 0.16, Vec3::ZERO, [0.028, 0.016]);
            plan.put(leg, vec3(x + 0.09, 0.0, z), WALNUT);
        }
    }
    let width = (right - left - 0.36) / 2.0;
    for x in [left + 0.18, left + 0.18 + width] {
        plan.solid(vec3(x, 0.3, back + 0.15), vec3(x + width, 0.47, front + 0.02), 0.065, LINEN);
        let center = vec3(x + width / 2.0, 0.68, back + 0.25);
        let place = Transform::at(center).rotated(Quat::from_rotation_x(-0.2));
        plan.add(rounded_box(vec3(width, 0.46, 0.2), 0.09), place, LINEN);
        let reach = vec3(width / 2.0, 0.21, 0.07);
        plan.block(center - reach, center + reach, 0.07, LINEN);
    }
    for (x, z, side, turn, color) in [
        (-0.46, -1.87, 0.48, 0.45, 0xa8502e),
        (-0.17, -1.8, 0.36, 0.1, 0xc9973c),
        (0.9, -1.86, 0.47, -0.45, 0x35525c),
    ] {
        let (center, finish) = (vec3(x, 0.455 + 0.45 * side, z), (Stuff::Fabric, color));
        let lean = Quat::from_rotation_y(turn) * Quat::from_rotation_x(-0.38);
        plan.add(pillow(side), Transform::at(center).rotated(lean), finish);
        let reach = side * vec3(0.4, 0.42, 0.08);
        plan.block(center - reach - Vec3::Z * 0.06, center + reach.with_z(0.0), 0.03, finish);
    }
}

/// A book that lies on `under`. Returns the middle of its top.
fn book(plan: &mut Plan, under: Vec3, size: Vec3, turn: f32, color: u32) -> Vec3 {
    let turn = Quat::from_rotation_y(turn);
    let place = |offset| Transform::at(under + turn * offset).rotated(turn);
    let cover = (Stuff::Paint, color);
    plan.add(rounded_box(size - 0.007, 0.001), place(Vec3::Y * size.y / 2.0), PAPER);
    for y in [0.002, size.y - 0.002] {
        plan.add(rounded_box(size.with_y(0.004), 0.0015), place(Vec3::Y * y), cover);
    }
    plan.add(rounded_box(size.with_z(0.008), 0.003), place(size.with_x(0.0) / 2.0), cover);
    under + Vec3::Y * size.y
}

fn coffee_table(plan: &mut Plan, top: Vec3) {
    let (reach, under) = (vec3(0.58, 0.0, 0.3), top - Vec3::Y * 0.036);
    plan.solid(under - reach, top + reach, 0.014, WALNUT);
    for corner in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let out = reach * vec3(corner.0, 0.0, corner.1);
        plan.put(rod(0.76 * out, 0.9 * out - Vec3::Y * under.y, [0.024, 0.012]), under, WALNUT);
    }
    let pile = book(plan, top + vec3(0.26, 0.0, 0.05), vec3(0.3, 0.032, 0.22), 0.15, COVERS[2]);
    let pile = book(plan, pile, vec3(0.25, 0.026, 0.18), -0.12, COVERS[0]);
    let bowl = [(0.0, 0.01), (0.05, 0.01), (0.075, 0.06), (0.08, 0.06), (0.06, 0.0), (0.02, 0.0)];
    plan.put(lathe(&bowl), pile, BRASS);

    let vase =
        [(0.02, 0.2), (0.034, 0.25), (0.018, 0.19), (0.095, 0.12), (0.075, 0.02), (0.04, 0.0)];
    let (at, glaze) = (top + vec3(-0.27, 0.0, -0.05), (Stuff::Glaze, 0xe9e4d8));
    plan.put(lathe(&vase), at, glaze);
    plan.block(at - vec3(0.06, 0.0, 0.06), at + vec3(0.06, 0.13, 0.06), 0.06, glaze);
    let cup = [(0.0, 0.02), (0.03, 0.02), (0.037, 0.085), (0.043, 0.085), (0.04, 0.0), (0.02, 0.0)];
    plan.put(lathe(&cup), top + vec3(-0.08, 0.0, 0.15), (Stuff::Glaze, 0x2f5560));
}

fn bookcase(plan: &mut Plan) {
    let (min, max) = (vec3(-2.25, 0.14, ROOM[0].z + 0.04), vec3(-1.05, 0.8, -2.0));
    let middle = min.midpoint(max);
    for y in [min.y, middle.y - 0.012, max.y - 0.025] {
        plan.solid(min.with_y(y), max.with_y(y + 0.025), 0.005, WALNUT);
    }
    for x in [min.x - 0.012, max.x - 0.012] {
        plan.solid(min.with_x(x), max.with_x(x + 0.025) + 0.002, 0.005, WALNUT);
        for z in [min.z + 0.04, max.z - 0.04] {
            let foot = vec3(x + 0.08 * (middle.x - x), 0.0, z);
            plan.put(rod(Vec3::Y * min.y, Vec3::ZERO, [0.018, 0.011]), foot, BRASS);
        }
    }
    let mut random = fastrand::Rng::with_seed(4);
    for (y, mut x, end) in [(min.y + 0.025, min.x, -1.3), (middle.y + 0.013, -2.0, -1.12)] {
        while x < end {
            let size = vec3(0.02, 0.19, 0.2)
                + vec3(0.03, 0.08, 0.0) * vec3(random.f32(), random.f32(), 0.0);
            let corner = vec3(x + 0.02, y, max.z - 0.22 - 0.025 * random.f32());
            let color = COVERS[random.u32(..COVERS.len() as u32) as usize];
            plan.slab(corner, corner + size, 0.005, (Stuff::Paint, color));
            if random.bool() {
                let label = corner + size * vec3(0.15, 0.68, 1.0) - Vec3::Z * 0.004;
                plan.slab(label, label + vec3(0.7 * size.x, 0.03, 0.005), 0.001, OAK);
            }
            x += size.x + 0.002;
        }
    }

    let base = [(0.012, 0.38), (0.012, 0.28), (0.04, 0.27), (0.13, 0.17), (0.1, 0.03), (0.05, 0.0)];
    let at = vec3(-1.33, max.y, -2.16);
    plan.put(lathe(&base), at, (Stuff::Glaze, 0xb4623c));
    lampshade(plan, at + Vec3::Y * 0.47, 0.18);
    let pile = book(plan, vec3(-1.85, max.y, -2.16), vec3(0.28, 0.04, 0.2), 0.05, COVERS[1]);
    let pile = book(plan, pile, vec3(0.24, 0.03, 0.17), -0.1, COVERS[3]);
    plant(plan, pile, 0.42, 16);
}

fn sideboard(plan: &mut Plan) {
    let (min, max) = (vec3(2.15, 0.2, -0.9), vec3(ROOM[1].x - 0.03, 0.78, 0.9));
    plan.solid(min, max, 0.012, WALNUT);
    for door in 0..4 {
        let corner = min + vec3(-0.012, 0.03, 0.032 + 0.435 * door as f32);
        plan.slab(corner, corner + vec3(0.02, 0.52, 0.43), 0.004, OAK);
        let knob = vec3(-0.01, 0.36, if door % 2 == 0 { 0.38 } else { 0.05 });
        plan.put(shapes::sphere(0.014, 12), corner + knob, BRASS);
        let foot = vec3([2.21, 2.51][door % 2], 0.0, [-0.78, 0.78][door / 2]);
        plan.put(rod(Vec3::Y * min.y, Vec3::ZERO, [0.022, 0.013]), foot, WALNUT);
    }
    plant(plan, vec3(2.33, max.y, -0.55), 0.7, 22);
    let pile = book(plan, vec3(2.35, max.y, 0.4), vec3(0.3, 0.04, 0.22), -1.5, COVERS[5]);
    book(plan, pile, vec3(0.26, 0.03, 0.19), -1.7, COVERS[0]);
}

fn plant(plan: &mut Plan, at: Vec3, height: f32, leaves: u32) {
    let pot = [(0.0, 0.2), (0.11, 0.2), (0.115, 0.25), (0.135, 0.25), (0.13, 0.08), (0.085, 0.0)];
    let (clay, stem) = ((Stuff::Plaster, 0xcdbba2), (Stuff::Paint, 0x4a5226));
    plan.put(lathe(&pot.map(|(radius, y)| (radius * height, y * height))), at, clay);
    let reach = height * vec3(0.1, 0.0, 0.1);
    plan.block(at - reach, at + reach.with_y(0.22 * height), 0.1 * height, clay);
    for index in 0..leaves {
        // Each leaf is a golden angle on from the last, higher and more upright.
        let (share, turn) =
            (index as f32 / leaves as f32, Quat::from_rotation_y(2.4 * index as f32));
        let tip = height * (turn * vec3(0.0, 0.42 + 0.5 * share, 0.12 - 0.07 * share));
        let root = height * (turn * vec3(0.0, 0.2, 0.02));
        plan.put(rod(tip, root, [0.002 * height, 0.004 * height]), at, stem);
        let vary = (5.3 * index as f32).sin();
        let lift = Quat::from_rotation_x(-0.15 - 0.9 * share) * Quat::from_rotation_z(0.5 * vary);
        let place = Transform::at(at + tip).rotated(turn * lift);
        plan.add(leaf(height * (0.21 + 0.04 * vary)), place, (Stuff::Leaf, 0x3c5c22));
    }
}

fn pouffe(plan: &mut Plan, at: Vec3) {
    let outline = [(0.0, 0.36), (0.15, 0.38), (0.3, 0.37), (0.35, 0.19), (0.31, 0.01), (0.2, 0.0)];
    let leather = (Stuff::Leather, 0x9c683c);
    plan.put(lathe(&outline), at, leather);
    plan.block(at - vec3(0.27, 0.0, 0.27), at + vec3(0.27, 0.35, 0.27), 0.17, leather);
}

/// A print in a mount and a frame, on the far wall.
fn picture(plan: &mut Plan, center: Vec2, reach: Vec2, color: u32) {
    let z = ROOM[0].z;
    let (min, max) = ((center - reach).extend(z), (center + reach).extend(z + 0.035));
    plan.solid(min, max.with_z(z + 0.02), 0.002, PAPER);
    for (from, to) in [
        (min, max.with_x(min.x)),
        (min, max.with_y(min.y)),
        (min.with_x(max.x), max),
        (min.with_y(max.y), max),
    ] {
        plan.slab(from - vec3(0.011, 0.011, 0.0), to + vec3(0.011, 0.011, 0.0), 0.003, OAK);
    }
    let size = 2.0 * reach - 0.16;
    plan.put(shapes::quad(size.x, size.y), center.extend(z + 0.022), (Stuff::Canvas, color));
}
