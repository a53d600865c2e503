//! Lit meshes with depth and shadows, moved by fixed updates in the trait form of the loop.

// --8<-- [start:types]
use anyhow::Result;
use vck::prelude::*;

const COLORS: [u32; 5] = [0xe5533d, 0xf2b134, 0x4fb286, 0x3d85d6, 0x9466cc];

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Camera {
    view_projection: Mat4,
    eye: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Object {
    model: Mat4,
    color: Vec4,
}
// --8<-- [end:types]

// --8<-- [start:ball]
const GRAVITY: f32 = 9.8;

struct Ball {
    height: f32,
    /// The height before the last update.
    previous: f32,
    speed: f32,
}

impl Ball {
    fn fall(&mut self, dt: f32) {
        self.previous = self.height;
        self.height += (self.speed - 0.5 * GRAVITY * dt) * dt;
        self.speed -= GRAVITY * dt;
        if self.height <= 0.0 {
            (self.height, self.speed) = (0.0, 6.0);
        }
    }
}
// --8<-- [end:ball]

// --8<-- [start:init]
struct Scene {
    lit: Pipeline,
    shadow: Pipeline,
    camera: UniformSet<Camera>,
    ground: Mesh,
    cube: Mesh,
    sphere: Mesh,
    balls: [Ball; 5],
    paused: bool,
}

impl Program for Scene {
    fn init(app: &mut App) -> Result<Self> {
        let (gpu, target) = (app.gpu(), app.target_layout());
        let pipeline = |vertex| {
            Pipeline::graphics(vertex, shader!("../shaders/04_scene/lit.frag"))
                .vertex::<Vertex>()
                .cull(vk::CullModeFlags::BACK)
        };
        let shadow = pipeline(shader!("../shaders/04_scene/shadow.vert")).no_depth();
        Ok(Self {
            lit: pipeline(shader!("../shaders/04_scene/lit.vert")).build(&gpu, target)?,
            shadow: shadow.build(&gpu, target)?,
            camera: UniformSet::new(&gpu)?,
            ground: Mesh::new(&gpu, &shapes::plane(400.0))?,
            cube: Mesh::new(&gpu, &shapes::cube(1.0))?,
            sphere: Mesh::new(&gpu, &shapes::sphere(0.5, 48))?,
            balls: [2.0, 1.4, 0.8, 0.3, 0.0].map(|at| Ball {
                height: at,
                previous: at,
                speed: 0.0,
            }),
            paused: false,
        })
    }
    // --8<-- [end:init]

    // --8<-- [start:update]
    fn input(&mut self, window: &mut Window) -> Result<()> {
        self.paused ^= window.input().pressed(Key::Space);
        Ok(())
    }

    fn update(&mut self, dt: f32) -> Result<()> {
        let dt = if self.paused { 0.0 } else { dt };
        self.balls.iter_mut().for_each(|ball| ball.fall(dt));
        Ok(())
    }
    // --8<-- [end:update]

    // --8<-- [start:objects]
    fn render(&mut self, frame: &mut Frame<'_>, alpha: f32) -> Result<()> {
        let eye = vec3(2.0, 3.0, 8.0);
        let projection = perspective(40f32.to_radians(), frame.aspect(), 0.1, 200.0);
        let view_projection = projection * look_at(eye, vec3(0.0, 1.2, 0.0), Vec3::Y);
        self.camera.write(frame, &Camera { view_projection, eye });

        let mut objects = Vec::new();
        for (index, (ball, color)) in self.balls.iter().zip(COLORS).enumerate() {
            let (x, tall) = (1.6 * (index as f32 - 2.0), 0.8 + 0.5 * index as f32);
            let height = ball.previous + (ball.height - ball.previous) * alpha;
            let model = Mat4::from_translation(vec3(x, 0.5 + height, 0.5));
            objects.push((&self.sphere, Object { model, color: srgb(color) }));
            let model = Mat4::from_translation(vec3(x, tall / 2.0, -2.5))
                * Mat4::from_scale(vec3(1.1, tall, 1.1));
            objects.push((&self.cube, Object { model, color: srgb(0xe8e4dc) }));
        }
        // --8<-- [end:objects]

        // --8<-- [start:draw]
        let ground = Object { model: Mat4::IDENTITY, color: srgb(0x7f8b8f) };
        frame.render(srgb(0xb9d3ee), |pass| {
            pass.bind(&self.lit).set("camera", &self.camera).push(&ground).draw(&self.ground);
            pass.bind(&self.shadow).set("camera", &self.camera);
            for (mesh, object) in &objects {
                pass.push(&Object { color: srgb(0x465066), ..*object }).draw(mesh);
            }
            pass.bind(&self.lit).set("camera", &self.camera);
            for (mesh, object) in &objects {
                pass.push(object).draw(mesh);
            }
        })
    }
}

fn main() -> Result<()> {
    App::new("Scene")?.start::<Scene>()
}
// --8<-- [end:draw]
