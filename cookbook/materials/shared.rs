//! Materials that many objects share, and that can change while they are drawn.

use std::sync::{
    Arc, PoisonError, RwLock, RwLockReadGuard,
    atomic::{AtomicU64, Ordering},
};

use vck::prelude::*;

use super::MaterialInfo;

/// Counts the edits of all materials, so that a frame with none need look at none.
static EDITS: AtomicU64 = AtomicU64::new(0);

/// A look for meshes. Clones are cheap and equal only to each other, and an edit shows on all that
/// use it from the next frame on.
#[derive(Clone, Debug)]
pub struct Material(Arc<(RwLock<MaterialInfo>, AtomicU64)>);

impl Material {
    /// A material with these settings.
    pub fn new(info: MaterialInfo) -> Self {
        Self(Arc::new((RwLock::new(info), AtomicU64::new(0))))
    }

    /// A plain material of this linear colour.
    pub fn color(base_color: Vec4) -> Self {
        Self::new(MaterialInfo { base_color, ..MaterialInfo::default() })
    }

    /// Its settings. Let go of them before an [`edit`](Self::edit).
    pub fn info(&self) -> RwLockReadGuard<'_, MaterialInfo> {
        self.0.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes its settings, from any thread.
    pub fn edit(&self, change: impl FnOnce(&mut MaterialInfo)) {
        change(&mut self.0.0.write().unwrap_or_else(PoisonError::into_inner));
        self.0.1.fetch_add(1, Ordering::Release);
        EDITS.fetch_add(1, Ordering::Release);
    }

    /// How often it has been edited.
    pub fn version(&self) -> u64 {
        self.0.1.load(Ordering::Acquire)
    }

    /// How often any material has been edited.
    pub fn version_of_all() -> u64 {
        EDITS.load(Ordering::Acquire)
    }

    /// Whether it has a clone.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// A number that no other material has while this one lives.
    pub fn key(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
