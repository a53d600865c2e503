//! Islands that compute shaders raise, count, light and hand to one indirect draw.

// --8<-- [start:types]
use anyhow::Result;
use vck::prelude::*;
use vk::BufferUsageFlags as Usage;

/// Cells along each side of the map.
const SIDE: u32 = 96;
const CELLS: usize = (SIDE * SIDE) as usize;

/// A cell that stands above the sea.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Column {
    cell: IVec2,
    height: f32,
    sunlight: f32,
}

struct Islands {
    heights: Image,
    columns: Buffer<Column>,
    light_work: Buffer<vk::DispatchIndirectCommand>,
    draw_work: Buffer<vk::DrawIndexedIndirectCommand>,
    raise: Pipeline,
    light: Pipeline,
}
// --8<-- [end:types]

// --8<-- [start:new]
impl Islands {
    fn new(gpu: &Gpu) -> Result<Self> {
        let map = ImageInfo::new(UVec2::splat(SIDE), vk::Format::R32_SFLOAT).storage();
        let arguments = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER;
        Ok(Self {
            heights: Image::new(gpu, map)?,
            columns: Buffer::zeroed(gpu, Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER, CELLS)?,
            light_work: Buffer::zeroed(gpu, arguments, 1)?,
            draw_work: Buffer::zeroed(gpu, arguments, 1)?,
            raise: Pipeline::compute(shader!("../shaders/10_compute/raise.comp")).build(gpu)?,
            light: Pipeline::compute(shader!("../shaders/10_compute/light.comp")).build(gpu)?,
        })
    }
}
// --8<-- [end:new]

// --8<-- [start:update]
impl Islands {
    fn update(&self, commands: &mut Commands, time: f32) -> Result<()> {
        // The shader counts up from no workgroups, and from no instances of a cube's 36 indices.
        let no_cubes = vk::DrawIndexedIndirectCommand::default().index_count(36);
        commands.write_buffer(&self.draw_work, &[no_cubes])?;
        commands
            .write_buffer(&self.light_work, &[vk::DispatchIndirectCommand { x: 0, y: 1, z: 1 }])?;

        commands.compute("islands", |pass| {
            pass.bind(&self.raise)
                .set("heights", &self.heights)
                .set("columns", &self.columns)
                .set("light_work", &self.light_work)
                .set("draw_work", &self.draw_work)
                .push(&time)
                .dispatch([SIDE, SIDE, 1]);
            pass.bind(&self.light)
                .set("heights", &self.heights)
                .set("columns", &self.columns)
                .set("draw_work", &self.draw_work)
                .dispatch_indirect(&self.light_work);
        })
    }
}
// --8<-- [end:update]

// --8<-- [start:survey]
fn survey() -> Result<()> {
    let gpu = Gpu::headless()?;
    let islands = Islands::new(&gpu)?;
    gpu.run(|commands| islands.update(commands, 0.0))?;

    let count = islands.draw_work.read()?[0].instance_count as usize;
    let land = &islands.columns.read()?[..count];
    let peak = land.iter().map(|column| column.height).fold(0.0, f32::max);
    let lit = land.iter().filter(|column| column.sunlight > 0.5).count();
    println!("land: {count}\nin the sun: {lit}\npeak: {peak:.3}");
    Ok(())
}
// --8<-- [end:survey]

// --8<-- [start:setup]
fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "survey") {
        return survey();
    }
    let app = App::new("Compute")?;
    let gpu = app.gpu();
    let islands = Islands::new(&gpu)?;
    let cube = Mesh::new(&gpu, &shapes::cube(1.0))?;
    let land = Pipeline::graphics(
        shader!("../shaders/10_compute/land.vert"),
        shader!("../shaders/10_compute/land.frag"),
    )
    .vertex::<Vertex>()
    .instance::<Column>()
    .cull(vk::CullModeFlags::BACK)
    .build(&gpu, app.target_layout())?;
    let sea = Pipeline::fullscreen(shader!("../shaders/10_compute/sea.frag"))
        .build(&gpu, app.target_layout())?;
    let mut asked: Option<Readback<vk::DrawIndexedIndirectCommand>> = None;
    // --8<-- [end:setup]

    // --8<-- [start:frame]
    app.run(|frame| {
        let time = frame.time();
        islands.update(frame, time)?;

        let camera = perspective(0.6, frame.aspect(), 1.0, 500.0)
            * look_at(vec3(38.0, 48.0, 74.0), vec3(1.0, -1.0, 3.0), Vec3::Y);
        frame.render(Load::DontCare, |pass| {
            pass.bind(&sea).set("heights", &islands.heights).push(&camera.inverse());
            pass.draw_fullscreen();
            pass.bind(&land).push(&camera).vertices(&cube.vertices).indices(&cube.indices);
            pass.instances(&islands.columns).draw_indexed_indirect(&islands.draw_work);
        })?;
        // --8<-- [end:frame]

        // --8<-- [start:readback]
        if let Some(&[draw]) = asked.as_ref().and_then(|readback| readback.get(frame)) {
            frame.window().set_title(&format!("Compute: {} columns", draw.instance_count));
            asked = None;
        }
        if asked.is_none() {
            asked = Some(frame.read_buffer(&islands.draw_work)?);
        }
        Ok(())
    })
}
// --8<-- [end:readback]
