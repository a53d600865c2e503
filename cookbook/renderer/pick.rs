//! Finding the entity at a pixel, by drawing that one pixel again.

use std::collections::VecDeque;

use anyhow::Result;
use vck::prelude::*;

use super::lazy::made;
use crate::scene::{Entity, Scene};

/// What was found at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// The position that was asked about.
    pub pixel: Vec2,
    /// The entity that was drawn there, if it still lives.
    pub entity: Option<Entity>,
    /// The point of the world that was drawn there, unless it was the background.
    pub position: Option<Vec3>,
}

struct Asked {
    pixel: Vec2,
    texel: Readback<UVec4>,
    /// The entities that have been restyled since, by index, and what had that index before.
    replaced: Vec<(u32, Option<Entity>)>,
}

#[derive(Default)]
pub(super) struct Picker {
    pub wanted: Option<Vec2>,
    pub latest: Option<Pick>,
    asked: VecDeque<Asked>,
    target: Option<Target>,
    /// The entity at each index as the GPU has it. Kept from the first pick on.
    entities: Option<Vec<Option<Entity>>>,
}

impl Picker {
    /// Follows the scene's changes, and takes in the answers that have arrived.
    pub fn update(&mut self, commands: &Commands, scene: &Scene, restyled: &[u32]) {
        if self.wanted.is_some() && self.entities.is_none() {
            let len = scene.entities().last().map_or(0, |last| last.id() + 1);
            self.entities = Some((0..len).map(|index| scene.entity_at(index)).collect());
        }
        let Some(entities) = &mut self.entities else { return };
        for &index in restyled {
            entities.resize(entities.len().max(index as usize + 1), None);
            let old = std::mem::replace(&mut entities[index as usize], scene.entity_at(index));
            self.asked.iter_mut().for_each(|asked| asked.replaced.push((index, old)));
        }
        self.asked.retain(|asked| !asked.texel.is_abandoned());
        while let Some(asked) = self.asked.front()
            && let Some(&[texel]) = asked.texel.get(commands)
        {
            // The shader wrote the index plus one, over a position of NaN.
            let index = texel.w.wrapping_sub(1);
            let then = asked
                .replaced
                .iter()
                .find(|it| it.0 == index)
                .map_or_else(|| scene.entity_at(index), |it| it.1);
            let position = Vec3::from_array(texel.truncate().to_array().map(f32::from_bits));
            self.latest = Some(Pick {
                pixel: asked.pixel,
                entity: then.filter(|&entity| scene.contains(entity)),
                position: position.is_finite().then_some(position),
            });
            self.asked.pop_front();
        }
    }

    /// Forgets all that was asked about another scene.
    pub fn reset(&mut self) {
        (self.latest, self.entities) = (None, None);
        self.asked.clear();
    }

    /// If a pick is wanted, calls `draw` with a one-pixel pass, and the matrix that follows the
    /// view's to fill it.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        size: UVec2,
        draw: impl FnOnce(&mut Commands, PassInfo<'_>, Mat4) -> Result<()>,
    ) -> Result<()> {
        let Some(pixel) = self.wanted.take() else { return Ok(()) };
        let target = made(&mut self.target, || {
            let layout = TargetLayout::new([vk::Format::R32G32B32A32_UINT]);
            Target::new(commands.gpu(), UVec2::ONE, layout.depth(commands.gpu().depth_format()))
        })?;
        let (size, nothing) = (size.as_vec2(), Vec3::splat(u32::MAX as f32).extend(0.0));
        let info = target
            .pass("pick", nothing)
            .depth(target.depth().expect("it was made with depth"), 0.0);
        if pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(size).all() {
            let centre = (pixel.floor() + 0.5) / size * 2.0 - 1.0;
            draw(
                commands,
                info,
                Mat4::from_scale(size.extend(1.0)) * Mat4::from_translation(-centre.extend(0.0)),
            )?;
        } else {
            commands.pass(info, |_| {})?;
        }
        let texel = commands.read_image(target.color(), target.color().region())?;
        self.asked.push_back(Asked { pixel, texel, replaced: Vec::new() });
        Ok(())
    }
}
