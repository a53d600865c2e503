use vck::prelude::*;

fn main() -> anyhow::Result<()> {
    let app = App::new("Triangle")?;
    let pipeline = Pipeline::graphics(
        shader!("../shaders/02_triangle/triangle.vert"),
        shader!("../shaders/02_triangle/triangle.frag"),
    )
    .build(&app.gpu(), app.target_layout())?;

    app.run(|frame| {
        frame.render(srgb(0x14171f), |pass| {
            pass.bind(&pipeline).draw_vertices(0..3, 0..1);
        })
    })
}
