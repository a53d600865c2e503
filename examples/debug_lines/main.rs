//! Debug lines around two solids: bounds and a frustum that they hide, and axes that show through.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::debug_lines::DebugLines;

fn main() -> Result<()> {
    let app = App::with(Settings { msaa: 4, ..Settings::new("Debug lines") })?;
    let gpu = app.gpu();
    let vertex = shader!("../../shaders/debug_lines/solid.vert");
    let solid = Pipeline::graphics(vertex, shader!("../../shaders/debug_lines/solid.frag"))
        .vertex::<Vertex>()
        .build(&gpu, app.target_layout())?;
    let cube = Mesh::new(&gpu, &shapes::cube(1.6))?;
    let ball = Mesh::new(&gpu, &shapes::sphere(0.9, 48))?;
    let mut lines = DebugLines::new();

    app.run(|frame| {
        let eye = Quat::from_rotation_y(frame.time() * 0.2) * vec3(3.2, 4.0, 7.4);
        let view_proj =
            perspective(0.7, frame.aspect(), 0.1, 100.0) * look_at(eye, Vec3::Y * 0.7, Vec3::Y);
        let (cube_at, ball_at) = (vec3(0.2, 0.8, 0.6), vec3(3.0, 1.0, -0.6));
        let watcher =
            perspective(0.6, 1.5, 0.5, 3.6) * look_at(vec3(-4.2, 2.4, 0.0), cube_at, Vec3::Y);

        (lines.tested)
            .grid(Vec3::ZERO, 12, 1.0, srgb(0x3c465c))
            .aabb(cube_at - 0.8, cube_at + 0.8, srgb(0xffc857))
            .sphere(ball_at, 1.0, srgb(0x5ac8a0))
            .frustum(watcher, srgb(0xf58ad0));
        lines.on_top.axes(Mat4::from_translation(cube_at), 1.6);

        frame.render(srgb(0x12151c), |pass| {
            pass.bind(&solid);
            pass.push(&(view_proj * Mat4::from_translation(cube_at))).draw(&cube);
            pass.push(&(view_proj * Mat4::from_translation(ball_at))).draw(&ball);
            lines.draw(pass, view_proj)
        })
    })
}
