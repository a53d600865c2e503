//! One triangle: two shaders, a pipeline and a draw.

// --8<-- [start:pipeline]
use vck::prelude::*;

fn main() -> anyhow::Result<()> {
    let app = App::new("Triangle")?;
    let pipeline = Pipeline::graphics(
        shader!("../shaders/02_triangle/triangle.vert"),
        shader!("../shaders/02_triangle/triangle.frag"),
    )
    .build(&app.gpu(), app.target_layout())?;
    // --8<-- [end:pipeline]

    // --8<-- [start:draw]
    app.run(|frame| {
        let aspect = frame.aspect();
        frame.render(srgb(0x14171f), |pass| {
            pass.bind(&pipeline).push(&aspect).draw_vertices(0..3, 0..1);
        })
    })
}
// --8<-- [end:draw]
