//! Running a recipe's GLSL on chosen inputs, and the cameras that every recipe must handle.

use anyhow::Result;
use vck::prelude::*;

pub const FLOATS: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

/// A fragment shader that turns two `vec4`s, `a` and `b`, into `result`.
pub struct Probe {
    gpu: Gpu,
    pipeline: Pipeline,
}

impl Probe {
    const WIDTH: u32 = 64;

    pub fn new(gpu: &Gpu, library: Shader, body: &str) -> Result<Self> {
        let source = format!(
            "#version 460
            #include <{}>
            layout(binding = 0) readonly buffer Inputs {{ vec4 inputs[]; }};
            layout(location = 0) out vec4 result;
            void main() {{
                int at = min(2 * (int(gl_FragCoord.y) * {} + int(gl_FragCoord.x)), inputs.length() - 2);
                vec4 a = inputs[at], b = inputs[at + 1];
                result = vec4(0.0);
                {body}
            }}",
            library.name(),
            Self::WIDTH
        );
        let pipeline = Pipeline::fullscreen(Shader::new("probe.frag", source).include(library));
        Ok(Self { gpu: gpu.clone(), pipeline: pipeline.build(gpu, TargetLayout::new([FLOATS]))? })
    }

    /// Records the probe, and gives the target that will hold its results.
    pub fn record(
        &self,
        commands: &mut Commands,
        inputs: &[[Vec4; 2]],
        bind: impl FnOnce(&mut Pass<'_>),
    ) -> Result<Target> {
        let size = uvec2(Self::WIDTH, (inputs.len() as u32).div_ceil(Self::WIDTH));
        let target = Target::new(&self.gpu, size, TargetLayout::new([FLOATS]))?;
        let inputs = commands.scratch(inputs.as_flattened())?;
        commands.pass(target.pass("probe", Load::DontCare), |pass| {
            bind(pass.bind(&self.pipeline).set("inputs", inputs));
            pass.draw_fullscreen();
        })?;
        Ok(target)
    }

    pub fn run(&self, inputs: &[[Vec4; 2]], bind: impl FnOnce(&mut Pass<'_>)) -> Result<Vec<Vec4>> {
        let target = self.gpu.run(|commands| self.record(commands, inputs, bind))?;
        Ok(target.color().read()?[..inputs.len()].to_vec())
    }

    /// As [`run`](Self::run), for a probe that reads `a.xyz` alone.
    pub fn at(&self, points: &[Vec3], bind: impl FnOnce(&mut Pass<'_>)) -> Result<Vec<Vec4>> {
        self.run(&inputs(points), bind)
    }
}

pub fn inputs(points: &[Vec3]) -> Vec<[Vec4; 2]> {
    points.iter().map(|point| [point.extend(1.0), Vec4::ZERO]).collect()
}

/// Standard and reversed depth, each finite and infinite, then both kinds of orthographic.
pub fn projections() -> [Mat4; 6] {
    [
        perspective(1.0, 1.5, 0.1, 200.0),
        perspective(1.0, 1.5, 0.1, f32::INFINITY),
        perspective_reversed(1.0, 1.5, 0.1, 200.0),
        perspective_reversed(1.0, 1.5, 0.1, f32::INFINITY),
        orthographic(-15.0, 15.0, -10.0, 10.0, 0.1, 200.0),
        orthographic(-15.0, 15.0, -10.0, 10.0, 200.0, -50.0),
    ]
}

pub fn is_orthographic(projection: Mat4) -> bool {
    projection.z_axis.w == 0.0
}

/// A point from −1 to 1 on each axis.
pub fn in_cube(random: &mut fastrand::Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// A point that a camera sees, at a depth of up to `far`.
pub fn in_view(random: &mut fastrand::Rng, view: Mat4, projection: Mat4, far: f32) -> Vec3 {
    let (at, depth) = (in_cube(random), 0.1 + random.f32() * (far - 0.1));
    let width = if is_orthographic(projection) { 1.0 } else { depth };
    let across = at.truncate() * width / vec2(projection.x_axis.x, projection.y_axis.y);
    view.inverse().transform_point3(across.extend(-depth))
}

/// Directions spread evenly over the sphere.
pub fn directions(count: usize) -> Vec<Vec3> {
    let point = |index: usize| {
        let y = 1.0 - (2 * index + 1) as f32 / count as f32;
        let turns = (index as f64 * 0.618_033_988_75).fract() as f32;
        let around = Vec2::from_angle(turns * std::f32::consts::TAU) * (1.0 - y * y).sqrt();
        vec3(around.x, y, around.y)
    };
    (0..count).map(point).collect()
}

/// A panorama's pixels from the radiance in each direction. Its middle faces −Z.
pub fn panorama(size: UVec2, radiance: impl Fn(Vec3) -> Vec3) -> Vec<Vec3> {
    (0..size.element_product()).map(|index| radiance(panorama_direction(size, index))).collect()
}

pub fn panorama_direction(size: UVec2, index: u32) -> Vec3 {
    let at = (uvec2(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2() - 0.5;
    let (longitude, drop) = (at.x * std::f32::consts::TAU, at.y * std::f32::consts::PI);
    vec3(longitude.sin() * drop.cos(), -drop.sin(), -longitude.cos() * drop.cos())
}

#[track_caller]
pub fn assert_near(found: Vec4, expected: Vec3, within: f32) {
    assert!(
        found.truncate().abs_diff_eq(expected, within),
        "{found} is not within {within} of {expected}"
    );
}
