//! The user's own fragment shaders.

use std::sync::Arc;

use vck::prelude::*;

use super::Texture;

/// Gives one parameter to a pass, by name. It gets the shared samplers.
type Setter = dyn Fn(&mut Pass<'_>, &str, &[Sampler]) + Send + Sync;

/// A fragment shader of yours, with its parameters, for [`RenderStates`](super::RenderStates).
///
/// The shader starts with `#include <sprites.glsl>`, and keeps its own resources in set 0. Clones
/// share pipelines but not parameters, and a draw keeps the parameters that it was made with.
#[derive(Clone)]
pub struct Effect {
    pub(super) shader: Arc<Shader>,
    parameters: Arc<Vec<(String, Arc<Setter>)>>,
}

impl Effect {
    /// An effect with no parameters yet. The shader is compiled by the first draw that uses it.
    pub fn new(fragment: Shader) -> Self {
        let shader = Arc::new(fragment.include(shader!("sprites.glsl")));
        Self { shader, parameters: Arc::default() }
    }

    /// Sets the uniform block of this name.
    pub fn set<T: Layout>(&mut self, name: &str, value: T) -> &mut Self {
        self.replace(name, Arc::new(move |pass, name, _| _ = pass.set(name, &value)))
    }

    /// Sets the `sampler2D` of this name.
    pub fn set_texture(&mut self, name: &str, texture: &Texture) -> &mut Self {
        let texture = texture.clone();
        let setter = move |pass: &mut Pass<'_>, name: &str, samplers: &[Sampler]| {
            pass.set(name, (texture.image(), &samplers[texture.sampler()]));
        };
        self.replace(name, Arc::new(setter))
    }

    fn replace(&mut self, name: &str, setter: Arc<Setter>) -> &mut Self {
        // A batch that waits to be drawn holds a clone, and so keeps the old values.
        let parameters = Arc::make_mut(&mut self.parameters);
        match parameters.iter_mut().find(|(known, _)| known == name) {
            Some(parameter) => parameter.1 = setter,
            None => parameters.push((name.to_owned(), setter)),
        }
        self
    }

    pub(super) fn apply(&self, pass: &mut Pass<'_>, samplers: &[Sampler]) {
        self.parameters.iter().for_each(|(name, set)| set(pass, name, samplers));
    }

    /// The same for clones, until one of them is changed.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.parameters).addr()
    }
}
