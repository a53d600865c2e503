//! egui's textures and meshes on the GPU.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::{Context, Result};
use egui::{
    TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta,
    epaint::{ClippedPrimitive, ImageData, ImageDelta, Primitive},
};
use vck::prelude::*;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct UiVertex {
    position: Vec2,
    uv: Vec2,
    color: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Push {
    /// From points to clip space, less the shift.
    scale: Vec2,
    /// Whether the texture gives linear colours, as the user's images do.
    is_linear: u32,
}

pub(super) struct Painter {
    gpu: Gpu,
    pipelines: HashMap<TargetLayout, Pipeline>,
    samplers: HashMap<TextureOptions, Sampler>,
    textures: HashMap<TextureId, (Image, Sampler)>,
    /// Textures that the current meshes are the last to use.
    expiring: Vec<TextureId>,
    images_added: u64,
    meshes: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: HashMap::new(),
            samplers: HashMap::new(),
            textures: HashMap::new(),
            expiring: Vec::new(),
            images_added: 0,
            meshes: Vec::new(),
            pixels_per_point: 1.0,
        }
    }

    pub fn add_image(&mut self, image: &Image) -> Result<TextureId> {
        let (id, sampler) =
            (TextureId::User(self.images_added), self.sampler(TextureOptions::LINEAR)?);
        self.images_added += 1;
        self.textures.insert(id, (image.clone(), sampler));
        Ok(id)
    }

    pub fn remove_image(&mut self, id: TextureId) {
        self.expiring.push(id);
    }

    /// Takes the output of a frame. Textures are uploaded outside the frame's commands, so that
    /// none is lost if the frame is abandoned.
    pub fn prepare(
        &mut self,
        mut delta: TexturesDelta,
        meshes: Vec<ClippedPrimitive>,
        scale: f32,
    ) -> Result<()> {
        self.expiring.drain(..).for_each(|id| _ = self.textures.remove(&id));
        self.expiring.extend(delta.free.drain());
        (self.meshes, self.pixels_per_point) = (meshes, scale);
        for (id, changes) in std::mem::take(&mut delta.set) {
            changes
                .iter()
                .try_for_each(|change| self.upload(id, change))
                .context("in an egui texture")?;
        }
        Ok(())
    }

    fn upload(&mut self, id: TextureId, change: &ImageDelta) -> Result<()> {
        let ImageData::Color(picture) = &change.image;
        let pixels: Vec<[u8; 4]> = picture.pixels().iter().map(egui::Color32::to_array).collect();
        let size = UVec2::from(picture.resolution().map(|side| side as u32));
        let Some(offset) = change.pos else {
            // egui filters and tints its sRGB colours without decoding them.
            let info = ImageInfo::new(size, vk::Format::R8G8B8A8_UNORM);
            let info = if change.options.mipmap_mode.is_some() { info.all_mips() } else { info };
            let image = Image::with_data(&self.gpu, info, &pixels)?.named("egui texture");
            let sampler = self.sampler(change.options)?;
            self.textures.insert(id, (image, sampler));
            return Ok(());
        };
        let (image, _) =
            self.textures.get(&id).context("a part was changed before the whole was set")?;
        image.write(Region::new(offset.map(|it| it as u32).into(), size), &pixels)?;
        if image.info().mips > 1 {
            let mut commands = self.gpu.commands()?;
            commands.generate_mips(image)?;
            commands.submit()?;
        }
        Ok(())
    }

    fn sampler(&mut self, options: TextureOptions) -> Result<Sampler> {
        let entry = match self.samplers.entry(options) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let like = |filter| match filter {
            TextureFilter::Nearest => SamplerInfo::NEAREST,
            TextureFilter::Linear => SamplerInfo::LINEAR,
        };
        let address = match options.wrap_mode {
            TextureWrapMode::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            TextureWrapMode::Repeat => vk::SamplerAddressMode::REPEAT,
            TextureWrapMode::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let info = SamplerInfo {
            min: like(options.minification).min,
            mips: options.mipmap_mode.and_then(|filter| like(filter).mips),
            address: [address; 2],
            ..like(options.magnification)
        };
        Ok(entry.insert(Sampler::new(&self.gpu, info)?).clone())
    }

    pub fn draw(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let whole = Region::new(UVec2::ZERO, pass.size());
        pass.viewport(whole);
        if self.meshes.is_empty() {
            return Ok(());
        }
        pass.bind(match self.pipelines.entry(pass.layout()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                Pipeline::graphics(shader!("ui.vert"), shader!("ui.frag"))
                    .vertex::<UiVertex>()
                    .blend(blend::PREMULTIPLIED)
                    .no_depth()
                    .build(&self.gpu, pass.layout())?,
            ),
        });
        let scale = 2.0 * self.pixels_per_point / whole.size.as_vec2();
        for ClippedPrimitive { clip_rect, primitive } in &self.meshes {
            let Primitive::Mesh(mesh) = primitive else {
                anyhow::bail!(
                    "egui's paint callbacks are not supported; draw into an image and use `add_image`"
                );
            };
            let id = mesh.texture_id;
            let (image, sampler) = self.textures.get(&id).with_context(|| {
                format!("the UI shows {id:?}, which is gone or was never added")
            })?;
            let vertices = pass.scratch_with(mesh.vertices.len(), |out: &mut [UiVertex]| {
                for (out, it) in out.iter_mut().zip(&mesh.vertices) {
                    let (position, uv) = (vec2(it.pos.x, it.pos.y), vec2(it.uv.x, it.uv.y));
                    *out = UiVertex { position, uv, color: it.color.to_array() };
                }
            })?;
            let indices = pass.scratch(&mesh.indices)?;
            let [min, max] = [clip_rect.min, clip_rect.max]
                .map(|it| (vec2(it.x, it.y) * self.pixels_per_point).round().as_uvec2());
            pass.scissor(Region::new(min, max.saturating_sub(min)))
                .set("image", (image, sampler))
                .push(&Push { scale, is_linear: matches!(id, TextureId::User(_)).into() })
                .vertices(vertices)
                .indices(indices)
                .draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
        }
        pass.scissor(whole);
        Ok(())
    }
}
